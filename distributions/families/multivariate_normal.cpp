// The multivariate normal distribution. The log density is as accurate as the covariance's
// condition allows. The cdf is exact for a diagonal covariance, and otherwise quasi-Monte Carlo.
#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "distributions/families/families.hpp"
#include "distributions/fit/fit.hpp"
#include "distributions/kernels/correlated_normals.hpp"
#include "distributions/kernels/normal_orthant.hpp"
#include "distributions/model/cube_map.hpp"
#include "distributions/model/parametric_model.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"
#include "relent/continuous.hpp"
#include "relent/multivariate.hpp"

namespace relent {
namespace detail::inline families {
namespace {

using Kind = ParameterValue::Kind;

constexpr std::string_view multivariate_normal_name = "multivariate_normal";

Index checked_dimension(const std::vector<double>& mean) {
  require_count(multivariate_normal_name, "the length of mean", std::ssize(mean), 1,
                limits::dimension);
  for (std::size_t i = 0; i < mean.size(); ++i) {
    require_finite(multivariate_normal_name, "mean[" + std::to_string(i) + "]", mean[i]);
  }
  return std::ssize(mean);
}

/// Measured from the first value, so that equal values have exactly that mean.
double mean_of(const std::vector<double>& values) {
  CompensatedSum half_shift;
  for (const double value : values) {
    half_shift.add((0.5 * value - 0.5 * values[0]) / static_cast<double>(values.size()));
  }
  return (values[0] + half_shift.value()) + half_shift.value();
}

/// The mean square of the data about `mean`, as a value of the given kind.
ParameterValue scatter(const Observations& data, const std::vector<double>& mean, Kind kind) {
  const Index size = data.dimension;
  Matrix deviations(size);
  for (Index i = 0; i < size; ++i) {
    deviations[i] = data.column(i);
    for (double& value : deviations[i]) {
      value = (value - mean[i]) / std::sqrt(static_cast<double>(data.size()));
    }
  }
  const auto entry = [&](Index i, Index j) {
    CompensatedSum sum;
    for (Index k = 0; k < data.size(); ++k) {
      sum.add(deviations[i][k] * deviations[j][k]);
    }
    return sum.value();
  };
  if (kind == Kind::matrix) {
    Matrix rows(size, std::vector<double>(size));
    for (Index i = 0; i < size; ++i) {
      for (Index j = 0; j <= i; ++j) {
        rows[i][j] = rows[j][i] = entry(i, j);
      }
    }
    return rows;
  }
  std::vector<double> variances(size);
  for (Index i = 0; i < size; ++i) {
    variances[i] = entry(i, i);
  }
  return kind == Kind::vector ? ParameterValue(variances) : ParameterValue(mean_of(variances));
}

class MultivariateNormalModel final : public ParametricModel, public Composed {
 public:
  MultivariateNormalModel(std::vector<double> centre, const ParameterValue& cov)
      : ParametricModel(multivariate_normal_family(), {std::move(centre), cov}),
        covariance_(cov, checked_dimension(mean())),
        normals_(mean(), covariance_),
        first_marginal_(Normal(mean()[0], covariance_.factor(0, 0))) {}

  [[nodiscard]] Index dimension() const override { return covariance_.size(); }
  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return Space::continuous; }

  [[nodiscard]] SharedModel marginal_of(Index coordinate) const override {
    const double deviation = std::sqrt(covariance_(coordinate, coordinate));
    return Access::built_in_model(Normal(mean()[coordinate], deviation));
  }
  [[nodiscard]] bool is_product() const override { return covariance_.is_diagonal(); }

  void draw(RandomStream& stream, Points& out) const override { normals_.draw(stream, out); }

  [[nodiscard]] AnyDistribution ingredient(Index /*coordinate*/) const override {
    return Normal(0, 1);
  }
  void compose(Points& points) const override { normals_.correlate(points); }

  void log_density(const Points& points, std::span<double> out) const override {
    normals_.log_density(points, out.data());
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    if (covariance_.is_diagonal()) {
      independent_cdf(points, out);
    } else {
      correlated_cdf(points, out);
    }
    return true;
  }

  [[nodiscard]] std::optional<Interval> support_of(Index /*coordinate*/) const override {
    return Interval{-infinity, infinity};
  }

  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const override {
    return Moments{mean()[coordinate], covariance_(coordinate, coordinate), 0, 0};
  }

  [[nodiscard]] std::optional<double> known_entropy() const override {
    return 0.5 * static_cast<double>(dimension()) - normals_.peak();
  }

