// The multivariate normal distribution:
//   p(x) = exp(-(x - mean)' cov^-1 (x - mean) / 2) / sqrt(det(2 π cov)).
// The log density is as accurate as the covariance's condition allows. The cdf is exact for a
// diagonal covariance, and otherwise quasi-Monte Carlo.
#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>

#include "core/checks.hpp"
#include "distributions/families/families.hpp"
#include "distributions/kernels/correlated_normals.hpp"
#include "distributions/kernels/normal_orthant.hpp"
#include "distributions/model/model.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"
#include "relent/continuous.hpp"
#include "relent/multivariate.hpp"

namespace relent {
namespace detail::inline families {
namespace {

using Kind = ParameterValue::Kind;

class MultivariateNormalModel final : public Model {
 public:
  MultivariateNormalModel(std::vector<double> centre, const ParameterValue& cov)
      : Model(multivariate_normal_family(), {std::move(centre), cov}),
        covariance_(cov, checked_centre(family(), mean())),
        normals_(mean(), covariance_),
        first_marginal_(Normal(mean()[0], covariance_.factor(0, 0))) {}

  [[nodiscard]] const Covariance& covariance() const { return covariance_; }
  [[nodiscard]] const Model& normal() const { return Access::model(first_marginal_); }

  [[nodiscard]] Index dimension() const override { return covariance_.size(); }
  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return Space::continuous; }

  [[nodiscard]] SharedModel marginal_of(Index coordinate) const override {
    const double deviation = std::sqrt(covariance_(coordinate, coordinate));
    return Access::built_in_model(Normal(mean()[coordinate], deviation));
  }
  [[nodiscard]] SharedModel joint_marginal_of(std::span<const Index> coordinates) const override {
    std::vector<double> centre;
    std::ranges::transform(coordinates, std::back_inserter(centre),
                           [this](Index c) { return mean()[c]; });
    return Access::built_in_model(MultivariateNormal(centre, covariance_.part(coordinates)));
  }
  [[nodiscard]] bool is_product() const override { return covariance_.is_diagonal(); }
  [[nodiscard]] bool is_gaussian() const override { return true; }
  [[nodiscard]] std::optional<Matrix> covariance_matrix() const override {
    return symmetric_matrix(dimension(), std::cref(covariance_));
  }

  void draw(RandomStream& stream, Points& out) const override { normals_.draw(stream, out); }
  void draw_with_log_density(RandomStream& stream, Points& out, Batch& logs) const override {
    normals_.draw(stream, out, logs);
  }

  [[nodiscard]] SharedMap cube_map() const override {
    return transformed_product_map(std::vector<AnyDistribution>(dimension(), Normal(0, 1)),
                                   [this](Points& points) { normals_.correlate(points); });
  }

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
    return 0.5 * static_cast<double>(dimension()) - normals_.peak_log_density();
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
  [[nodiscard]] std::optional<TailExpansion> tail_expansion(double at,
                                                            Tail direction) const override {
    return normal().tail_expansion(at, direction);
  }

 private:
  [[nodiscard]] const std::vector<double>& mean() const { return argument(0).vector(); }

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
    const SquareMatrix correlation = covariance_.correlation();
    std::vector<double> upper(dimension());
    for (Index k = 0; k < points.size(); ++k) {
      for (Index i = 0; i < dimension(); ++i) {
        upper[i] = LocScale("multivariate_normal", mean()[i], deviation(i))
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

}  // namespace

Index checked_centre(const Family& family, const std::vector<double>& centre) {
  const std::string name(family.parameters[0].name);
  require_count(family.name, "the length of " + name, std::ssize(centre), 1, limits::dimension);
  for (std::size_t i = 0; i < centre.size(); ++i) {
    require_finite(family.name, name + "[" + std::to_string(i) + "]", centre[i]);
  }
  return std::ssize(centre);
}

std::vector<double> centre_for(const ParameterValue& centre, const ParameterValue& matrix) {
  const std::size_t size = matrix.kind() == Kind::matrix   ? matrix.matrix().size()
                           : matrix.kind() == Kind::vector ? matrix.vector().size()
                                                           : 1;
  return centre.kind() == Kind::vector ? centre.vector() : std::vector(size, centre.number());
}

const Covariance& covariance_of(const Model& model) {
  return static_cast<const MultivariateNormalModel&>(model).covariance();
}

const Model& first_normal_marginal(const Model& model) {
  return static_cast<const MultivariateNormalModel&>(model).normal();
}

const Family& multivariate_normal_family() {
  static const Family family{.name = "multivariate_normal",
                             .parameters = {{"mean", 0, {Kind::number, Kind::vector}},
                                            {"cov", 1, {Kind::number, Kind::vector, Kind::matrix}}},
                             .make = [](const Arguments& arguments) -> AnyDistribution {
                               return MultivariateNormal(centre_for(arguments[0], arguments[1]),
                                                         arguments[1]);
                             }};
  return family;
}

}  // namespace detail::inline families

MultivariateNormal::MultivariateNormal(std::vector<double> mean, const ParameterValue& cov)
    : ShapedHandle(std::make_shared<const detail::MultivariateNormalModel>(std::move(mean), cov)) {}

}  // namespace relent
