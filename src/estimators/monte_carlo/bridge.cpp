// A test of normalisation by bridge sampling (Meng and Wong, 1996). If f integrates to 1, then for
// any density g the mean of f / (f + g) over g's draws equals that of g / (f + g) over f's. The
// terms lie in [0, 1], so a g that fits badly weakens the test but raises no false alarm.
#include "estimators/monte_carlo/bridge.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "math/constants.hpp"
#include "math/scalar.hpp"
#include "relent/multivariate.hpp"

namespace relent::detail::inline monte_carlo {
namespace {

/// Shows a model as a density on a space of full dimension. A whole number is spread over the unit
/// interval around it, and a simplex loses its last coordinate. Points lie one after another.
class ContinuousView {
 public:
  explicit ContinuousView(const Model& model)
      : model_(model),
        dimension_(model.dimension() - (model.space_of(0) == Space::simplex ? 1 : 0)) {}

  [[nodiscard]] Index dimension() const { return dimension_; }

  [[nodiscard]] std::vector<double> draws(Index n, RandomStream& stream) const {
    const Index width = model_.dimension();
    const std::vector<double> drawn = model_.rvs(n, stream);
    std::vector<double> points(n * dimension_);
    for (Index c = 0; c < dimension_; ++c) {
      const bool is_discrete = model_.space_of(c) == Space::discrete;
      for (Index i = 0; i < n; ++i) {
        points[i * dimension_ + c] =
            drawn[i * width + c] + (is_discrete ? stream.uniform() - 0.5 : 0);
      }
    }
    return points;
  }

  [[nodiscard]] std::vector<double> log_densities(const std::vector<double>& points) const {
    const Index width = model_.dimension();
    const Index n = std::ssize(points) / dimension_;
    std::vector<double> x(n * width, 1);
    for (Index c = 0; c < dimension_; ++c) {
      const bool is_discrete = model_.space_of(c) == Space::discrete;
      for (Index i = 0; i < n; ++i) {
        const double value = points[i * dimension_ + c];
        x[i * width + c] = is_discrete ? std::round(value) : value;
        if (width > dimension_) {
          x[i * width + dimension_] -= value;
        }
      }
    }
    std::vector<double> result = model_.log_pdf(x);
    // A class may leave it to its declared support to say where it has no mass.
    for (Index c = 0; c < width; ++c) {
      if (const std::optional<Interval> support = model_.support_of(c)) {
        for (Index i = 0; i < n; ++i) {
          if (x[i * width + c] < support->lower || x[i * width + c] > support->upper) {
            result[i] = -infinity;
          }
        }
      }
    }
    return result;
  }

 private:
  const Model& model_;
  Index dimension_;
};

/// A normal distribution near the points. They are first winsorised at three interquartile ranges
/// from the quartiles, which tames a heavy tail and leaves a light one alone.
MultivariateNormal normal_near(std::vector<double> points, Index dimension) {
  const Index n = std::ssize(points) / dimension;
  std::vector<double> mean(dimension);
  std::vector<double> variances(dimension);
  std::vector<double> column(std::min<Index>(n, 32));
  for (Index c = 0; c < dimension; ++c) {
    for (Index i = 0; i < std::ssize(column); ++i) {
      column[i] = points[i * dimension + c];
    }
    std::ranges::sort(column);
    const double lower = column[column.size() / 4];
    const double upper = column[3 * column.size() / 4];
    for (Index i = 0; i < n; ++i) {
      double& x = points[i * dimension + c];
      x = std::clamp(x, lower - 3 * (upper - lower), upper + 3 * (upper - lower));
      mean[c] += x / static_cast<double>(n);
    }
    for (Index i = 0; i < n; ++i) {
      variances[c] += square(points[i * dimension + c] -= mean[c]) / static_cast<double>(n);
    }
  }
  // Correlations take several points for each coordinate.
  if (dimension == 1 || n < 4 * dimension) {
    return MultivariateNormal(mean, variances);
  }
  Matrix covariance(dimension, std::vector<double>(dimension));
  for (Index a = 0; a < dimension; ++a) {
    for (Index b = 0; b <= a; ++b) {
      double sum = 0;
      for (Index i = 0; i < n; ++i) {
        sum += points[i * dimension + a] * points[i * dimension + b];
      }
      // The excess on the diagonal keeps the matrix positive definite.
      covariance[a][b] = covariance[b][a] = sum / static_cast<double>(n) * (a == b ? 1 + 1e-9 : 1);
    }
  }
  return MultivariateNormal(mean, covariance);
}

/// The difference of the two means, which rises with the integral of f.
struct Imbalance {
  double value = 0;
  double variance = 0;

  /// Adds `sign` times the mean of other / (own + other), given both logs at own's draws.
  void add(double sign, std::span<const double> own, std::span<const double> other) {
    double sum = 0;
    double squares = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
      // A draw that has rounded out of the support, or a density that is NaN, counts for nothing.
      const double term = 1 / (1 + std::exp(own[i] - other[i]));
      if (own[i] > -infinity && term > 0) {
        sum += term;
        squares += term * term;
      }
    }
    const auto n = static_cast<double>(own.size());
    value += sign * sum / n;
    variance += std::max(squares / n - square(sum / n), 0.0) / n;
  }
};

Imbalance imbalance_of(const ContinuousView& f, RandomStream& stream, Index n) {
  const MultivariateNormal g =
      normal_near(f.draws(std::min<Index>(n, 1024), stream), f.dimension());
  Imbalance imbalance;
  const std::vector<double> of_g = g.rvs(n, stream);
  imbalance.add(1, g.log_pdf(of_g), f.log_densities(of_g));
  const std::vector<double> of_f = f.draws(n, stream);
  imbalance.add(-1, f.log_densities(of_f), g.log_pdf(of_f));
  return imbalance;
}

}  // namespace

int sign_of_log_mass(const Model& model, RandomStream stream, Index n) {
  const ContinuousView view(model);
  if (view.dimension() == 0) {
    return 0;
  }
  const Index most = std::max<Index>((1 << 19) / view.dimension(), 128);
  n = std::clamp<Index>(n, 32, most / 4);
  if (const Imbalance first = imbalance_of(view, stream, n);
      !(std::abs(first.value) > 3 * std::sqrt(first.variance))) {
    return 0;
  }
  n = std::min(std::max<Index>(8 * n, 1024), most);
  const Imbalance second = imbalance_of(view, stream, n);
  // The last term is for a region that the draws of one side have missed.
  const double doubt = 5 * std::sqrt(second.variance) + 15 / static_cast<double>(n);
  return second.value > doubt ? 1 : second.value < -doubt ? -1 : 0;
}

}  // namespace relent::detail::inline monte_carlo
