#include "distributions/model/model.hpp"

#include <span>

#include "core/checks.hpp"

namespace relent::detail::inline model {
namespace {

std::optional<double> cdf_by_hook(const Distribution& distribution, const Point& point) {
  PointBuffer buffer(1, 1);
  Points points = buffer.first(1);
  set_point(points.detail_columns()[0], 0, point);
  double cdf = 0;
  return distribution.cumulative(points, {&cdf, 1}) ? std::optional(cdf) : std::nullopt;
}

std::optional<Point> quantile_by_hook(const Distribution& distribution, double probability) {
  PointBuffer buffer(1, 1);
  Points points = buffer.first(1);
  if (!distribution.quantile({&probability, 1}, points)) {
    return std::nullopt;
  }
  return point_at(points.detail_columns()[0], 0);
}

}  // namespace

SharedModel Model::marginal_of(Index /*coordinate*/) const { return nullptr; }

bool Model::is_product() const { return dimension() == 1; }

std::optional<SupportSet> Model::support_set(Index coordinate) const {
  const std::optional<Interval> interval = support_of(coordinate);
  return interval ? std::optional(SupportSet{*interval}) : std::nullopt;
}

bool Model::has_tail_probability() const {
  return dimension() == 1 && cdf_by_hook(*this, exactly(0));
}

bool Model::has_tail_quantile() const { return dimension() == 1 && quantile_by_hook(*this, 0.5); }

double Model::tail_probability(const Point& point, Tail tail) const {
  const std::optional<double> cdf = cdf_by_hook(*this, point);
  if (!cdf) {
    refuse(spec() + " has no cdf");
  }
  return tail == Tail::lower ? *cdf : 1 - *cdf;
}

Point Model::tail_quantile(double probability, Tail tail) const {
  const std::optional<Point> point =
      quantile_by_hook(*this, tail == Tail::lower ? probability : 1 - probability);
  if (!point) {
    refuse(spec() + " has no quantile");
  }
  return *point;
}

std::optional<Decay> Model::decay(double /*at*/, Tail /*direction*/) const { return std::nullopt; }

std::vector<double> Model::kinks() const { return {}; }

std::optional<double> Model::kl_to(const Model& /*q*/) const { return std::nullopt; }

std::optional<double> Model::log_affinity(const Model& /*q*/, double /*alpha*/) const {
  return std::nullopt;
}

std::optional<double> Model::total_variation(const Model& /*q*/) const { return std::nullopt; }

const Model& Access::model(const AnyDistribution& distribution) { return *distribution.model_; }

const Distribution& as_distribution(const Model& model) { return model; }

}  // namespace relent::detail::inline model
