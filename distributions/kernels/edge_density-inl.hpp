// Applies a log density that is written in z, the standard distance from an edge, and in log z.
#if defined(RELENT_DISTRIBUTIONS_EDGE_DENSITY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_DISTRIBUTIONS_EDGE_DENSITY_INL
#undef RELENT_DISTRIBUTIONS_EDGE_DENSITY_INL
#else
#define RELENT_DISTRIBUTIONS_EDGE_DENSITY_INL
#endif

#include <cmath>

#include "distributions/kernels/density-inl.hpp"
#include "distributions/kernels/precise_centre.hpp"
#include "math/batch.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {

/// Writes `formula(z, log_z)` inside the support, and -inf outside. If `centre` is not null, it
/// recomputes log z more accurately near z = 1.
template <class Formula>
HWY_INLINE void density_from_edge(const LocScale& edge, const PreciseCentre* centre,
                                  const Column& points, Index n, const Formula& formula,
                                  double* out) {
  const double origin = edge.origin();
  const double inverse = 1 / edge.scale();
  // Points drawn from the same edge carry their logarithms, and need no standardising pass.
  const auto with_shared_logs = [=, sign = std::copysign(0.0, inverse),
                                 log_scale = edge.log_scale()](V anchor, V offset, V log_offset,
                                                               Out result) HWY_ATTR {
    const V log_density = formula(offset * inverse, log_offset - log_scale);
    result = select(hn::IsNaN(log_density), -infinity, log_density);
    return hn::Or(unless_same(anchor, origin),
                  unless_positive_normal(hn::Xor(offset, splat(sign))));
  };
  const bool may_share = centre == nullptr && points.form == Column::Form::anchored_with_log &&
                         std::isnormal(inverse) && n > 0 && points.origin[0] == origin;
  if (!(may_share && try_transform(n, with_shared_logs, points.origin, points.offset,
                                   points.log_offset, into(out)))) {
    Batch logs;
    edge.measure(points, n, out, logs);
    if (centre != nullptr) {
      centre->refine_logs(points, n, out, logs);
    }
    const auto kernel = [=](V z, V log_z, Out result)
                            HWY_ATTR { result = inside(z, formula(z, log_z)); };
    transform(n, kernel, out, logs, into(out));
  }
}

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#endif
