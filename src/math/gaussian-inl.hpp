// The formulas behind math/gaussian.hpp, for vectors and for the single `Wide` numbers that take
// over where a vector's intermediate results could leave their range.
#if defined(RELENT_MATH_GAUSSIAN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_MATH_GAUSSIAN_INL
#undef RELENT_MATH_GAUSSIAN_INL
#else
#define RELENT_MATH_GAUSSIAN_INL
#endif

#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/floats-inl.hpp"
#include "math/gaussian.hpp"
#include "math/scalar.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

/// x - 1 - log x, from a positive and normal x and a separately accurate x - 1.
HWY_INLINE V excess_over_log(V x, V x_less_one) {
  elementary::Split parts = elementary::split(x);
  parts.fraction = select(equal(parts.exponent, 0), x_less_one, parts.fraction);
  return mul_add(parts.exponent, -elementary::log_two_high, x_less_one - parts.fraction) -
         elementary::log_tail(parts);
}

/// x - 1 - log x for floats, given a separately accurate x - 1.
HWY_INLINE F excess_over_log(F x, F x_less_one) {
  const float_elementary::Split parts = float_elementary::split(x);
  const F f = select(equal(parts.exponent, 0), x_less_one, parts.fraction);
  return mul_add(parts.exponent, -float_elementary::log_two_high, x_less_one - f) -
         mul_add(f * f, float_elementary::log_curvature(f),
                 parts.exponent * float_elementary::log_two_low);
}

/// x - 1 - log x in extended precision, given a separately accurate x - 1.
inline Wide excess_over_log(Wide x, Wide x_less_one) {
  return std::abs(x_less_one) < 0.5 ? -hn::GetLane(log1pmx(splat(static_cast<double>(x_less_one))))
                                    : x_less_one - std::log(x);
}

/// The constant x as an N: broadcast to every lane of a vector, or converted to a Wide.
template <class N>
HWY_INLINE N number(double x) {
  if constexpr (RealVector<N>) {
    return splat_as<N>(x);
  } else {
    return x;
  }
}

/// A standard deviation, with a reciprocal that a loop can compute once.
template <class N>
struct Deviation {
  N sigma;
  N inverse;
};

template <class N>
HWY_INLINE Deviation<N> deviation(N sigma) {
  return {sigma, number<N>(1) / sigma};
}

/// A divergence and its partial derivatives. That in q_mu is the negative of that in p_mu.
template <class N>
struct GaussianTerms {
  N value;
  N by_p_mu;         ///< d value / d p_mu
  N by_log_p_sigma;  ///< d value / d log p_sigma
  N by_log_q_sigma;  ///< d value / d log q_sigma
  /// 2 value = mean_term + (1 - alpha) (u - 1 - log u) + alpha (v - 1 - log v)
  N mean_term{};
  N u{};  ///< p's variance over that of the normal proportional to p^alpha q^(1 - alpha).
  N v{};  ///< q's variance over that of the normal proportional to p^alpha q^(1 - alpha).
};

/// KL(p, q) of two normals and its partial derivatives. `gap` is p_mu - q_mu.
template <class N>
HWY_INLINE GaussianTerms<N> kl_terms(N gap, const Deviation<N>& p, const Deviation<N>& q) {
  const N shift = gap * q.inverse;
  const N ratio = p.sigma * q.inverse;
  const N variance_excess = (p.sigma - q.sigma) * q.inverse * (ratio + number<N>(1));
  const N mean_term = shift * shift;
  return {number<N>(0.5) * (mean_term + excess_over_log(ratio * ratio, variance_excess)),
          shift * q.inverse,
          variance_excess,
          number<N>(0) - (variance_excess + mean_term),
          mean_term,
          ratio * ratio,
          number<N>(1)};
}

/// The geometric Jensen-Shannon divergence (1 - a) KL(p, g) + a KL(q, g) and its partials, where g
/// is the normal proportional to p^a q^(1-a). With u = (p_sigma / g_sigma)^2 and v = (q_sigma /
/// g_sigma)^2, 2 KL(p, g) = u - 1 - log u + ((1 - a) gap / q_sigma)^2 / v, and likewise for q. The
/// shares a / u and (1 - a) / v of g's precision add up to 1.
template <class N>
HWY_INLINE GaussianTerms<N> geometric_js_terms(N gap, const Deviation<N>& p, const Deviation<N>& q,
                                               double alpha) {
  const N one = number<N>(1);
  const N a = number<N>(alpha);
  const N b = number<N>(1 - alpha);
  const N p_ratio = p.sigma * q.inverse;
  const N q_ratio = q.sigma * p.inverse;
  const N u_less_one = b * ((p.sigma - q.sigma) * q.inverse * (p_ratio + one));
  const N v_less_one = a * ((q.sigma - p.sigma) * p.inverse * (q_ratio + one));
  const N from_q = b * (p_ratio * p_ratio);
  const N u = from_q + a;
  const N v = a * (q_ratio * q_ratio) + b;
  const N inverse_u = one / u;
  const N p_share = a * inverse_u;
  const N q_share = from_q * inverse_u;
  const N q_shift = b * gap * q.inverse;
  const N p_shift = a * gap * p.inverse;
  const N q_mean_term = q_share * q_shift * q_shift;
  const N p_mean_term = p_share * p_shift * p_shift;
  const N spread = b * excess_over_log(u, u_less_one) + a * excess_over_log(v, v_less_one);
  const N spread_slope = b * q_share * u_less_one - a * p_share * v_less_one;
  return {number<N>(0.5) * (spread + (q_mean_term + p_mean_term)),
          b * q_share * q_shift * q.inverse + a * p_share * p_shift * p.inverse,
          spread_slope + (p_share * q_mean_term - (one + q_share) * p_mean_term),
          (q_share * p_mean_term - (one + p_share) * q_mean_term) - spread_slope,
          q_mean_term + p_mean_term,
          u,
          v};
}

