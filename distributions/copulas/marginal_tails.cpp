#include "distributions/copulas/marginal_tails.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "math/arrays.hpp"
#include "math/constants.hpp"
#include "math/half_line.hpp"

namespace relent::detail::inline copulas {
namespace {

/// A change of variable that maps the tail beyond a point to s in [0, inf). The distance from the
/// edge shrinks as e^-s or, if the median is nearer, the distance from that grows as e^s. Power and
/// exponential tails then both fall off at least exponentially in s.
class TailSubstitution {
 public:
  TailSubstitution(const Model& model, const Point& start, Tail tail) : model_(&model) {
    const Interval support = model.support();
    const double edge = tail == Tail::lower ? support.lower : support.upper;
    const double median = model.tail_quantile(0.5, Tail::lower).x();
    const bool to_edge =
        std::isfinite(edge) && std::abs(start.x() - edge) <= std::abs(start.x() - median);
    direction_ = to_edge ? -1 : 1;
    const double anchor = to_edge ? edge : median;
    const double offset = (start.origin - anchor) + start.offset;
    const bool same_offset = start.origin == anchor || std::isinf(start.offset);
    start_ = {anchor, offset, same_offset ? start.log_offset : std::log(std::abs(offset))};
  }

  /// Replaces each s by the log of the density of s.
  void log_density(std::span<double> s) {
    const Index n = std::ssize(s);
    Points points = buffer_.first(n);
    Column& column = points.detail_columns()[0];
    Batch stretch;
    std::transform(s.begin(), s.end(), stretch + 0, [&](double each) { return direction_ * each; });
    exp_each(n, stretch, stretch);
    for (Index i = 0; i < n; ++i) {
      const double log_offset = start_.log_offset + direction_ * s[i];
      const double offset = std::isnormal(start_.offset)
                                ? start_.offset * stretch[i]
                                : std::copysign(std::exp(log_offset), start_.offset);
      set_point(column, i, {start_.origin, offset, log_offset});
    }
    model_->log_density(points, s);
    for (Index i = 0; i < n; ++i) {
      s[i] += column.log_offset[i];
    }
  }

 private:
  const Model* model_;
  Point start_;
  double direction_;
  PointBuffer buffer_{1, HalfLineRule::size};
};

/// The least tail that a model's cdf gives accurately. A user's class has no upper tail but 1 -
/// cdf.
double least_tail(const Model& model, Tail tail) {
  return model.is_built_in() || tail == Tail::lower ? MarginalTails::far : 1e-5;
}

/// The log of a tail too small for the cdf to give, by integrating the density in log space.
double log_far_tail(const Model& model, const Point& point, Tail tail) {
  // Components fall at their own rates and end at their own edges, which one rule cannot follow.
  if (const std::span<const Component> components = model.mixture_components();
      !components.empty()) {
    double log_sum = -infinity;
    for (const Component& component : components) {
      const double own = component.model->tail_probability(point, tail);
      const double term = component.log_weight + (own < least_tail(*component.model, tail)
                                                      ? log_far_tail(*component.model, point, tail)
                                                      : std::log(own));
      const auto [lesser, greater] = std::minmax({log_sum, term});
      log_sum = lesser > -infinity ? greater + std::log1p(std::exp(lesser - greater)) : greater;
    }
    return log_sum;
  }
  const Interval support = model.support();
  if (point.x() < support.lower || point.x() > support.upper) {
    return -infinity;
  }
  TailSubstitution path(model, point, tail);
  // The scale of the integral is the first of these steps over which the density falls by e.
  const auto step = [](Index i) { return std::ldexp(1.0, static_cast<int>(i) - 54); };
  std::array<double, 80> probes{};
  for (Index i = 1; i < std::ssize(probes); ++i) {
    probes[i] = step(i);
  }
  path.log_density(probes);
  const double top = probes[0];
  if (!std::isfinite(top)) {
    return -infinity;
  }
  const double scale = step(
      std::find_if(probes.begin(), probes.end(), [=](double value) { return value < top - 1; }) -
      probes.begin());

  const HalfLineRule& rule = half_line_rule();
  auto values = rule.nodes;
  for (double& s : values) {
    s *= scale;
  }
  path.log_density(values);
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum += values[i] > -infinity ? rule.weights[i] * std::exp(values[i] - top) : 0;
  }
  // The sum is near 1, unless the log density is so large that its rounding errors swamp the fall.
  return std::min(top + std::log(scale * std::clamp(sum, 1e-20, 1e20)), -log_two);
}

}  // namespace

void marginal_tails(const Model& marginal, const Points& points, MarginalTails& out) {
  const Index n = points.size();
  marginal.cumulative(points, out.lower.first(n));
  std::fill_n(out.log_far + 0, n, 0.0);
  // 1 - cdf loses at most 6 bits above this, and only the few points below it leave the vector
  // path.
  constexpr double least_by_subtraction = 1.0 / 64;
  const double least_upper = least_tail(marginal, Tail::upper);
  for (Index i = 0; i < n; ++i) {
    out.upper[i] = 1 - out.lower[i];
    if (out.lower[i] >= MarginalTails::far && out.upper[i] >= least_by_subtraction) [[likely]] {
      continue;
    }
    const Point point = point_at(points.detail_columns()[0], i);
    if (out.lower[i] < MarginalTails::far) {
      out.log_far[i] = log_far_tail(marginal, point, Tail::lower);
      continue;
    }
    out.upper[i] = marginal.tail_probability(point, Tail::upper);
    if (out.upper[i] < least_upper) {
      out.log_far[i] = log_far_tail(marginal, point, Tail::upper);
      out.upper[i] = std::exp(out.log_far[i]);
    }
  }
}

}  // namespace relent::detail::inline copulas
