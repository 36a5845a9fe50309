// The logarithm and the exponential by Tang's (1989, 1990) table methods, for AVX-512, which reads
// a table of 16 doubles in one instruction. They take a third less time than elementary-inl.hpp's
// own, and no division. Polynomials are Chebyshev fits made with mpmath.
#if defined(RELENT_MATH_TABLE_FUNCTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_MATH_TABLE_FUNCTIONS_INL
#undef RELENT_MATH_TABLE_FUNCTIONS_INL
#else
#define RELENT_MATH_TABLE_FUNCTIONS_INL
#endif

#include <cstdint>
#include <numbers>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {
namespace elementary {

/// log 2 = high + low. This part ends in 21 zero bits, so its product with an exponent is exact.
inline constexpr double log_two_high = 0x1.62e42fee00000p-1;
inline constexpr double log_two_low = 0x1.a39ef35793c76p-33;  ///< log 2 - log_two_high

#if RELENT_HAS_AVX512

/// The entry that the low four bits of each index choose.
HWY_INLINE V entry_of(const double (&table)[16], Words index) {
  return V{_mm512_permutex2var_pd(load(table).raw, index.raw, load(table + 8).raw)};
}

/// A positive normal double as 2^exponent m, where m is in the j-th of 16 pieces of [45/64, 90/64).
struct Piece {
  HWY_INLINE explicit Piece(V normal) {
    const Words moved = bits_of(normal) - splat_word(0x3FE6'8000'0000'0000);
    const hn::RebindToSigned<decltype(words)> integers;
    index = hn::ShiftRight<48>(moved);
    exponent = hn::ConvertTo(doubles, hn::ShiftRight<52>(hn::BitCast(integers, moved)));
    exponent_bits = hn::And(moved, splat_word(~std::uint64_t{0} << 52));
  }

  /// 1 / c for a point c of the piece, which is 1 in the piece that holds 1.
  [[nodiscard]] HWY_INLINE V inverse_centre() const {
    alignas(64) static constexpr double table[16] = {1.3913040517837771, 1.33333330048065,
                                                     1.2800002201188054, 1.2307690447669977,
                                                     1.1851850944928217, 1.142857308815735,
                                                     1.103448291444373,  1.0666668326611268,
                                                     1.017941385553845,  1.0,
                                                     0.941176562193995,  0.888888821661427,
                                                     0.8421050951883362, 0.8000001628339137,
                                                     0.7619049284220651, 0.7272728751740964};
    return entry_of(table, index);
  }

  /// log(2^exponent c (1 + r)) for |r| <= 1/32. Each c is chosen so that log c is within 2^-62 of a
  /// multiple of 2^-32, which makes the leading sum exact.
  [[nodiscard]] HWY_INLINE V log_at(V r) const {
    alignas(64) static constexpr double log_centres[16] = {
        -0x1.522ad22cp-2, -0x1.26961f6cp-2, -0x1.f991ddep-3, -0x1.a93ebf8p-3, -0x1.5bf3fc7p-3,
        -0x1.1178fbap-3,  -0x1.9335e9ap-4,  -0x1.0859b52p-4, -0x1.2358888p-6, 0,
        0x1.f0a2d7cp-5,   0x1.e2708b3p-4,   0x1.5ff321dp-3,  0x1.c8ff6128p-3, 0x1.1675bc1p-2,
        0x1.4618ae7cp-2};
    const V square = r * r;
    V series = mul_add(r, 0.11069111547665204, -0.12518463037999375);
    series = mul_add(series, square, mul_add(r, 0.14285786455082244, -0.1666665599725238));
    series = mul_add(series, square, mul_add(r, 0.19999999970100887, -0.2500000000197723));
    series = mul_add(series, square, mul_add(r, 0.3333333333333623, -0.49999999999999944));
    return mul_add(exponent, log_two_high, entry_of(log_centres, index)) +
           mul_add(series, square, mul_add(exponent, log_two_low, r));
  }

  Words index;
  V exponent;
  Words exponent_bits;  ///< Subtracting these from a double's bits divides it by 2^exponent.
};

/// log(normal / 2^shift)
HWY_INLINE V log_unscaled(V normal, V shift) {
  Piece piece(normal);
  piece.exponent = piece.exponent - shift;
  const V mantissa = from_bits(bits_of(normal) - piece.exponent_bits);
  return piece.log_at(mul_add(mantissa, piece.inverse_centre(), -1));
}

/// log(1 + x) for -1 < x < 1e300.
HWY_INLINE V log1p_unchecked(V x) {
  const V sum = 1 + x;
  const Piece piece(sum);
  const V inverse = from_bits(bits_of(piece.inverse_centre()) - piece.exponent_bits);
  return piece.log_at(mul_add(x - (sum - 1), inverse, mul_add(sum, inverse, -1)));
}

/// e^x = 2^floor(steps) mantissa (1 + excess), where steps is x / log 2 to the nearest 1/16.
struct Exponential {
  HWY_INLINE explicit Exponential(V x) {
    alignas(64) static constexpr double roots[16] = {1.0,
                                                     1.0442737824274138,
                                                     1.0905077326652577,
                                                     1.1387886347566916,
                                                     1.189207115002721,
                                                     1.241857812073484,
                                                     1.2968395546510096,
                                                     1.3542555469368927,
                                                     1.4142135623730951,
                                                     1.4768261459394993,
                                                     1.5422108254079407,
                                                     1.6104903319492543,
                                                     1.681792830507429,
                                                     1.7562521603732995,
                                                     1.8340080864093424,
                                                     1.9152065613971474};
    // The relative error of each 2^(j / 16) above.
    alignas(64) static constexpr double errors[16] = {
        0.0,        8.1893e-17, -2.7939e-17, 7.8266e-17,  3.3485e-17, 3.7509e-17,
        1.9573e-17, 5.6865e-17, -6.8358e-17, -2.3591e-17, 5.1548e-17, 1.5341e-17,
        4.8752e-17, 1.6855e-17, 1.7901e-17,  -5.5451e-17};
    const V rounded = mul_add(x, std::numbers::log2e, 0x1.8p48);
    steps = rounded - 0x1.8p48;
    mantissa = entry_of(roots, bits_of(rounded));
    const V r = mul_add(steps, -log_two_low, mul_add(steps, -log_two_high, x));
    const V square = r * r;
    V series = mul_add(r, 0.00019841464175558392, 0.0013889063789935463);
    series = mul_add(series, square, mul_add(r, 0.008333333332990724, 0.04166666666358317));
    series = mul_add(series, square, mul_add(r, 0.16666666666666669, 0.5000000000000001));
    excess = r + mul_add(series, square, entry_of(errors, bits_of(rounded)));
  }

  /// x 2^floor(steps), which may overflow or be subnormal.
  [[nodiscard]] HWY_INLINE V scaled(V x) const {
    // The form without a mask draws a false warning from g++ 12.
    return V{_mm512_maskz_scalef_pd(0xFF, x.raw, steps.raw)};
  }

  V steps;
  V mantissa;
  V excess;
};

/// e^x for x from -746 to 710.
HWY_INLINE V exp_near_limits(V x) {
  const Exponential parts(x);
  return parts.scaled(mul_add(parts.mantissa, parts.excess, parts.mantissa));
}

/// e^x for |x| < 708.
HWY_INLINE V exp_unchecked(V x) { return exp_near_limits(x); }

/// e^x - 1 for |x| < 708.
HWY_INLINE V expm1_unchecked(V x) {
  const Exponential parts(x);
  const V power = parts.scaled(parts.mantissa);
  return mul_add(power, parts.excess, power - 1);
}

#endif

}  // namespace elementary
}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#endif