/// The geometric JS divergence (KL at alpha 0) and its partials. Inlining drops the unused ones.
template <class N>
HWY_INLINE GaussianTerms<N> gaussian_terms(N gap, const Deviation<N>& p, const Deviation<N>& q,
                                           double alpha) {
  return alpha == 0 ? kl_terms(gap, p, q) : geometric_js_terms(gap, p, q, alpha);
}

/// With sigmas within this factor of 1, and means less than this apart, no term overflows in lanes
/// of type N, and none that matters underflows.
template <class N>
inline constexpr double safe_magnitude = sizeof(hn::TFromV<N>) == sizeof(double) ? 1e30 : 1e7;

/// The lanes whose sigma is within a factor `safe_magnitude` of 1.
template <class N>
HWY_INLINE auto is_safe_sigma(N sigma) {
  return hn::And(sigma > number<N>(1 / safe_magnitude<N>), sigma < number<N>(safe_magnitude<N>));
}

/// The lanes whose mean gap and sigmas are within `safe_magnitude`, so that no term overflows.
template <class N>
HWY_INLINE auto is_in_safe_range(N gap, N p_sigma, N q_sigma) {
  return hn::And(hn::Abs(gap) < number<N>(safe_magnitude<N>),
                 hn::And(is_safe_sigma(p_sigma), is_safe_sigma(q_sigma)));
}

/// Whether floats can hold the cubes of alpha and 1 - alpha: each must be 0 or above 1e-6.
inline bool is_safe_for_floats(double alpha) {
  return alpha == 0 || alpha == 1 || std::min(alpha, 1 - alpha) > 1e-6;
}

/// Marks with NaN the lanes outside a kernel's safe range, for `for_each` to redo as Wide.
class FallbackLanes {
 public:
  /// Returns `result` with NaN in the lanes that are not `safe`, and notes whether there are any.
  template <class M, class N>
  HWY_INLINE N unless(M safe, N result) {
    if (HWY_LIKELY(all(safe))) {
      return result;
    }
    any_ = true;
    return select(safe, result, not_a_number);
  }

  [[nodiscard]] bool empty() const { return !any_; }

  /// Calls `redo(i)` for each NaN among the `n` results, if any lane was marked.
  template <class Redo>
  HWY_INLINE void for_each(Index n, const double* results, const Redo& redo) const {
    for (Index i = 0; any_ && i < n; ++i) {
      if (std::isnan(results[i])) {
        redo(i);
      }
    }
  }

 private:
  bool any_ = false;  ///< Whether a lane has been marked.
};

HWY_INLINE double sum_in_doubles(Index n, const float* values) {
  const hn::Rebind<float, hn::ScalableTag<double>> halves;
  V even = splat(0);
  V odd = splat(0);
  Index i = 0;
  for (; i + 2 * lanes <= n; i += 2 * lanes) {
    even = even + hn::PromoteTo(doubles, hn::LoadU(halves, values + i));
    odd = odd + hn::PromoteTo(doubles, hn::LoadU(halves, values + i + lanes));
  }
  return std::accumulate(values + i, values + n, sum_of_lanes(even + odd));
}

/// The terms of pair `i` in wide arithmetic, or NaN if it is not a pair of normals.
inline GaussianTerms<Wide> wide_terms(const GaussianPair<const double*>& pairs, Index i,
                                      double alpha) {
  const Wide gap = Wide{pairs.p_mu[i]} - pairs.q_mu[i];
  const Wide p = pairs.p_sigma[i];
  const Wide q = pairs.q_sigma[i];
  if (!std::isfinite(gap + p + q) || p <= 0 || q <= 0) {
    return {not_a_number, not_a_number, not_a_number, not_a_number};
  }
  return gaussian_terms(gap, deviation(p), deviation(q), alpha);
}

/// Writes the divergences of the pairs in the safe range, and returns the others.
template <class T>
FallbackLanes values_in_lanes(Index n, const GaussianPair<const T*>& pairs, double alpha, T* out) {
  using N = hn::Vec<hn::ScalableTag<T>>;
  FallbackLanes fallback;
  const auto kernel = [=, &fallback](N p_mu, N p, N q_mu, N q, auto result) HWY_ATTR {
    const N gap = p_mu - q_mu;
    result = fallback.unless(is_in_safe_range(gap, p, q),
                             gaussian_terms(gap, deviation(p), deviation(q), alpha).value);
  };
  transform(n, kernel, pairs.p_mu, pairs.p_sigma, pairs.q_mu, pairs.q_sigma, into(out));
  return fallback;
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#endif
