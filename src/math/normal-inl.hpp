// The error function and the normal distribution's tail and quantile, on vectors.
#if defined(RELENT_MATH_NORMAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_MATH_NORMAL_INL
#undef RELENT_MATH_NORMAL_INL
#else
#define RELENT_MATH_NORMAL_INL
#endif

#include <cstdint>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

/// e^(x^2) erfc(x) for x >= 0, 4 ulps. After Shepherd and Laframboise (1981), (1 + 2x) times it is
/// a slowly varying function of (x - 4) / (x + 4), here a Chebyshev fit.
HWY_INLINE V erfcx(V x) {
  const V bounded = select(x > 1e300, 1e300, x);
  const V excess = polynomial(
      mul_add(bounded / (bounded + 4), 2, -1), 0.23299511862555256, -0.1396211168405625,
      0.015379652102610162, 0.0680970542546862, -0.10103906603585294, 0.09373283499865172,
      -0.06633036582050367, 0.0371675155318432, -0.01619773397992426, 0.005031970032548695,
      -0.0007577737141838885, -0.00019925700412184815, 0.0001506231178516207,
      -2.439811794207995e-05, -1.1225140354449658e-05, 5.707239573693257e-06, 2.980596055322769e-07,
      -8.218020654813044e-07, 7.111912428010423e-08, 1.0683442926744586e-07,
      -1.6357383982124768e-08, -1.2544825403855518e-08, 1.5712153638319064e-09,
      9.655408225482863e-10);
  return mul_add(excess, 0.5, 0.5) / (0.5 + x);
}

/// factor * e^(-rate x^2), for a rate of 1 or 1/2. Rounding x^2 would cost hundreds of ulps, so the
/// square of its leading 26 bits, which is exact, is taken apart from the rest.
HWY_INLINE V times_gaussian(V factor, double rate, V x) {
  const V bounded = select(x > 64, 64, x);
  const V high = from_bits(hn::And(bits_of(bounded), splat_word(~std::uint64_t{0} << 27)));
  const V rest = (high - bounded) * (high + bounded) * rate;
  const V correction = rest * polynomial(rest, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24);
  return mul_add(factor, correction, factor) * exp(high * high * -rate);
}

/// The complementary error function 1 - erf(x), accurate to 6 ulps.
HWY_INLINE V erfc(V x) {
  const V tail = times_gaussian(erfcx(hn::Abs(x)), 1, hn::Abs(x));
  return select(x < 0, 2 - tail, tail);
}

/// The standard normal's cdf, 7 ulps.
HWY_INLINE V normal_cdf(V z) {
  const V tail = times_gaussian(0.5 * erfcx(hn::Abs(z) * sqrt_half), 0.5, hn::Abs(z));
  return select(z > 0, 1 - tail, tail);
}

/// The standard normal's quantile, 8 ulps. Wichura (1988), algorithm AS 241.
HWY_INLINE V normal_quantile(V p) {
  const V centred = p - 0.5;
  const V c = 0.180625 - centred * centred;
  V numerator = centred * polynomial(c, 3.3871328727963666080, 1.3314166789178437745e2,
                                     1.9715909503065514427e3, 1.3731693765509461125e4,
                                     4.5921953931549871457e4, 6.7265770927008700853e4,
                                     3.3430575583588128105e4, 2.5090809287301226727e3);
  V denominator =
      polynomial(c, 1, 4.2313330701600911252e1, 6.8718700749205790830e2, 5.3941960214247511077e3,
                 2.1213794301586595867e4, 3.9307895800092710610e4, 2.8729085735721942674e4,
                 5.2264952788528545610e3);
  const Mask in_tail = hn::Abs(centred) > 0.425;
  if (any(in_tail)) {
    const V root = hn::Sqrt(-log(select(centred < 0, p, 1 - p)));
    const V t = root - 1.6;
    V above = polynomial(t, 1.42343711074968357734, 4.63033784615654529590, 5.76949722146069140550,
                         3.64784832476320460504, 1.27045825245236838258, 2.41780725177450611770e-1,
                         2.27238449892691845833e-2, 7.74545014278341407640e-4);
    V below =
        polynomial(t, 1, 2.05319162663775882187, 1.67638483018380384940, 6.89767334985100004550e-1,
                   1.48103976427480074590e-1, 1.51986665636164571966e-2, 5.47593808499534494600e-4,
                   1.05075007164441684324e-9);
    const Mask far = root > 5;
    if (any(far)) {
      const V f = root - 5;
      const V far_above = polynomial(f, 6.65790464350110377720, 5.46378491116411436990,
                                     1.78482653991729133580, 2.96560571828504891230e-1,
                                     2.65321895265761230930e-2, 1.24266094738807843860e-3,
                                     2.71155556874348757815e-5, 2.01033439929228813265e-7);
      const V far_below = polynomial(f, 1, 5.99832206555887937690e-1, 1.36929880922735805310e-1,
                                     1.48753612908506148525e-2, 7.86869131145613259100e-4,
                                     1.84631831751005468180e-5, 1.42151175831644588870e-7,
                                     2.04426310338993978564e-15);
      above = select(far, far_above, above);
      below = select(far, select(root < infinity, far_below, 1), below);
    }
    numerator = select(in_tail, hn::CopySign(above, centred), numerator);
    denominator = select(in_tail, below, denominator);
  }
  return numerator / denominator;
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#endif
