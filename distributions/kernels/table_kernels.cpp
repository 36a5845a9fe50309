#include "distributions/kernels/table_kernels.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {

/// AVX2 cannot convert doubles to integers, so each index is read from the bits of 2^52 + index.
HWY_INLINE V gather(const double* table, V index) {
  const Words offsets = bits_of(index + 0x1p52) - bits_of(splat(0x1p52));
  return hn::GatherIndex(doubles, table, hn::BitCast(hn::ScalableTag<std::int64_t>(), offsets));
}

Index look_up_kernel(std::span<const double> table, double first, Index n, const double* x,
                     double* out) {
  const auto size = static_cast<double>(table.size());
  Index done = 0;
  for (; done + lanes <= n; done += lanes) {
    const V value = load(x + done);
    const V index = value - first;
    if (!all(hn::And(hn::Eq(hn::Floor(value), value), hn::And(index >= 0, index < size)))) {
      break;
    }
    store(gather(table.data(), index), out + done);
  }
  return done;
}

void alias_draws_kernel(std::span<const double> cells, double first, std::span<double> uniforms) {
  const auto size = static_cast<double>(cells.size());
  const auto kernel = [=](V u, Out out) HWY_ATTR {
    const V position = u * size;
    const V cell = hn::Floor(position);
    const V entry = gather(cells.data(), cell);
    const V alias = hn::Floor(entry);
    out = first + select(position - cell < entry - alias, cell, alias);
  };
  transform(std::ssize(uniforms), kernel, uniforms.data(), into(uniforms.data()));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline kernels {

HWY_EXPORT(look_up_kernel);
HWY_EXPORT(alias_draws_kernel);

Index look_up_leading(std::span<const double> table, double first, Index n, const double* x,
                      double* out) {
  return HWY_DYNAMIC_DISPATCH(look_up_kernel)(table, first, n, x, out);
}

void alias_draws(std::span<const double> cells, double first, std::span<double> uniforms) {
  HWY_DYNAMIC_DISPATCH(alias_draws_kernel)(cells, first, uniforms);
}

}  // namespace relent::detail::inline kernels
#endif
