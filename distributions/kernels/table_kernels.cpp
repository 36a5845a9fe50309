#include "distributions/kernels/table_kernels.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

#include "math/batch.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {

namespace {

/// An index is kept as the double 2^52 + index, whose low bits hold it. AVX2 has no conversion.
constexpr double index_bias = 0x1p52;

/// Replaces each biased index by its entry. Plain loads take half the time of a gather instruction.
void gather_in_place(const double* table, Index n, double* items) {
#pragma GCC unroll 8
  for (Index i = 0; i < n; ++i) {
    std::memcpy(items + i,
                table + static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(items[i])),
                sizeof(double));
  }
}

}  // namespace

bool look_up_kernel(std::span<const double> table, double first, Index n, const double* x,
                    double* out) {
  const auto to_index = [=, size = static_cast<double>(table.size())](V value,
                                                                      Out biased) HWY_ATTR {
    const V rounded = (value - first) + index_bias;
    biased = rounded;
    return hn::Or(unless_within(rounded, index_bias, index_bias + size),
                  bits_of(hn::Abs(((rounded - index_bias) + first) - value)));
  };
  const bool has_all = try_transform(n, to_index, x, into(out));
  gather_in_place(table.data(), has_all ? n : 0, out);
  return has_all;
}

void alias_draws_kernel(std::span<const double> cells, double first, std::span<double> uniforms) {
  const auto size = static_cast<double>(cells.size());
  const Index n = std::ssize(uniforms);
  Batch entries;
  const auto to_index = [=](V u, Out biased)
                            HWY_ATTR { biased = hn::Floor(u * size) + index_bias; };
  transform(n, to_index, uniforms.data(), into(entries));
  gather_in_place(cells.data(), n, entries);
  const auto kernel = [=](V u, V entry, Out out) HWY_ATTR {
    const V position = u * size;
    const V cell = hn::Floor(position);
    const V alias = hn::Floor(entry);
    out = first + select(position - cell < entry - alias, cell, alias);
  };
  transform(n, kernel, uniforms.data(), entries, into(uniforms.data()));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline kernels {

HWY_EXPORT(look_up_kernel);
HWY_EXPORT(alias_draws_kernel);

bool look_up(std::span<const double> table, double first, Index n, const double* x, double* out) {
  return HWY_DYNAMIC_DISPATCH(look_up_kernel)(table, first, n, x, out);
}

void alias_draws(std::span<const double> cells, double first, std::span<double> uniforms) {
  HWY_DYNAMIC_DISPATCH(alias_draws_kernel)(cells, first, uniforms);
}

}  // namespace relent::detail::inline kernels
#endif
