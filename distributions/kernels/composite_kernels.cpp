#include "distributions/kernels/composite_kernels.hpp"

#include <array>
#include <bit>
#include <cstring>

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {
namespace {

/// The lesser of e^a and e^b over the greater, or e^-100 if that is more.
HWY_INLINE V lesser_share(V a, V b) {
  const V gap = hn::Or(a - b, splat(-0.0));
  const V share = elementary::exp_unchecked(hn::Max(gap, splat(-100)));
  // Equal infinities have no gap. Any other NaN is passed on.
  return HWY_LIKELY(!any(hn::IsNaN(gap)))
             ? share
             : select(hn::IsNaN(gap), select(hn::Eq(a, b), 1, gap), share);
}

/// For each four bits, the places of those that are set, packed into a word.
constexpr std::array<std::uint64_t, 16> places_of_bits = [] {
  std::array<std::uint64_t, 16> table{};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    std::array<Position, 4> places{};
    for (unsigned rest = bits, k = 0; rest != 0; rest &= rest - 1) {
      places[k++] = static_cast<Position>(std::countr_zero(rest));
    }
    table[bits] = std::bit_cast<std::uint64_t>(places);
  }
  return table;
}();

}  // namespace

void add_log_densities_kernel(Index n, const double* term, double* total) {
  const auto kernel = [](V a, V b, Out sum) HWY_ATTR {
    sum = select(hn::Or(equal(a, -infinity), equal(b, -infinity)), -infinity, a + b);
  };
  transform(n, kernel, term, total, into(total));
}

void start_log_sum_exp_kernel(Index n, double top_shift, const double* term, double shift,
                              double* top, double* scaled) {
  const auto kernel = [=](V value, V old_top, Out new_top, Out new_sum) HWY_ATTR {
    new_sum = 1 + lesser_share(value + shift, old_top + top_shift);
    new_top = hn::Max(value + shift, old_top + top_shift);
  };
  transform(n, kernel, term, top, into(top), into(scaled));
}

void add_to_log_sum_exp_kernel(Index n, const double* term, double shift, double* top,
                               double* scaled) {
  const auto kernel = [=](V value, V old_top, V sum, Out new_top, Out new_sum) HWY_ATTR {
    const V share = lesser_share(value + shift, old_top);
    new_sum = select(value + shift > old_top, mul_add(sum, share, 1), sum + share);
    new_top = hn::Max(value + shift, old_top);
  };
  transform(n, kernel, term, top, scaled, into(top), into(scaled));
}

void finish_log_sum_exp_kernel(Index n, const double* scaled, double* top) {
  // A sum is at least 1, or else NaN, which its product with 0 passes on.
  const auto kernel = [](V sum, V largest, Out out)
                          HWY_ATTR { out = mul_add(sum, 0, largest) + log_of_normal(sum); };
  transform(n, kernel, scaled, top, into(top));
}

Index count_below_kernel(Index n, const double* u, double bound) {
  const auto step = [=](V count, V v) HWY_ATTR { return select(v < bound, count + 1, count); };
  return static_cast<Index>(accumulate(n, step, u));
}

// By a table, which is several times faster than Compress in Highway 1.0.3.
Index positions_kernel(Index n, const double* u, double from, double to, Position* positions) {
  Index count = 0;
  Index i = 0;
  for (; i + 8 <= n; i += 8) {
    unsigned within = 0;
    HWY_UNROLL(8)
    for (Index k = 0; k < 8; k += lanes) {
      const V v = load(u + i + k);
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(doubles, hn::And(v >= from, v < to), bits.data());
      within |= unsigned{bits[0]} << k;
    }
    HWY_UNROLL(2)
    for (Index k = 0; k < 8; k += 4) {
      const unsigned bits = within >> k & 15;
      const std::uint64_t four = places_of_bits[bits] + (i + k) * 0x0001'0001'0001'0001;
      std::memcpy(positions + count, &four, sizeof(four));
      count += std::popcount(bits);
    }
  }
  for (; i < n; ++i) {
    positions[count] = static_cast<Position>(i);
    count += static_cast<Index>(u[i] >= from && u[i] < to);
  }
  return count;
}

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline kernels {

HWY_EXPORT(add_log_densities_kernel);
HWY_EXPORT(start_log_sum_exp_kernel);
HWY_EXPORT(count_below_kernel);
HWY_EXPORT(positions_kernel);
HWY_EXPORT(add_to_log_sum_exp_kernel);
HWY_EXPORT(finish_log_sum_exp_kernel);

void add_log_densities(Index n, const double* term, double* total) {
  HWY_DYNAMIC_DISPATCH(add_log_densities_kernel)(n, term, total);
}

void start_log_sum_exp(Index n, double top_shift, const double* term, double shift, double* top,
                       double* scaled) {
  HWY_DYNAMIC_DISPATCH(start_log_sum_exp_kernel)(n, top_shift, term, shift, top, scaled);
}

void add_to_log_sum_exp(Index n, const double* term, double shift, double* top, double* scaled) {
  HWY_DYNAMIC_DISPATCH(add_to_log_sum_exp_kernel)(n, term, shift, top, scaled);
}

void finish_log_sum_exp(Index n, const double* scaled, double* top) {
  HWY_DYNAMIC_DISPATCH(finish_log_sum_exp_kernel)(n, scaled, top);
}

Index count_below(Index n, const double* u, double bound) {
  return HWY_DYNAMIC_DISPATCH(count_below_kernel)(n, u, bound);
}

Index positions_within(Index n, const double* u, double from, double to, Position* positions) {
  return HWY_DYNAMIC_DISPATCH(positions_kernel)(n, u, from, to, positions);
}

}  // namespace relent::detail::inline kernels
#endif
