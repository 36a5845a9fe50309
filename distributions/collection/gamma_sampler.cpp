// Marsaglia and Tsang (2000): with d = a - 1/3 and w normal of variance 1 / (9d), d (1 + w)^3 is
// kept with probability exp(-3d ∫ t^3 / (1 + t) dt), integrated from 0 to w. A shape below 1 is
// boosted in log space.
//
// The chance of rejection is under 3d w^4 / (4 min(1, 1 + w)), a bound so tight that all but a few
// candidates in a hundred pass on it, with no logarithm and only ten bits of their uniform. The
// others get the rest of their uniform and the exact test, and spare candidates fill the holes.
#include "distributions/collection/gamma_sampler.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "math/batch.hpp"
#include "random/philox.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "distributions/collection/gamma_sampler.cpp"
#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {
namespace {

// Candidates come in rows, which fix the order of the random numbers for any width of vector.
constexpr Index row_size = group_size;
static_assert(row_size == 64, "a row's doubts are the bits of one word");
constexpr Index most_candidates = batch_size + row_size;
constexpr double digit_base = 1024;
constexpr Index digits_per_uniform = 5;

constexpr Index groups_of(Index size, Index n) { return (n + size - 1) / size; }

template <class T>
using PerCandidate = std::array<T, most_candidates>;

std::span<double> first(PerCandidate<double>& numbers, Index n) {
  return {numbers.data(), static_cast<std::size_t>(n)};
}

/// Turns a row of normals into w, and takes the leading digit off each of a row of uniforms.
/// Returns a bit for each candidate that the bound does not settle.
HWY_INLINE std::uint64_t screen_row(double d, double deviation, double* uniforms, double* row,
                                    double* digits) {
  std::uint64_t doubts = 0;
  for (Index i = 0; i < row_size; i += lanes) {
    const V shifted = load(uniforms + i) * digit_base;
    const V digit = hn::Floor(shifted);
    store(shifted - digit, uniforms + i);
    store(digit, digits + i);
    const V normal = load(row + i);
    const V w = normal * deviation;
    store(w, row + i);
    const V square = normal * normal;
    const V bound = square * square * (digit_base / 108 / d);
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(doubles, digit * hn::Min(1 + w, splat(1)) <= bound, bits.data());
    doubts |= std::uint64_t{bits[0]} << i;
  }
  return doubts;
}

/// Draws `rows` rows of candidates, and moves the accepted w to the front. Returns their count.
Index draw_accepted(double d, RandomStream& stream, Index rows, PerCandidate<double>& w) {
  alignas(64) PerCandidate<double> uniforms;
  alignas(64) PerCandidate<double> digits;
  stream.normal(first(w, rows * row_size));
  stream.uniform(first(uniforms, groups_of(digits_per_uniform, rows) * row_size));

  PerCandidate<Index> doubtful;
  alignas(64) PerCandidate<double> doubtful_w;
  Index doubts = 0;
  const double deviation = 1 / (3 * std::sqrt(d));
  for (Index row = 0; row < rows; ++row) {
    const Index start = row * row_size;
    std::uint64_t bits = screen_row(d, deviation, &uniforms[row / digits_per_uniform * row_size],
                                    &w[start], &digits[start]);
    for (; bits != 0; bits &= bits - 1, ++doubts) {
      const Index i = start + std::countr_zero(bits);
      doubtful[doubts] = i;
      doubtful_w[doubts] = w[i];
      digits[doubts] = digits[i];
    }
  }

  stream.uniform(first(uniforms, groups_of(row_size, doubts) * row_size));
  const auto test = [=](V v, V digit, V rest, Out accepted) HWY_ATTR {
    const V log_chance = 3 * mul_add(v * v, mul_add(v, -1.0 / 3, 0.5), log1pmx(v)) * d;
    const V uniform = ((digit_base - digit) - rest) * (1 / digit_base);
    accepted = select(log_of_normal(uniform) < log_chance, 1, 0);
  };
  transform(doubts, test, doubtful_w.data(), digits.data(), uniforms.data(), into(digits.data()));

  // From the back, so that whatever moves into a hole has been accepted.
  Index count = rows * row_size;
  for (Index k = doubts - 1; k >= 0; --k) {
    const bool rejected = digits[k] == 0;
    count -= rejected ? 1 : 0;
    w[doubtful[k]] = w[rejected ? count : doubtful[k]];
  }
  return count;
}

void draw_unboosted(double a, RandomStream& stream, Index n, double* z) {
  const double d = a - 1.0 / 3;
  const auto cube = [=](V w, Out out) HWY_ATTR {
    const V root = 1 + w;
    out = hn::Min(root * root * root * d, splat(largest_double));
  };
  alignas(64) PerCandidate<double> w;
  for (Index done = 0; done < n;) {
    // At most one candidate in twenty is rejected, so a second round is rare.
    const Index wanted = n - done;
    const Index rows = groups_of(row_size, wanted + wanted / 16);
    const Index count = std::min(wanted, draw_accepted(d, stream, rows, w));
    transform(count, cube, w.data(), into(z + done));
    done += count;
  }
}

}  // namespace

void gamma_draws(double a, RandomStream& stream, Index n, double* z, double* log_z) {
  draw_unboosted(a < 1 ? a + 1 : a, stream, n, z);
  if (log_z != nullptr) {
    transform(
        n, [](V draw, Out out) HWY_ATTR { out = log_of_normal(draw); }, z, into(log_z));
  }
  if (a < 1) {
    stream.uniform({z, static_cast<std::size_t>(n)});
    const auto boost = [=](V u, V log_draw, Out out) HWY_ATTR {
      // The floor keeps sums of such logarithms finite.
      out = hn::Max(mul_add(log_of_normal(u), 1 / a, log_draw), splat(-largest_double / 4));
    };
    transform(n, boost, z, log_z, into(log_z));
    transform(
        n, [](V log_draw, Out out) HWY_ATTR { out = exp(log_draw); }, log_z, into(z));
  }
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail {

HWY_EXPORT(gamma_draws);

void draw_standard_gamma(double a, RandomStream& stream, Index n, double* z, double* log_z) {
  HWY_DYNAMIC_DISPATCH(gamma_draws)(a, stream, n, z, log_z);
}

}  // namespace relent::detail
#endif
