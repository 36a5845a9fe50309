// Marsaglia and Tsang (2000): with d = a - 1/3 and w normal of variance 1 / (9d), d (1 + w)^3 is
// kept with probability exp(-3d ∫ t^3 / (1 + t) dt), integrated from 0 to w. A shape below 1 is
// boosted in log space.
//
// The chance of rejection is under 3d w^4 / (4 min(1, 1 + w)), a bound so tight that all but a few
// candidates in a hundred pass on it, with no logarithm and only 16 bits of their uniform. The
// others get the rest of their uniform and the exact test, and spare candidates fill the holes.
#include "distributions/kernels/gamma_sampler.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "math/batch.hpp"
#include "random/xoshiro.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {
namespace {

// Candidates come in rows, which fix the order of the random numbers for any width of vector.
constexpr Index row_size = 32;
constexpr Index most_candidates = batch_size + row_size;

/// The leading bits of a uniform.
using Digit = std::uint16_t;
constexpr double digit_base = 0x1p16;
constexpr Index digits_per_word = 4;

template <class T>
using PerCandidate = std::array<T, most_candidates>;

std::span<double> first(PerCandidate<double>& numbers, Index n) {
  return {numbers.data(), static_cast<std::size_t>(n)};
}

/// Lists the candidates that the squeeze does not accept, and returns their number.
HWY_INLINE Index squeeze_test(double d, double deviation, Index n, const double* normals,
                              const Digit* digits, Index* undecided) {
  const hn::Rebind<Digit, decltype(doubles)> narrow;
  const hn::Rebind<std::int32_t, decltype(doubles)> wider;
  const double factor = digit_base / 108 / d;
  Index count = 0;
  for (Index start = 0; start < n; start += row_size) {
    std::uint32_t row_bits = 0;
    HWY_UNROLL(4)
    for (Index k = 0; k < row_size; k += lanes) {
      const V digit =
          hn::PromoteTo(doubles, hn::PromoteTo(wider, hn::LoadU(narrow, digits + start + k)));
      const V normal = load(normals + start + k);
      const V square = normal * normal;
      const V least = hn::Min(mul_add(normal, deviation, 1), splat(1));
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(doubles, digit * least <= square * square * factor, bits.data());
      row_bits |= std::uint32_t{bits[0]} << k;
    }
    // A row seldom has more than two, and listing two whether or not they are there spares a
    // mispredicted branch.
    do {
      HWY_UNROLL(2)
      for (int k = 0; k < 2; ++k) {
        undecided[count] = start + std::countr_zero(row_bits);
        count += static_cast<Index>(row_bits != 0);
        row_bits &= row_bits - 1;
      }
    } while (row_bits != 0);
  }
  return count;
}

/// Draws `count` standard normals, which make w when they are multiplied by `deviation`, and moves
/// the accepted ones to the front. Returns how many they are.
Index draw_accepted(double d, double deviation, RandomStream& stream, Index count,
                    PerCandidate<double>& normals) {
  stream.normal(first(normals, count));
  alignas(64) std::array<std::uint64_t, most_candidates / digits_per_word> random_bits;
  random_words(stream.detail_seeds(), std::span(random_bits).first(count / digits_per_word));
  alignas(64) PerCandidate<Digit> all_digits;
  std::memcpy(all_digits.data(), random_bits.data(), count * sizeof(Digit));

  std::array<Index, most_candidates + 1> undecided;
  const Index undecided_count =
      squeeze_test(d, deviation, count, normals.data(), all_digits.data(), undecided.data());
  alignas(64) PerCandidate<double> undecided_w;
  alignas(64) PerCandidate<double> digits;
  alignas(64) PerCandidate<double> uniforms;
  for (Index k = 0; k < undecided_count; ++k) {
    undecided_w[k] = normals[undecided[k]] * deviation;
    digits[k] = all_digits[undecided[k]];
    uniforms[k] = stream.uniform();
  }
  const auto test = [=](V v, V digit, V rest, Out accepted) HWY_ATTR {
    const V log_chance = 3 * mul_add(v * v, mul_add(v, -1.0 / 3, 0.5), log1pmx(v)) * d;
    const V uniform = ((digit_base - digit) - rest) * (1 / digit_base);
    accepted = select(log_of_normal(uniform) < log_chance, 1, 0);
  };
  transform(undecided_count, test, undecided_w.data(), digits.data(), uniforms.data(),
            into(digits.data()));

  // From the back, so that whatever moves into a hole has been accepted.
  for (Index k = undecided_count - 1; k >= 0; --k) {
    const bool rejected = digits[k] == 0;
    count -= rejected ? 1 : 0;
    normals[undecided[k]] = normals[rejected ? count : undecided[k]];
  }
  return count;
}

void draw_unboosted(double a, RandomStream& stream, Index n, double* z) {
  const double d = a - 1.0 / 3;
  const double deviation = 1 / (3 * std::sqrt(d));
  const auto cube = [=](V normal, Out out) HWY_ATTR {
    const V root = mul_add(normal, deviation, 1);
    out = hn::Min((root * root) * (root * d), splat(largest_double));
  };
  alignas(64) PerCandidate<double> normals;
  for (Index done = 0; done < n;) {
    // At most one candidate in twenty is rejected, so a second round is rare.
    const Index wanted = n - done;
    const Index candidates = (wanted + wanted / 16 + row_size - 1) / row_size * row_size;
    const Index count = std::min(wanted, draw_accepted(d, deviation, stream, candidates, normals));
    transform(count, cube, normals.data(), into(z + done));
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

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline kernels {

HWY_EXPORT(gamma_draws);

void draw_standard_gamma(double a, RandomStream& stream, Index n, double* z, double* log_z) {
  HWY_DYNAMIC_DISPATCH(gamma_draws)(a, stream, n, z, log_z);
}

}  // namespace relent::detail::inline kernels
#endif
