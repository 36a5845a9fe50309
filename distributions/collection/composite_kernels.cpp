#include "distributions/collection/composite_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "distributions/collection/composite_kernels.cpp"
#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {

void add_log_densities_kernel(Index n, const double* term, double* total) {
  const auto kernel = [](V a, V b, Out sum) HWY_ATTR {
    sum = select(hn::Or(equal(a, -infinity), equal(b, -infinity)), -infinity, a + b);
  };
  transform(n, kernel, term, total, into(total));
}

void add_exponentials_kernel(Index n, const double* term, double shift, double* top,
                             double* scaled) {
  const auto kernel = [=](V unshifted, V old_top, V sum, Out new_top, Out new_sum) HWY_ATTR {
    constexpr double negligible = 100;
    const V value = unshifted + shift;
    const V gap = select(hn::Eq(value, old_top), 0, hn::Abs(value - old_top));
    const V ratio = exp(select(gap > negligible, -negligible, -gap));
    const Mask rises = value > old_top;
    new_top = select(rises, value, old_top);
    new_sum = select(rises, mul_add(sum, ratio, 1), sum + ratio);
  };
  transform(n, kernel, term, top, scaled, into(top), into(scaled));
}

void finish_log_sums_kernel(Index n, const double* scaled, double* top) {
  const auto kernel = [](V sum, V largest, Out out) HWY_ATTR { out = largest + log(sum); };
  transform(n, kernel, scaled, top, into(top));
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail {

HWY_EXPORT(add_log_densities_kernel);
HWY_EXPORT(add_exponentials_kernel);
HWY_EXPORT(finish_log_sums_kernel);

void add_log_densities(Index n, const double* term, double* total) {
  HWY_DYNAMIC_DISPATCH(add_log_densities_kernel)(n, term, total);
}

void add_exponentials(Index n, const double* term, double shift, double* top, double* scaled) {
  HWY_DYNAMIC_DISPATCH(add_exponentials_kernel)(n, term, shift, top, scaled);
}

void finish_log_sums(Index n, const double* scaled, double* top) {
  HWY_DYNAMIC_DISPATCH(finish_log_sums_kernel)(n, scaled, top);
}

// Scalar and free of branches, which is several times faster than Compress in Highway 1.0.3.
Index positions_within(Index n, const double* u, double from, double to, Index* positions) {
  Index count = 0;
  for (Index i = 0; i < n; ++i) {
    positions[count] = i;
    count += static_cast<Index>(u[i] >= from) & static_cast<Index>(u[i] < to);
  }
  return count;
}

}  // namespace relent::detail
#endif
