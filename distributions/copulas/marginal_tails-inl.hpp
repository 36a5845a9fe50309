// What the copulas' kernels share.
#if defined(RELENT_COPULAS_MARGINAL_TAILS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_COPULAS_MARGINAL_TAILS_INL
#undef RELENT_COPULAS_MARGINAL_TAILS_INL
#else
#define RELENT_COPULAS_MARGINAL_TAILS_INL
#endif

#include "distributions/copulas/marginal_tails.hpp"
#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline copulas {

// A copula's kernel has dozens of these, and inlining them all would lengthen the build.
inline HWY_NOINLINE V log(V x) { return math::log(x); }
inline HWY_NOINLINE V log1p(V x) { return math::log1p(x); }
inline HWY_NOINLINE V exp(V x) { return math::exp(x); }
inline HWY_NOINLINE V expm1(V x) { return math::expm1(x); }
inline HWY_NOINLINE V softplus(V x) { return math::softplus(x); }

/// One SIMD vector's worth of a MarginalTails.
struct VectorTails {
  V lower;    ///< u = F(x)
  V upper;    ///< 1 - u
  V log_far;  ///< log(min(u, 1 - u)), valid only where that minimum is below MarginalTails::far.

  [[nodiscard]] HWY_INLINE VectorTails mirrored() const { return {upper, lower, log_far}; }

  /// -log(lower), to its relative accuracy at both ends.
  [[nodiscard]] HWY_INLINE V minus_log() const {
    const Mask far = lower < MarginalTails::far;
    elementary::Split parts = elementary::split(select(far, 1, lower));
    parts.fraction = select(equal(parts.exponent, 0), -upper, parts.fraction);
    return -select(far, log_far, elementary::log_of(parts));
  }

  /// log(-log(lower)), given the result of `minus_log`.
  [[nodiscard]] HWY_INLINE V log_minus_log(V minus_log_u) const {
    return select(upper < MarginalTails::far, log_far, log(minus_log_u));
  }
};

/// The lane-wise maximum and minimum of two vectors.
struct Ordered {
  V larger;
  V smaller;
};

HWY_INLINE Ordered ordered(V a, V b) { return {hn::Max(a, b), hn::Min(a, b)}; }

/// Keeps a draw from rounding onto 0 or 1, where a quantile may be infinite.
HWY_INLINE V inside_unit_interval(V p) {
  return hn::Min(hn::Max(p, splat(smallest_normal)), splat(1 - epsilon / 2));
}

/// Writes `function(VectorTails, VectorTails)` of each point.
template <class Function>
HWY_INLINE void transform_tails(Index n, const MarginalTails& u, const MarginalTails& v,
                                double* out, const Function& function) {
  const auto kernel = [=](V u_lower, V u_upper, V u_far, V v_lower, V v_upper, V v_far,
                          Out result) HWY_ATTR {
    result = function(VectorTails{u_lower, u_upper, u_far}, VectorTails{v_lower, v_upper, v_far});
  };
  transform(n, kernel, u.lower + 0, u.upper + 0, u.log_far + 0, v.lower + 0, v.upper + 0,
            v.log_far + 0, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline copulas
HWY_AFTER_NAMESPACE();

#endif
