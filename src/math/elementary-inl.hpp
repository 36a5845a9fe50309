// Logarithms, exponentials and sines of vectors. Each is right for every double, including zeros,
// subnormals, infinities and NaN, and a lane's result does not depend on its neighbours. The bounds
// in ulps are those that tests/math enforces. Polynomials are Chebyshev fits made with mpmath.
#if defined(RELENT_MATH_ELEMENTARY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_MATH_ELEMENTARY_INL
#undef RELENT_MATH_ELEMENTARY_INL
#else
#define RELENT_MATH_ELEMENTARY_INL
#endif

#include <bit>
#include <cstdint>
#include <numbers>

#include "math/table_functions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

namespace elementary {

/// x + rounder rounds x to a whole number, which is then in the low bits of the sum.
inline constexpr double rounder = 0x1.8p52;
inline constexpr double exponent_bias = 1023;

/// A number as 2^exponent (1 + fraction), with 1 + fraction in [sqrt(1/2), sqrt(2)).
struct Split {
  V exponent;
  V fraction;
  V inverse_power;  ///< 2^-exponent
};

/// Splits a positive, finite, normal double into its exponent and fraction, like frexp.
HWY_INLINE Split split(V normal) {
  constexpr auto lowest = std::bit_cast<std::uint64_t>(sqrt_half);
  constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
  const Words moved = bits_of(normal) + splat_word(one - lowest);
  const Words biased = hn::ShiftRight<52>(moved);
  const Words mantissa = hn::And(moved, splat_word((std::uint64_t{1} << 52) - 1));
  return {from_bits(hn::Or(biased, bits_of(splat(0x1p52)))) - (0x1p52 + exponent_bias),
          from_bits(mantissa + splat_word(lowest)) - 1,
          from_bits(hn::ShiftLeft<52>(splat_word(2046) - biased))};
}

/// The split of 1 + x, with the digits that the addition rounds away put back.
HWY_INLINE Split split_one_plus(V x) {
  const V sum = 1 + x;
  Split parts = split(sum);
  parts.fraction = mul_add(x - (sum - 1), parts.inverse_power, parts.fraction);
  return parts;
}

/// log(2^k (1 + f)) - k log_two_high - f, from log(1 + f) = 2 atanh(f / (2 + f)).
HWY_INLINE V log_tail(const Split& parts) {
  const V s = parts.fraction / (2 + parts.fraction);
  const V z = s * s;
  const V series =
      polynomial(z, 0.666666666666667, 0.3999999999989889, 0.28571428626253836, 0.22222211089379496,
                 0.1818289243253687, 0.15331611722055008, 0.14617807153417325);
  return mul_add(s, hn::MulSub(z, series, parts.fraction), parts.exponent * log_two_low);
}

HWY_INLINE V log_of(const Split& parts) {
  return mul_add(parts.exponent, log_two_high, parts.fraction + log_tail(parts));
}

/// The range reduction e^x = 2^k (1 + r + curve), where k is in the low bits of `biased`.
struct Reduced {
  V biased;  ///< k + exponent_bias + rounder
  V r;       ///< x - k log 2
  V curve;   ///< e^r - 1 - r
};

HWY_INLINE Reduced reduce(V x) {
  const V biased = mul_add(x, std::numbers::log2e, rounder + exponent_bias);
  const V k = biased - (rounder + exponent_bias);
  const V r = mul_add(k, -log_two_low, mul_add(k, -log_two_high, x));
  const V square = r * r;
  // Even and odd terms apart, which halves the chain of dependent operations.
  const V even = polynomial(square, 0.5, 0.04166666666666667, 0.0013888888888883711,
                            2.480158732567746e-05, 2.755727347871858e-07, 2.09147553258932e-09);
  const V odd = polynomial(square, 0.1666666666666667, 0.008333333333326084, 0.0001984126987500228,
                           2.755725517000089e-06, 2.5105312729622103e-08);
  return {biased, r, square * mul_add(odd, r, even)};
}

/// 2^k, from the `biased` field of a range reduction.
HWY_INLINE V power_of_two(V biased) { return from_bits(hn::ShiftLeft<52>(bits_of(biased))); }

/// For |x| below this, e^x and the 2^k of its range reduction are normal doubles.
inline constexpr double normal_exp_limit = 708;

// table_functions-inl.hpp has these five for AVX-512, and says what each is for.
#if !RELENT_HAS_AVX512

HWY_INLINE V log_unscaled(V normal, V shift) {
  Split parts = split(normal);
  parts.exponent = parts.exponent - shift;
  return log_of(parts);
}

HWY_INLINE V log1p_unchecked(V x) { return log_of(split_one_plus(x)); }

HWY_INLINE V exp_near_limits(V x) {
  const Reduced parts = reduce(x);
  const Mask negative = x < 0;
  const V most = power_of_two(parts.biased + select(negative, 512, -512));
  return (1 + (parts.r + parts.curve)) * most * select(negative, 0x1p-512, 0x1p512);
}

HWY_INLINE V exp_unchecked(V x) {
  const Reduced parts = reduce(x);
  return (1 + (parts.r + parts.curve)) * power_of_two(parts.biased);
}

HWY_INLINE V expm1_unchecked(V x) {
  const Reduced parts = reduce(x);
  const V power = power_of_two(parts.biased);
  return mul_add(power, parts.r + parts.curve, power - 1);
}

#endif

// These two are not inlined, since a copy at each call would lengthen the build.

/// log x for any x, including 0, subnormals, negatives, inf and NaN.
inline HWY_NOINLINE V log_slow_path(V x) {
  const Mask tiny = x < smallest_normal;
  const V result = log_unscaled(x * select(tiny, 0x1p54, 1), select(tiny, 54, 0));
  const V not_positive = select(equal(x, 0), -infinity, not_a_number);
  return select(x > 0, select(x < infinity, result, x), not_positive);
}

/// e^x for any x, including where it overflows or is subnormal.
inline HWY_NOINLINE V exp_slow_path(V x) {
  // Underflowing in hardware takes a hundred cycles, so a result of 0 is not computed.
  const Mask vanishes = x < -746;
  return select(vanishes, 0, exp_near_limits(select(vanishes, 0, select(x > 710, 710, x))));
}

}  // namespace elementary

