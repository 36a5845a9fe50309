#include "distributions/model/model.hpp"

#include <algorithm>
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

bool are_equal(const ParameterValue& a, const ParameterValue& b) {
  if (a.kind() != ParameterValue::Kind::distributions ||
      b.kind() != ParameterValue::Kind::distributions) {
    return a.spec() == b.spec();
  }
  return std::ranges::equal(a.distributions(), b.distributions(), are_identical, Access::model,
                            Access::model);
}

}  // namespace

Points IndependentFactor::coordinates(const Points& points) const {
  return {points.detail_columns().subspan(start, model->dimension()), points.size()};
}

std::string Model::spec() const {
  return is_built_in() ? format_spec(*family_, arguments_) : Distribution::spec();
}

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

std::optional<TailExpansion> Model::tail_expansion(double /*at*/, Tail /*direction*/) const {
  return std::nullopt;
}

Lockstep Model::lockstep() const {
  for (const ParameterValue& argument : arguments_) {
    if (argument.kind() == ParameterValue::Kind::distributions) {
      for (const AnyDistribution& part : argument.distributions()) {
        if (const Lockstep found = Access::model(part).lockstep()) {
          return found;
        }
      }
    }
  }
  return nullptr;
}

const Model& Access::model(const AnyDistribution& distribution) { return *distribution.model_; }

const Model& require_built_in(const Distribution& distribution, std::string_view feature) {
  const Model* model = Access::built_in_model(distribution).get();
  if (model == nullptr || !model->is_built_in()) {
    refuse(distribution.spec() + " is not of a built-in family, so it has no " +
           std::string(feature));
  }
  return *model;
}

bool are_identical(const Model& a, const Model& b) {
  return &a == &b || (a.is_built_in() && b.is_of(a.family()) &&
                      std::ranges::equal(a.arguments(), b.arguments(), are_equal));
}

std::vector<const Model*> flattened_components(const Model& model) {
  if (const auto factors = model.independent_factors(); factors.size() == 1) {
    return flattened_components(*factors.front().model);
  }
  std::vector<const Model*> all;
  for (const Component& component : model.mixture_components()) {
    const std::vector<const Model*> inner = flattened_components(*component.model);
    all.insert(all.end(), inner.begin(), inner.end());
  }
  return all.empty() ? std::vector{&model} : all;
}

const Distribution& as_distribution(const Model& model) { return model; }

}  // namespace relent::detail::inline model