  [[nodiscard]] std::optional<double> kl_to(const Model& q) const override {
    const auto* other = dynamic_cast<const MultivariateNormalModel*>(&q);
    if (other == nullptr) {
      return dimension() == 1 ? normal().kl_to(q) : std::nullopt;
    }
    return covariance_.kl_to(other->covariance_, half_shift(*other));
  }

  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const override {
    const auto* other = dynamic_cast<const MultivariateNormalModel*>(&q);
    if (other == nullptr) {
      return dimension() == 1 ? normal().log_affinity(q, alpha) : std::nullopt;
    }
    return covariance_.log_affinity(other->covariance_, half_shift(*other), alpha);
  }

  [[nodiscard]] std::optional<double> total_variation(const Model& q) const override {
    const auto* other = dynamic_cast<const MultivariateNormalModel*>(&q);
    if (other == nullptr) {
      return dimension() == 1 ? normal().total_variation(q) : std::nullopt;
    }
    return covariance_.total_variation(other->covariance_, half_shift(*other));
  }

  [[nodiscard]] AnyDistribution fitted(const Observations& data,
                                       const FixedParameters& held) const override {
    std::vector<double> centre = mean();
    if (!held.holds("mean")) {
      for (Index i = 0; i < dimension(); ++i) {
        centre[i] = mean_of(data.column(i));
      }
    }
    const ParameterValue& cov = arguments()[1];
    if (held.holds("cov")) {
      return MultivariateNormal(centre, cov);
    }
    const Index fewest =
        (cov.kind() == Kind::matrix ? dimension() : 1) + (held.holds("mean") ? 0 : 1);
    require_count(multivariate_normal_name, "the number of points to fit cov", data.size(), fewest,
                  limits::samples);
    try {
      return MultivariateNormal(centre, scatter(data, centre, cov.kind()));
    } catch (const std::invalid_argument& error) {
      refuse(std::string("fit: the data have no spread in some direction, or too much for a "
                         "double, so no covariance fits them (") +
             error.what() + ")");
    }
  }

  // In one dimension it is a normal, and has every hook of one.

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    return dimension() == 1 && normal().quantile(probabilities, out);
  }
  bool log_density_slope(const Points& points, std::span<double> out) const override {
    return dimension() == 1 && normal().log_density_slope(points, out);
  }
  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    return normal().tail_probability(point, tail);
  }
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    return normal().tail_quantile(probability, tail);
  }
  [[nodiscard]] std::optional<Decay> decay(double at, Tail direction) const override {
    return normal().decay(at, direction);
  }

 private:
  [[nodiscard]] const std::vector<double>& mean() const { return arguments()[0].vector(); }
  [[nodiscard]] const Model& normal() const { return Access::model(first_marginal_); }

  /// Halved, because the whole difference of the means may overflow.
  [[nodiscard]] std::vector<double> half_shift(const MultivariateNormalModel& q) const {
    std::vector<double> shift(dimension());
    std::transform(mean().begin(), mean().end(), q.mean().begin(), shift.begin(),
                   [](double a, double b) { return 0.5 * a - 0.5 * b; });
    return shift;
  }

  void independent_cdf(const Points& points, std::span<double> out) const {
    std::fill(out.begin(), out.end(), 1.0);
    Batch z;
    for (Index i = 0; i < dimension(); ++i) {
      normals_.frame(i).measure(points.detail_columns()[i], points.size(), z);
      normal_cdf_each(points.size(), z, z);
      std::transform(out.begin(), out.end(), z + 0, out.begin(), std::multiplies());
    }
  }

  void correlated_cdf(const Points& points, std::span<double> out) const {
    const auto deviation = [this](Index i) { return std::sqrt(covariance_(i, i)); };
    const SquareMatrix correlation = SquareMatrix::of(dimension(), [&](Index i, Index j) {
      return covariance_(i, j) / deviation(i) / deviation(j);
    });
    std::vector<double> upper(dimension());
    for (Index k = 0; k < points.size(); ++k) {
      for (Index i = 0; i < dimension(); ++i) {
        upper[i] = LocScale(multivariate_normal_name, mean()[i], deviation(i))
                       .measure(point_at(points.detail_columns()[i], k))
                       .z;
      }
      out[k] = normal_orthant_probability(correlation, upper);
    }
  }

  Covariance covariance_;
  CorrelatedNormals normals_;
  AnyDistribution first_marginal_;
};

AnyDistribution make_multivariate_normal(const Arguments& arguments) {
  return MultivariateNormal(arguments[0].vector(), arguments[1]);
}

}  // namespace

const Family& multivariate_normal_family() {
  static const Family family{.name = multivariate_normal_name,
                             .parameters = {{"mean", {}, {Kind::vector}},
                                            {"cov", 1, {Kind::number, Kind::vector, Kind::matrix}}},
                             .make = make_multivariate_normal};
  return family;
}

}  // namespace detail::inline families

MultivariateNormal::MultivariateNormal(std::vector<double> mean, const ParameterValue& cov)
    : ShapedHandle(std::make_shared<const detail::MultivariateNormalModel>(std::move(mean), cov)) {}

}  // namespace relent
