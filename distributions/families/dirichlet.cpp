// The Dirichlet distribution:
//   p(x) = Γ(Σ alpha[i]) Π x[i]^(alpha[i] - 1) / Γ(alpha[i]) on the simplex.
// Draws that could underflow carry their logarithms, and the log density is within about 1e-12 at
// any alphas. It is taken against all coordinates but one.
#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <string>
#include <utility>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "distributions/families/families.hpp"
#include "distributions/families/gamma.hpp"
#include "distributions/kernels/dirichlet_kernels.hpp"
#include "distributions/model/model.hpp"
#include "math/constants.hpp"
#include "math/special/functions.hpp"
#include "relent/continuous.hpp"
#include "relent/multivariate.hpp"

namespace relent {
namespace detail::inline families {
namespace {

std::vector<double> checked_alpha(std::vector<double> alpha) {
  require_count("dirichlet", "the length of alpha", std::ssize(alpha), 2, limits::dimension);
  for (std::size_t i = 0; i < alpha.size(); ++i) {
    require_positive("dirichlet", "alpha[" + std::to_string(i) + "]", alpha[i]);
  }
  require_finite("dirichlet", "the sum of alpha", std::accumulate(alpha.begin(), alpha.end(), 0.0));
  return alpha;
}

/// For each value the sum of the others, without the cancellation of taking it from the whole.
std::vector<double> sums_of_others(const std::vector<double>& values) {
  std::vector<double> sums(values.size());
  std::exclusive_scan(values.rbegin(), values.rend(), sums.rbegin(), 0.0);
  double before = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    sums[i] += before;
    before += values[i];
  }
  return sums;
}

class DirichletModel final : public Model {
 public:
  explicit DirichletModel(std::vector<double> given)
      : Model(dirichlet_family(), {checked_alpha(std::move(given))}),
        kernels_(alphas()),
        others_(sums_of_others(alphas())) {}

  [[nodiscard]] Index dimension() const override { return std::ssize(alphas()); }
  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return Space::simplex; }

  [[nodiscard]] SharedModel marginal_of(Index coordinate) const override {
    return Access::built_in_model(Beta(alphas()[coordinate], others_[coordinate]));
  }

  void draw(RandomStream& stream, Points& out) const override { kernels_.draw(stream, out); }

  [[nodiscard]] SharedMap cube_map() const override {
    std::vector<AnyDistribution> variates;
    for (Index i = 0; i < dimension(); ++i) {
      const std::optional<double> shape = kernels_.gamma_shape(i);
      variates.push_back(shape ? AnyDistribution(Gamma(*shape)) : AnyDistribution(Normal(0, 1)));
    }
    return transformed_product_map(variates, [this](Points& points) { kernels_.compose(points); });
  }

  void log_density(const Points& points, std::span<double> out) const override {
    kernels_.log_density(points, out.data());
  }

  [[nodiscard]] std::optional<Interval> support_of(Index /*coordinate*/) const override {
    return Interval{0, 1};
  }

  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const override {
    return marginal_of(coordinate)->moments_of(0);
  }

  [[nodiscard]] std::optional<Matrix> covariance_matrix() const override {
    const std::vector<double>& shapes = argument(0).vector();
    const double sum = std::accumulate(shapes.begin(), shapes.end(), 0.0);
    return symmetric_matrix(dimension(), [&](Index i, Index j) {
      return i == j ? moments(i).variance : -(shapes[i] / sum) * (shapes[j] / sum) / (sum + 1);
    });
  }

  // The gammas are a point and, independently, their sum s, with a Jacobian of s^(dimension - 1).
  [[nodiscard]] std::optional<double> known_entropy() const override {
    const double total = kernels_.total();
    const double mean_log_sum = std::log(total) - scaled_digamma_gap(total) / total;
    CompensatedSum sum;
    for (const double a : alphas()) {
      sum.add(standard_gamma_entropy(a));
    }
    sum.add(-standard_gamma_entropy(total));
    sum.add(-static_cast<double>(dimension() - 1) * mean_log_sum);
    return std::isfinite(sum.value()) ? sum.value() : -infinity;
  }

 private:
  [[nodiscard]] const std::vector<double>& alphas() const { return argument(0).vector(); }

  DirichletKernels kernels_;
  std::vector<double> others_;
};

}  // namespace

const Family& dirichlet_family() {
  static const Family family{.name = "dirichlet",
                             .parameters = {{"alpha", {}, {ParameterValue::Kind::vector}}},
                             .make = [](const Arguments& arguments) -> AnyDistribution {
                               return Dirichlet(arguments[0].vector());
                             }};
  return family;
}

}  // namespace detail::inline families

Dirichlet::Dirichlet(std::vector<double> alpha)
    : ShapedHandle(std::make_shared<const detail::DirichletModel>(std::move(alpha))) {}

}  // namespace relent
