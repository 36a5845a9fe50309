#include "math/dot_product.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

double dot_kernel(Index n, const double* a, const double* b) {
  // Two sums hide the latency of an addition.
  V even = splat(0);
  V odd = splat(0);
  Index i = 0;
  for (; i + 2 * lanes <= n; i += 2 * lanes) {
    even = hn::MulAdd(load(a + i), load(b + i), even);
    odd = hn::MulAdd(load(a + i + lanes), load(b + i + lanes), odd);
  }
  double sum = hn::GetLane(hn::SumOfLanes(doubles, even + odd));
  for (; i < n; ++i) {
    sum += a[i] * b[i];
  }
  return sum;
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline math {

HWY_EXPORT(dot_kernel);

double dot_product(Index n, const double* a, const double* b) {
  return HWY_DYNAMIC_DISPATCH(dot_kernel)(n, a, b);
}

}  // namespace relent::detail::inline math
#endif
