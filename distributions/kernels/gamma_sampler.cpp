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

/// A bit for each of at most 64 candidates, which is set if the squeeze does not accept it.
HWY_INLINE std::uint64_t squeeze_test(double d, double deviation, Index n, const double* normals,
                                      const Digit* digits) {
  const hn::Rebind<Digit, decltype(doubles)> narrow;
  const hn::Rebind<std::int32_t, decltype(doubles)> wider;
  std::uint64_t undecided_count = 0;
  for (Index i = 0; i < n; i += lanes) {
    const V digit = hn::PromoteTo(doubles, hn::PromoteTo(wider, hn::LoadU(narrow, digits + i)));
    const V normal = load(normals + i);
    const V square = normal * normal;
    const V bound = square * square * (digit_base / 108 / d);
    const V least = hn::Min(mul_add(normal, deviation, 1), splat(1));
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(doubles, digit * least <= bound, bits.data());
    undecided_count |= std::uint64_t{bits[0]} << i;
  }
  return undecided_count;
}

/// Draws `count` standard normals, which make w when they are multiplied by `deviation`, and moves
/// the accepted ones to the front. Returns how many they are.
Index draw_accepted(double d, double deviation, RandomStream& stream, Index count,
                    PerCandidate<double>& normals) {
  stream.normal(first(normals, count));
  alignas(64) std::array<std::uint64_t, most_candidates / digits_per_word> random_bits;
  random_words(stream, std::span(random_bits).first(count / digits_per_word));
  alignas(64) PerCandidate<Digit> all_digits;
  std::memcpy(all_digits.data(), random_bits.data(), count * sizeof(Digit));

  PerCandidate<Index> undecided;
  alignas(64) PerCandidate<double> undecided_w;
  alignas(64) PerCandidate<double> digits;
  Index undecided_count = 0;
  for (Index start = 0; start < count; start += 64) {
    std::uint64_t bits = squeeze_test(d, deviation, std::min<Index>(64, count - start),
                                      &normals[start], &all_digits[start]);
    for (; bits != 0; bits &= bits - 1, ++undecided_count) {
      const Index i = start + std::countr_zero(bits);
      undecided[undecided_count] = i;
      undecided_w[undecided_count] = normals[i] * deviation;
      digits[undecided_count] = all_digits[i];
    }
  }

  alignas(64) PerCandidate<double> uniforms;
  for (double& uniform : first(uniforms, undecided_count)) {
    uniform = stream.uniform();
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
    const V root = 1 + normal * deviation;
    out = hn::Min(root * root * root * d, splat(largest_double));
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
