#include "distributions/model/model.hpp"

#include <algorithm>
#include <span>

#include "core/checks.hpp"
#include "distributions/model/quantile_table.hpp"

namespace relent::detail::inline model {
namespace {

std::optional<double> cdf_by_hook(const Distribution& distribution, const Point& point) {
  OnePoint one(point);
  double cdf = 0;
  return distribution.cumulative(one.points(), {&cdf, 1}) ? std::optional(cdf) : std::nullopt;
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
  using Kind = ParameterValue::Kind;
  if (a.kind() == b.kind() && a.kind() <= Kind::matrix) {
    return a.kind() == Kind::number   ? a.number() == b.number()
           : a.kind() == Kind::vector ? a.vector() == b.vector()
                                      : a.matrix() == b.matrix();
  }
  return parts_of(a).empty() ? a.spec() == b.spec()
                             : std::ranges::equal(parts_of(a), parts_of(b), are_identical,
                                                  Access::model, Access::model);
}

}  // namespace

Points IndependentFactor::coordinates(const Points& points) const {
  return {points.detail_columns().subspan(start, model->dimension()), points.size()};
}

Model::~Model() { delete table_.load(); }

const QuantileTable& Model::quantile_table() const {
  // A user's functions are seldom smooth to the last digits.
  return made_once(table_, [this] {
    return std::make_unique<QuantileTable>(*this, is_all_built_in(*this) ? 1e-13 : 1e-9);
  });
}

void Model::measure_scores(const Column& points, Index n, double* scores) const {
  quantile_table().measure(points, n, scores);
}

void Model::place_scores(Index n, const double* scores, Column& out) const {
  quantile_table().place(n, scores, out);
}

std::optional<Matrix> Model::covariance_matrix() const {
  std::vector<double> variances;
  for (Index c = 0; c < dimension(); ++c) {
    const std::optional<Moments> moments = moments_of(c);
    if (!moments || !is_product()) {
      return std::nullopt;
    }
    variances.push_back(moments->variance);
  }
  return symmetric_matrix(dimension(), [&](Index i, Index j) { return i == j ? variances[i] : 0; });
}

Model::Model(const Family& family, Arguments arguments) : family_(&family) {
  const auto is_number = [](const ParameterValue& value) {
    return value.kind() == ParameterValue::Kind::number;
  };
  if (arguments.size() <= numbers_.size() && std::ranges::all_of(arguments, is_number)) {
    std::ranges::transform(arguments, numbers_.begin(), &ParameterValue::number);
  } else {
    other_arguments_ = std::make_unique<const Arguments>(std::move(arguments));
  }
}

Arguments Model::arguments() const {
  const Index count = is_built_in() ? std::ssize(family_->parameters) : 0;
  return other_arguments_ ? *other_arguments_
                          : Arguments(numbers_.begin(), numbers_.begin() + count);
}

ParameterValue Model::argument(Index position) const {
  position += position < 0 ? std::ssize(family_->parameters) : 0;
  return other_arguments_ ? (*other_arguments_)[position] : numbers_[position];
}

std::string Model::spec() const {
  return is_built_in() ? format_spec(*family_, arguments()) : Distribution::spec();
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
  for (const ParameterValue& value : compound_arguments()) {
    for (const AnyDistribution& part : parts_of(value)) {
      if (const Lockstep found = Access::model(part).lockstep()) {
        return found;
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

bool is_all_built_in(const Model& model) {
  return model.is_built_in() &&
         std::ranges::all_of(model.compound_arguments(), [](const ParameterValue& value) {
           return std::ranges::all_of(parts_of(value), is_all_built_in, Access::model);
         });
}

double log_density_at(const Model& model, const Point& point) {
  OnePoint one(point);
  double value = 0;
  model.log_density(one.points(), {&value, 1});
  return value;
}

Matrix symmetric_matrix(Index size, const std::function<double(Index, Index)>& entry) {
  Matrix matrix(size, std::vector<double>(size));
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j <= i; ++j) {
      matrix[i][j] = matrix[j][i] = entry(i, j);
    }
  }
  return matrix;
}

SupportSet interval_union(std::vector<Interval> intervals, Space space) {
  std::ranges::sort(intervals, {}, &Interval::lower);
  const double step = space == Space::discrete ? 1 : 0;
  SupportSet set;
  for (const Interval& next : intervals) {
    if (!set.empty() && next.lower <= set.back().upper + step) {
      set.back().upper = std::max(set.back().upper, next.upper);
    } else {
      set.push_back(next);
    }
  }
  return set;
}

bool are_identical(const Model& a, const Model& b) {
  if (&a == &b || !a.is_built_in() || !b.is_of(a.family())) {
    return &a == &b;
  }
  return a.other_arguments_ && b.other_arguments_
             ? std::ranges::equal(*a.other_arguments_, *b.other_arguments_, are_equal)
             : !a.other_arguments_ && !b.other_arguments_ && a.numbers_ == b.numbers_;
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
