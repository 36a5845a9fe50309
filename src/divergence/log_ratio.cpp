#include "divergence/log_ratio.hpp"

#include <cmath>
#include <string>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/composite/composite.hpp"
#include "math/batch.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline divergence {

// Returns whether the differences have a finite sum, in which case every input is finite.
bool subtract_kernel(Index n, const double* own, const double* other, double* out) {
  const auto step = [](V total, V a, V b, Out difference) HWY_ATTR {
    difference = a - b;
    return total + (a - b);
  };
  return std::isfinite(accumulate(n, step, own, other, into(out)));
}

void balance_kernel(Index n, const double* log_ratio, double sign, double* p_over_q,
                    double* log_mass) {
  const auto kernel = [=](V r, Out signed_ratio, Out mass) HWY_ATTR {
    signed_ratio = sign * r;
    mass = -softplus(-hn::Abs(r));
  };
  transform(n, kernel, log_ratio, into(p_over_q), into(log_mass));
}

void compare_kernel(Index n, const double* log_p, const double* log_q, const double* log_weight,
                    double* log_ratio, double* log_mass) {
  const auto kernel = [](V p, V q, V weight, Out ratio, Out mass) HWY_ATTR {
    const V larger = select(p > q, p, q);
    const Mask empty = hn::Or(equal(larger, -infinity), equal(weight, -infinity));
    ratio = select(empty, 0, p - q);
    mass = select(empty, -infinity, larger + weight);
  };
  transform(n, kernel, log_p, log_q, log_weight, into(log_ratio), into(log_mass));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline divergence
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline divergence {
namespace {

HWY_EXPORT(subtract_kernel);
HWY_EXPORT(balance_kernel);
HWY_EXPORT(compare_kernel);

[[noreturn]] void refuse_density(Source evaluated, Source source, double log_density,
                                 const Points& points, Index i) {
  refuse_log_density(
      evaluated, log_density, points, i,
      ", which " + name_of(source) + " drew" +
          (std::isnan(log_density) ? "" : "; the draw may have rounded onto an edge"));
}

}  // namespace

void refuse_log_density(Source side, double log_density, const Points& points, Index i,
                        const std::string& remark) {
  constexpr Index most_shown = 5;
  std::string x;
  for (Index c = 0; c < std::min(points.dimension(), most_shown); ++c) {
    x += (c > 0 ? ", " : "") + format_number(points.values(c)[i]);
  }
  if (points.dimension() > 1) {
    x = "[" + x + (points.dimension() > most_shown ? ", ...]" : "]");
  }
  refuse("the log density of " + name_of(side) + " is " + format_number(log_density) + " at " + x +
         remark);
}

namespace {

/// Writes `own`, the source's log density, less the other side's.
void subtract_other_side(const Pair& pair, Source source, const Points& points, const double* own,
                         double* out) {
  const Index n = points.size();
  Batch other;
  pair[opposite(source)].log_density(points, other.first(n));
  if (HWY_DYNAMIC_DISPATCH(subtract_kernel)(n, own, other, out)) {
    return;
  }
  for (Index i = 0; i < n; ++i) {
    if (!std::isfinite(own[i])) {
      refuse_density(source, source, own[i], points, i);
    }
    if (!(other[i] < infinity)) {
      refuse_density(opposite(source), source, other[i], points, i);
    }
  }
}

}  // namespace

void log_ratio_of_draws(const Pair& pair, Source source, const Points& points, double* out) {
  Batch own;
  pair[source].log_density(points, own.first(points.size()));
  subtract_other_side(pair, source, points, own, out);
}

void draw_log_ratios(const Pair& pair, Source source, RandomStream& stream, Points& points,
                     double* out, Batch& own) {
  if (const auto components = pair[source].mixture_components(); components.size() > 1) {
    draw_by_component(components, stream, points);
    pair[source].log_density(points, own.first(points.size()));
  } else if (are_identical(pair.p, pair.q)) {
    // Both densities then take one route, so that they cancel to the last bit.
    pair[source].Model::draw_with_log_density(stream, points, own);
  } else {
    pair[source].draw_with_log_density(stream, points, own);
  }
  subtract_other_side(pair, source, points, own, out);
}

void balance_heuristic(Source source, Index n, const double* log_ratio, double* p_over_q,
                       double* log_mass) {
  const double sign = source == Source::p ? 1 : -1;
  HWY_DYNAMIC_DISPATCH(balance_kernel)(n, log_ratio, sign, p_over_q, log_mass);
}

void compare_densities(Index n, const double* log_p, const double* log_q, const double* log_weight,
                       double* log_ratio, double* log_mass) {
  HWY_DYNAMIC_DISPATCH(compare_kernel)(n, log_p, log_q, log_weight, log_ratio, log_mass);
}

}  // namespace relent::detail::inline divergence
#endif