/// log x without range checks: x must be positive, finite and not subnormal.
HWY_INLINE V log_of_normal(V x) { return elementary::log_unscaled(x, splat(0)); }

/// log x, accurate to 1.5 ulps.
HWY_INLINE V log(V x) {
  if (HWY_LIKELY(all(hn::And(x >= smallest_normal, x < infinity)))) {
    return log_of_normal(x);
  }
  return elementary::log_slow_path(x);
}

/// log(1 + x), 2 ulps.
HWY_INLINE V log1p(V x) {
  const V result = elementary::log1p_unchecked(x);
  const Mask plain = hn::And(x > -1, x < 1e300);
  return HWY_LIKELY(all(plain)) ? result : select(plain, result, elementary::log_slow_path(1 + x));
}

/// log(1 + x) - x, without cancellation near 0. 6 ulps.
HWY_INLINE V log1pmx(V x) {
  const elementary::Split parts = elementary::split_one_plus(x);
  const V result = (mul_add(parts.exponent, elementary::log_two_high, -x) + parts.fraction) +
                   elementary::log_tail(parts);
  const V otherwise = select(x > 0, -x, select(equal(x, -1), -infinity, not_a_number));
  return select(hn::And(x > -1, x < 1e300), result, otherwise);
}

/// e^x, accurate to 1 ulp.
HWY_INLINE V exp(V x) {
  if (HWY_LIKELY(all(hn::Abs(x) < elementary::normal_exp_limit))) {
    return elementary::exp_unchecked(x);
  }
  return elementary::exp_slow_path(x);
}

/// e^x - 1, 2.5 ulps.
HWY_INLINE V expm1(V x) {
  const V result = elementary::expm1_unchecked(select(x < -40, -40, x));
  const Mask plain = x < elementary::normal_exp_limit;
  return HWY_LIKELY(all(plain)) ? result : select(plain, result, elementary::exp_slow_path(x));
}

/// e^x - 1 - x, without cancellation near 0. 8 ulps.
HWY_INLINE V expm1mx(V x) {
  const elementary::Reduced parts = elementary::reduce(select(x < -40, -40, x));
  const V power = elementary::power_of_two(parts.biased);
  const V result = mul_add(power, parts.curve, mul_add(power, parts.r, power - 1) - x);
  const Mask plain = x < elementary::normal_exp_limit;
  return HWY_LIKELY(all(plain)) ? result : select(plain, result, elementary::exp_slow_path(x));
}

/// log(1 + e^x) and its derivative 1 / (1 + e^-x).
template <class Vector>
struct SoftplusAndSigmoid {
  Vector softplus;
  Vector sigmoid;
};

/// log(1 + e^x) and 1 / (1 + e^-x), each to 3 ulps, given `small` = e^-|x|.
HWY_INLINE SoftplusAndSigmoid<V> softplus_and_sigmoid(V x, V small) {
  // Below 2^-54, log1p is the identity, and its square would underflow slowly.
  const Mask matters = small > 0x1p-54;
  const V rest = elementary::log1p_unchecked(select(matters, small, 0));
  return {select(x > 0, x, 0) + select(matters, rest, small),
          select(x > 0, 1, small) / (1 + small)};
}

HWY_INLINE V softplus(V x) { return softplus_and_sigmoid(x, exp(-hn::Abs(x))).softplus; }

struct SinCos {
  V sin;
  V cos;
};

/// sin(pi r) and cos(pi r) for |r| <= 1/4.
HWY_INLINE SinCos sin_cos_pi_near_zero(V r) {
  const V z = r * r;
  return {r * polynomial(z, 3.141592653589793, -5.167712780049954, 2.5501640398733763,
                         -0.5992645289396449, 0.08214586918000175, -0.007370021586907771,
                         0.000461531855383581),
          polynomial(z, 1, -4.934802200544679, 4.058712126416765, -1.3352627688538095,
                     0.23533063028399223, -0.025806887964701878, 0.001929493874894941,
                     -0.00010370082971594627)};
}

/// sin(pi x) and cos(pi x) for |x| < 2^50, 2 ulps each.
HWY_INLINE SinCos sin_cos_pi(V x) {
  const V shifted = mul_add(x, 2, elementary::rounder);
  const auto [sine, cosine] = sin_cos_pi_near_zero(mul_add(shifted - elementary::rounder, -0.5, x));
  const Words quadrant = bits_of(shifted);
  const Mask swapped = hn::RebindMask(doubles, hn::TestBit(quadrant, splat_word(1)));
  const V sign_bit = splat(-0.0);
  const V sine_sign = hn::And(from_bits(hn::ShiftLeft<62>(quadrant)), sign_bit);
  const V cosine_sign = hn::And(from_bits(hn::ShiftLeft<62>(quadrant + splat_word(1))), sign_bit);
  return {hn::Xor(select(swapped, cosine, sine), sine_sign),
          hn::Xor(select(swapped, sine, cosine), cosine_sign)};
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#endif
