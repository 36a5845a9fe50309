// The formulas behind math/gaussian.hpp, on vectors.
#if defined(RELENT_MATH_GAUSSIAN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_MATH_GAUSSIAN_INL
#undef RELENT_MATH_GAUSSIAN_INL
#else
#define RELENT_MATH_GAUSSIAN_INL
#endif

#include "math/elementary-inl.hpp"
#include "math/gaussian.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {

/// x - 1 - log x, from x and from a separately accurate x - 1.
HWY_INLINE V excess_over_log(V x, V x_less_one) {
  elementary::Split parts = elementary::split(x);
  parts.fraction = select(equal(parts.exponent, 0), x_less_one, parts.fraction);
  const V result = mul_add(parts.exponent, -elementary::log_two_high, x_less_one - parts.fraction) -
                   elementary::log_tail(parts);
  const Mask normal = hn::And(x >= smallest_normal, x < infinity);
  if (HWY_LIKELY(all(normal))) {
    return result;
  }
  return select(normal, result, select(x < 1, x_less_one - log(x), x));
}

/// (a - b) / scale, even if the difference overflows.
HWY_INLINE V scaled_difference(V a, V b, V scale) {
  const V difference = a - b;
  const Mask finite = hn::Abs(difference) < infinity;
  const V result = difference / scale;
  return HWY_LIKELY(all(finite)) ? result : select(finite, result, a / scale - b / scale);
}

HWY_INLINE V gaussian_kl(const GaussianPair<V>& pair) {
  const V shift = scaled_difference(pair.p_mu, pair.q_mu, pair.q_sigma);
  const V stretch = (pair.p_sigma - pair.q_sigma) / pair.q_sigma;
  const V ratio = pair.p_sigma / pair.q_sigma;
  V excess = excess_over_log(ratio, stretch);
  if (const Mask underflowed = ratio < smallest_normal; HWY_UNLIKELY(any(underflowed))) {
    excess = select(underflowed, log(pair.q_sigma) - log(pair.p_sigma) - 1, excess);
  }
  return mul_add(0.5 * shift, shift, mul_add(0.5 * stretch, stretch, excess));
}

/// For alpha strictly between 0 and 1. With g the normal that is proportional to p^a q^(1-a),
/// u = (p_sigma / g_sigma)^2 and v = (q_sigma / g_sigma)^2,
/// 2 KL(p, g) = u - 1 - log u + ((1 - a) (p_mu - q_mu) / q_sigma)^2 / v, and likewise for q.
HWY_INLINE V gaussian_geometric_js(const GaussianPair<V>& pair, double alpha) {
  const double beta = 1 - alpha;
  const V gap = pair.p_sigma - pair.q_sigma;
  const V ratio = pair.p_sigma / pair.q_sigma;
  const V inverse = pair.q_sigma / pair.p_sigma;
  const V stretch = gap / pair.q_sigma;
  const V u = mul_add(beta * ratio, ratio, alpha);
  const V v = mul_add(alpha * inverse, inverse, beta);
  const V spread = beta * excess_over_log(u, beta * stretch * (ratio + 1)) +
                   alpha * excess_over_log(v, -alpha * (stretch * inverse) * (inverse + 1));
  const V shift = scaled_difference(pair.p_mu, pair.q_mu, pair.q_sigma);
  // Both terms in the means, over one denominator by v = u / ratio^2.
  const V pull =
      mul_add(alpha * alpha * alpha, inverse * inverse, beta * beta * beta * ratio * ratio);
  const V result = 0.5 * mul_add(shift * (pull / u), shift, spread);
  return select(hn::IsNaN(result), infinity, result);
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
