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
#include <type_traits>

#include "math/convex_gaps.hpp"
#include "math/floats-inl.hpp"
#include "math/gaussian.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

/// x - 1 - log x, from a positive and normal x and a separately accurate x - 1.
HWY_INLINE V excess_over_log(V x, V x_less_one) {
  elementary::Split parts = elementary::split(x);
  parts.fraction = select(equal(parts.exponent, 0), x_less_one, parts.fraction);
  return mul_add(parts.exponent, -elementary::log_two_high, x_less_one - parts.fraction) -
         elementary::log_tail(parts);
}

HWY_INLINE F excess_over_log(F x, F x_less_one) {
  const float_elementary::Split parts = float_elementary::split(x);
  const F f = select(equal(parts.exponent, 0), x_less_one, parts.fraction);
  return mul_add(parts.exponent, -float_elementary::log_two_high, x_less_one - f) -
         mul_add(f * f, float_elementary::log_curvature(f),
                 parts.exponent * float_elementary::log_two_low);
}

inline Wide excess_over_log(Wide x, Wide x_less_one) {
  return std::abs(x_less_one) < 0.5 ? -hn::GetLane(log1pmx(splat(static_cast<double>(x_less_one))))
                                    : x_less_one - std::log(x);
}

template <class N>
HWY_INLINE N number(double x) {
  if constexpr (std::is_same_v<N, Wide>) {
    return x;
  } else {
    return hn::Set(hn::DFromV<N>(), static_cast<hn::TFromV<N>>(x));
  }
}

/// A deviation, with a reciprocal that a loop can work out once.
template <class N>
struct Deviation {
  N sigma;
  N inverse;
};

template <class N>
HWY_INLINE Deviation<N> deviation(N sigma) {
  return {sigma, number<N>(1) / sigma};
}

/// A divergence and its partials. That in q_mu is the negative of that in p_mu.
template <class N>
struct GaussianTerms {
  N value;
  N by_p_mu;
  N by_log_p_sigma;
  N by_log_q_sigma;
  /// Twice the value is `pull`, plus 1 - alpha times u - 1 - log u, plus alpha times the same of v.
  N pull{};
  N u{};
  N v{};
};

/// `gap` is p_mu - q_mu.
template <class N>
HWY_INLINE GaussianTerms<N> kl_terms(N gap, const Deviation<N>& p, const Deviation<N>& q) {
  const N shift = gap * q.inverse;
  const N ratio = p.sigma * q.inverse;
  const N stretch = (p.sigma - q.sigma) * q.inverse * (ratio + number<N>(1));
  const N pull = shift * shift;
  return {number<N>(0.5) * (pull + excess_over_log(ratio * ratio, stretch)),
          shift * q.inverse,
          stretch,
          number<N>(0) - (stretch + pull),
          pull,
          ratio * ratio,
          number<N>(1)};
}

/// With g the normal that is proportional to p^a q^(1-a), u = (p_sigma / g_sigma)^2 and
/// v = (q_sigma / g_sigma)^2, 2 KL(p, g) = u - 1 - log u + ((1 - a) gap / q_sigma)^2 / v, and
/// likewise for q. The shares a / u and (1 - a) / v of g's precision add up to 1.
template <class N>
HWY_INLINE GaussianTerms<N> geometric_js_terms(N gap, const Deviation<N>& p, const Deviation<N>& q,
                                               double alpha) {
  const N one = number<N>(1);
  const N a = number<N>(alpha);
  const N b = number<N>(1 - alpha);
  const N p_ratio = p.sigma * q.inverse;
  const N q_ratio = q.sigma * p.inverse;
  const N p_stretch = b * ((p.sigma - q.sigma) * q.inverse * (p_ratio + one));
  const N q_stretch = a * ((q.sigma - p.sigma) * p.inverse * (q_ratio + one));
  const N from_q = b * (p_ratio * p_ratio);
  const N u = from_q + a;
  const N v = a * (q_ratio * q_ratio) + b;
  const N inverse_u = one / u;
  const N p_share = a * inverse_u;
  const N q_share = from_q * inverse_u;
  const N q_shift = b * gap * q.inverse;
  const N p_shift = a * gap * p.inverse;
  const N q_pull = q_share * q_shift * q_shift;
  const N p_pull = p_share * p_shift * p_shift;
  const N spread = b * excess_over_log(u, p_stretch) + a * excess_over_log(v, q_stretch);
  const N spread_slope = b * q_share * p_stretch - a * p_share * q_stretch;
  return {number<N>(0.5) * (spread + (q_pull + p_pull)),
          b * q_share * q_shift * q.inverse + a * p_share * p_shift * p.inverse,
          spread_slope + (p_share * q_pull - (one + q_share) * p_pull),
          (q_share * p_pull - (one + p_share) * q_pull) - spread_slope,
          q_pull + p_pull,
          u,
          v};
}

/// Once this is inlined, the terms that a caller ignores cost nothing.
template <class N>
HWY_INLINE GaussianTerms<N> gaussian_terms(N gap, const Deviation<N>& p, const Deviation<N>& q,
                                           double alpha) {
  return alpha == 0 ? kl_terms(gap, p, q) : geometric_js_terms(gap, p, q, alpha);
}

/// With deviations within a factor of this of 1, and a gap below it, no term overflows in lanes of
/// type N, and none that matters underflows.
template <class N>
inline constexpr double plain_scale = sizeof(hn::TFromV<N>) == sizeof(double) ? 1e30 : 1e7;

template <class N>
HWY_INLINE auto is_plain_deviation(N sigma) {
  return hn::And(sigma > number<N>(1 / plain_scale<N>), sigma < number<N>(plain_scale<N>));
}

template <class N>
HWY_INLINE auto is_plain(N gap, N p_sigma, N q_sigma) {
  return hn::And(hn::Abs(gap) < number<N>(plain_scale<N>),
                 hn::And(is_plain_deviation(p_sigma), is_plain_deviation(q_sigma)));
}

/// Floats cannot hold the cube of a weight that is much nearer to 0 than this.
inline bool is_plain_for_floats(double alpha) {
  return alpha == 0 || alpha == 1 || std::min(alpha, 1 - alpha) > 1e-6;
}

/// Marks with NaN the lanes that a vector could not do, so that they can be redone in wider
/// numbers.
class Leftovers {
 public:
  template <class M, class N>
  HWY_INLINE N unless(M plain, N result) {
    if (HWY_LIKELY(all(plain))) {
      return result;
    }
    any_ = true;
    return select(plain, result, not_a_number);
  }

  [[nodiscard]] bool empty() const { return !any_; }

  template <class Redo>
  HWY_INLINE void for_each(Index n, const double* results, const Redo& redo) const {
    for (Index i = 0; any_ && i < n; ++i) {
      if (std::isnan(results[i])) {
        redo(i);
      }
    }
  }

 private:
  bool any_ = false;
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

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#endif
