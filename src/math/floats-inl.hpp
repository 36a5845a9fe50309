// Vectors of floats, under the names that vector-inl.hpp and elementary-inl.hpp have for doubles.
// Each function is right for every float, and a lane's result does not depend on its neighbours.
// tests/math enforces the bounds in ulps. Polynomials are Chebyshev fits made with mpmath.
#if defined(RELENT_MATH_FLOATS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_MATH_FLOATS_INL
#undef RELENT_MATH_FLOATS_INL
#else
#define RELENT_MATH_FLOATS_INL
#endif

#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

inline constexpr hn::ScalableTag<float> floats;  ///< Highway's tag for a vector of floats.
/// Highway's tag for 32-bit integers, which hold the bits of a vector of floats.
inline constexpr hn::ScalableTag<std::int32_t> float_words;
using F = hn::Vec<hn::ScalableTag<float>>;
using FloatWords = hn::Vec<hn::ScalableTag<std::int32_t>>;
using FloatMask = hn::Mask<hn::ScalableTag<float>>;
inline constexpr Index float_lanes = hn::MaxLanes(floats);

HWY_INLINE F splat_float(double x) { return splat_as<F>(x); }  ///< x in every lane.
HWY_INLINE FloatWords splat_float_word(std::int32_t x) { return hn::Set(float_words, x); }
HWY_INLINE F load(const float* from) { return hn::LoadU(floats, from); }
HWY_INLINE void store(F x, float* to) { hn::StoreU(x, floats, to); }
HWY_INLINE FloatWords bits_of(F x) { return hn::BitCast(float_words, x); }
HWY_INLINE F from_bits(FloatWords x) { return hn::BitCast(floats, x); }

HWY_INLINE F operator-(F a) { return hn::Neg(a); }
HWY_INLINE bool all(FloatMask mask) { return hn::AllTrue(floats, mask); }
HWY_INLINE bool any(FloatMask mask) { return !hn::AllFalse(floats, mask); }

template <class Yes, class No>
HWY_INLINE F select(FloatMask mask, Yes yes, No no) {
  return hn::IfThenElse(mask, splat_as<F>(yes), splat_as<F>(no));
}

