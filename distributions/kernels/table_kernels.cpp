#include "distributions/kernels/table_kernels.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {

bool look_up_kernel(std::span<const double> table, double first, Index n, const double* x,
                    double* out) {
  // An index is kept as the double 2^52 + index, whose low bits hold it. AVX2 has no conversion.
  constexpr double index_bias = 0x1p52;
  const auto to_index = [=, size = static_cast<double>(table.size())](V value,
                                                                      Out biased) HWY_ATTR {
    const V rounded = (value - first) + index_bias;
    biased = rounded;
    return hn::Or(unless_within(rounded, index_bias, index_bias + size),
                  bits_of(hn::Abs(((rounded - index_bias) + first) - value)));
  };
  if (!try_transform(n, to_index, x, into(out))) {
    return false;
  }
  // Plain loads take half the time of a gather instruction.
#pragma GCC unroll 8
  for (Index i = 0; i < n; ++i) {
    const auto index = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(out[i]));
    std::memcpy(out + i, &table[index], sizeof(double));
  }
  return true;
}

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline kernels {

HWY_EXPORT(look_up_kernel);

bool look_up(std::span<const double> table, double first, Index n, const double* x, double* out) {
  return HWY_DYNAMIC_DISPATCH(look_up_kernel)(table, first, n, x, out);
}

}  // namespace relent::detail::inline kernels
#endif
