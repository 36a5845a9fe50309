// The entropy of a univariate mixture. The integral runs over the log of the distance from each
// centre, edge and kink, which tames poles and heavy tails. It is cut at every component's
// quantiles, so no narrow peak is missed.
#include <algorithm>
#include <array>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>

#include "core/compensated_sum.hpp"
#include "distributions/composite/mixture_numerics.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline composite {
namespace {

/// The mass left out of each tail. One less this is still below 1, as a user's quantile needs.
constexpr double left_out = 2e-16;

/// -p log p, times e^log_measure.
double entropy_term(double log_density, double log_measure) {
  return std::isfinite(log_density) ? -log_density * std::exp(log_density + log_measure) : 0;
}

std::optional<double> by_summation(const Model& mixture,
                                   const std::vector<const Model*>& components) {
  constexpr double most_terms = 1e8;
  std::vector<Interval> ranges;
  for (const Model* component : components) {
    const double from = component->tail_quantile(left_out, Tail::lower).x();
    const double to = component->tail_quantile(left_out, Tail::upper).x();
    for (const Interval& interval : component->support_set(0).value_or(SupportSet{{from, to}})) {
      if (interval.lower <= to && interval.upper >= from) {
        ranges.push_back({std::max(from, interval.lower), std::min(to, interval.upper)});
      }
    }
  }
  ranges = interval_union(ranges, Space::discrete);
  double terms = 0;
  for (const Interval& range : ranges) {
    terms += range.upper - range.lower + 1;
  }
  if (!(terms <= most_terms)) {
    return std::nullopt;
  }
  CompensatedSum sum;
  PointBuffer buffer(1);
  Batch log_mass;
  for (const Interval& range : ranges) {
    const Index count = static_cast<Index>(range.upper - range.lower) + 1;
    for_each_piece(count, buffer.capacity(), [&](Index start, Index n) {
      Points points = buffer.first(n);
      for (Index i = 0; i < n; ++i) {
        points.values()[i] = range.lower + static_cast<double>(start + i);
      }
      mixture.log_density(points, log_mass.first(n));
      for (Index i = 0; i < n; ++i) {
        sum.add(entropy_term(log_mass[i], 0));
      }
    });
  }
  return sum.value();
}

/// Integrates -p log p over the points anchor + side * e^t.
class LogDistanceIntegral {
 public:
  LogDistanceIntegral(const Model& model, double anchor, double side)
      : model_(&model), anchor_(anchor), side_(side) {}

  /// Up to t = `end`, or to the last quantile if that is infinite.
  double integral(const std::vector<Point>& quantiles, double end) {
    std::vector<double> cuts;
    for (const Point& point : quantiles) {
      const double distance = (point.origin - anchor_) + point.offset;
      const bool by_log = point.origin == anchor_ || std::isinf(point.offset);
      const double t = by_log ? point.log_offset : std::log(std::abs(distance));
      if (std::copysign(1.0, by_log ? point.offset : distance) == side_ && std::isfinite(t) &&
          t < end) {
        cuts.push_back(t);
      }
    }
    if (std::isfinite(end)) {
      cuts.push_back(end);
    }
    std::sort(cuts.begin(), cuts.end());
    // A bounded density has all its mass within this of a piece's far end.
    constexpr double reach = 40;
    double sum = 0;
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      const double near = cuts[i] - reach;
      const double from = i == 0 ? near : cuts[i - 1];
      sum += from < near ? piece(from, near) + piece(near, cuts[i]) : piece(from, cuts[i]);
    }
    return sum;
  }

 private:
  static constexpr Index nodes = 20;

  double piece(double from, double to) { return refined(from, to, rule(from, to), 0); }

  double refined(double from, double to, double whole, int depth) {
    constexpr int deepest = 12;
    const double middle = (from + to) / 2;
    const double left = rule(from, middle);
    const double right = rule(middle, to);
    if (depth == deepest || !(std::abs(left + right - whole) > 1e-15 + 1e-12 * std::abs(whole))) {
      return left + right;
    }
    return refined(from, middle, left, depth + 1) + refined(middle, to, right, depth + 1);
  }

  double rule(double from, double to) {
    using Gauss = boost::math::quadrature::gauss<double, nodes>;
    const double half = (to - from) / 2;
    Points points = buffer_.first(nodes);
    Column& column = points.detail_columns()[0];
    for (Index i = 0; i < nodes; ++i) {
      const double t = from + half * (1 + (i % 2 == 0 ? 1 : -1) * Gauss::abscissa()[i / 2]);
      set_point(column, i, {anchor_, side_ * std::exp(t), t});
    }
    std::array<double, nodes> log_density{};
    model_->log_density(points, log_density);
    double sum = 0;
    for (Index i = 0; i < nodes; ++i) {
      sum += Gauss::weights()[i / 2] * entropy_term(log_density[i], column.log_offset[i]);
    }
    return half * sum;
  }

  const Model* model_;
  double anchor_;
  double side_;
  PointBuffer buffer_{1, nodes};
};

double by_integration(const Model& mixture, const std::vector<const Model*>& components) {
  std::vector<double> anchors = mixture.kinks();
  std::vector<Point> quantiles;
  for (const Model* component : components) {
    anchors.insert(anchors.end(), {component->support().lower, component->support().upper,
                                   component->tail_quantile(0.5, Tail::lower).origin});
    for (const double probability : {left_out, 1e-8, 1e-3, 0.2}) {
      quantiles.push_back(component->tail_quantile(probability, Tail::lower));
      quantiles.push_back(component->tail_quantile(probability, Tail::upper));
    }
  }
  std::erase_if(anchors, [](double anchor) { return !std::isfinite(anchor); });
  anchors.insert(anchors.end(), {-infinity, infinity});
  std::sort(anchors.begin(), anchors.end());
  anchors.erase(std::unique(anchors.begin(), anchors.end()), anchors.end());
  double sum = 0;
  for (std::size_t i = 1; i + 1 < anchors.size(); ++i) {
    sum += LogDistanceIntegral(mixture, anchors[i], -1)
               .integral(quantiles, std::log(anchors[i] / 2 - anchors[i - 1] / 2));
    sum += LogDistanceIntegral(mixture, anchors[i], 1)
               .integral(quantiles, std::log(anchors[i + 1] / 2 - anchors[i] / 2));
  }
  return sum;
}

}  // namespace

std::optional<double> mixture_entropy(const Model& mixture) {
  const std::vector<const Model*> components = flattened_components(mixture);
  if (!std::ranges::all_of(components, &Model::has_tail_quantile)) {
    return std::nullopt;
  }
  return mixture.space() == Space::discrete ? by_summation(mixture, components)
                                            : by_integration(mixture, components);
}

}  // namespace relent::detail::inline composite