namespace float_elementary {

inline constexpr double smallest_normal_float = std::numeric_limits<float>::min();
/// log 2 = high + low. This part ends in 9 zero bits, so its product with an exponent is exact.
inline constexpr double log_two_high = 0x1.62e4p-1;
inline constexpr double log_two_low = 0x1.7f7d1cp-20;  ///< log 2 - log_two_high
/// x + biased_rounder has round(x) + 127, a float's biased exponent, in its low bits.
inline constexpr double biased_rounder = 0x1.8p23 + 127;

/// A number as 2^exponent (1 + fraction), with 1 + fraction in [sqrt(1/2), sqrt(2)).
struct Split {
  F exponent;
  F fraction;
  F inverse_power;  ///< 2^-exponent
};

/// Splits a positive, finite, normal float into its exponent and fraction, like frexp.
HWY_INLINE Split split(F normal) {
  constexpr auto lowest = std::bit_cast<std::int32_t>(static_cast<float>(sqrt_half));
  const FloatWords exponent = hn::ShiftRight<23>(bits_of(normal) - splat_float_word(lowest));
  const FloatWords in_place = hn::ShiftLeft<23>(exponent);
  return {hn::ConvertTo(floats, exponent), from_bits(bits_of(normal) - in_place) - 1,
          from_bits(bits_of(splat_float(1)) - in_place)};
}

/// The split of 1 + x, with the digits that the addition rounds away put back.
HWY_INLINE Split split_one_plus(F x) {
  const F sum = 1 + x;
  Split parts = split(sum);
  parts.fraction = mul_add(x - (sum - 1), parts.inverse_power, parts.fraction);
  return parts;
}

/// (log(1 + f) - f) / f^2, for 1 + f in [sqrt(1/2), sqrt(2)).
HWY_INLINE F log_curvature(F f) {
  return polynomial(f, -0.5, 0.333333307, -0.250003064, 0.200010451, -0.166412815, 0.142144959,
                    -0.129981838, 0.126223198, -0.0790274377);
}

HWY_INLINE F log_of(const Split& parts) {
  const F f = parts.fraction;
  const F tail = mul_add(f * f, log_curvature(f), parts.exponent * log_two_low);
  return mul_add(parts.exponent, log_two_high, f + tail);
}

/// log(1 + x) for x from 0 to 1, which needs no split.
HWY_INLINE F log1p_up_to_one(F x) {
  return mul_add(x * x,
                 polynomial(x, -0.5, 0.33333236, -0.249967605, 0.19956708, -0.163651526,
                            0.130333647, -0.0913941413, 0.0493099727, -0.0171842668, 0.00280164205),
                 x);
}

/// log x for any x, including 0, subnormals, negatives, inf and NaN.
HWY_INLINE F log_slow_path(F x) {
  const FloatMask tiny = x < smallest_normal_float;
  Split parts = split(x * select(tiny, 0x1p24, 1));
  parts.exponent = parts.exponent - select(tiny, 24, 0);
  const F not_positive = select(equal(x, 0), -infinity, not_a_number);
  return select(x > 0, select(x < infinity, log_of(parts), x), not_positive);
}

/// The range reduction e^x = 2^k growth, where k is in the low bits of `biased`.
struct Reduced {
  F biased;  ///< k + biased_rounder
  F growth;  ///< e^(x - k log 2)
};

HWY_INLINE Reduced reduce(F x) {
  const F biased = mul_add(x, std::numbers::log2e, biased_rounder);
  const F k = biased - biased_rounder;
  const F r = mul_add(k, -log_two_low, mul_add(k, -log_two_high, x));
  const F curvature = polynomial(r, 0.5, 0.166665769, 0.041666559, 0.00836318588, 0.00139256951);
  return {biased, 1 + mul_add(r * r, curvature, r)};
}

/// 2^k, from the `biased` field of a range reduction.
HWY_INLINE F power_of_two(F biased) { return from_bits(hn::ShiftLeft<23>(bits_of(biased))); }

/// For |x| below this, e^x and the 2^k of its range reduction are normal floats.
inline constexpr double normal_exp_limit = 87;

HWY_INLINE F exp_unchecked(F x) {
  const Reduced parts = reduce(x);
  return parts.growth * power_of_two(parts.biased);
}

/// e^x for any x, including where it overflows or is subnormal.
HWY_INLINE F exp_slow_path(F x) {
  // Underflowing in hardware takes a hundred cycles, so a result of 0 is not computed.
  const FloatMask vanishes = x < -104;
  const Reduced parts = reduce(select(vanishes, 0, select(x > 89, 89, x)));
  const FloatMask negative = x < 0;
  const F most = power_of_two(parts.biased + select(negative, 64, -64));
  return select(vanishes, 0, parts.growth * most * select(negative, 0x1p-64, 0x1p64));
}

}  // namespace float_elementary

/// log x without range checks: x must be positive, finite and not subnormal.
HWY_INLINE F log_of_normal(F x) { return float_elementary::log_of(float_elementary::split(x)); }

/// log x, accurate to 1.5 ulps.
HWY_INLINE F log(F x) {
  if (HWY_LIKELY(all(hn::And(x >= float_elementary::smallest_normal_float, x < infinity)))) {
    return log_of_normal(x);
  }
  return float_elementary::log_slow_path(x);
}

/// log(1 + x), 2 ulps.
HWY_INLINE F log1p(F x) {
  const F result = float_elementary::log_of(float_elementary::split_one_plus(x));
  const FloatMask plain = hn::And(x > -1, x < 1e30);
  return HWY_LIKELY(all(plain)) ? result
                                : select(plain, result, float_elementary::log_slow_path(1 + x));
}

/// e^x, accurate to 1.5 ulps.
HWY_INLINE F exp(F x) {
  if (HWY_LIKELY(all(hn::Abs(x) < float_elementary::normal_exp_limit))) {
    return float_elementary::exp_unchecked(x);
  }
  return float_elementary::exp_slow_path(x);
}

/// Returns log(1 + e^x) and 1 / (1 + e^-x), given `small` = e^-|x|. Below 2^-25, log1p(t) = t.
HWY_INLINE SoftplusAndSigmoid<F> softplus_and_sigmoid(F x, F small) {
  const FloatMask matters = small > 0x1p-25;
  const F rest = float_elementary::log1p_up_to_one(select(matters, small, 0));
  return {select(x > 0, x, 0) + select(matters, rest, small),
          select(x > 0, 1, small) / (1 + small)};
}

template <class Vector>
HWY_INLINE SoftplusAndSigmoid<Vector> softplus_and_sigmoid(Vector x) {
  return softplus_and_sigmoid(x, exp(-hn::Abs(x)));
}

HWY_INLINE F softplus(F x) { return softplus_and_sigmoid(x).softplus; }

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#endif
