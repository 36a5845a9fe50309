// Maximum likelihood for the Dirichlet, and the multivariate normal and t.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "distributions/fit/fit.hpp"
#include "distributions/fit/refinement.hpp"
#include "distributions/kernels/dirichlet_kernels.hpp"
#include "math/constants.hpp"
#include "math/maximise.hpp"
#include "math/scalar.hpp"
#include "math/special/functions.hpp"
#include "relent/multivariate.hpp"

namespace relent::detail::inline fit {
namespace {

using Kind = ParameterValue::Kind;

/// log a - ψ(a)
double digamma_gap(double a) { return scaled_digamma_gap(a) / a; }

/// Newton's method from Minka's (2000) start, with a slope that is right to a few parts in 100.
double inverse_digamma(double y) {
  double a = y >= -2.22 ? std::exp(y) + 0.5 : -1 / (y + std::numbers::egamma);
  for (int step = 0; step < 12; ++step) {
    a *= std::exp((y - std::log(a) + digamma_gap(a)) / (1 / a + a / (a + 0.5)));
  }
  return a;
}

/// The Dirichlet's sufficient statistics: the mean of log x in each coordinate.
struct LogMeans {
  std::vector<double> values;
  /// 1 less the sum of the geometric means, which is small for data that are close together.
  double shortfall = 0;
};

LogMeans log_means(const Observations& data) {
  for (const double value : data.values) {
    require_positive("fit", "each coordinate in the data of a dirichlet", value);
  }
  for (Index k = 0; k < data.size(); ++k) {
    const auto point = data.values.subspan(k * data.dimension, data.dimension);
    const double sum = std::accumulate(point.begin(), point.end(), 0.0);
    if (std::abs(sum - 1) > simplex_tolerance) {
      refuse_value("fit", "the sum of point " + std::to_string(k), "1 for a dirichlet", sum);
    }
  }
  const auto count = static_cast<double>(data.size());
  LogMeans means;
  for (Index i = 0; i < data.dimension; ++i) {
    const std::vector<double> column = data.column(i);
    CompensatedSum shift;
    for (Index k = 0; k < data.size(); ++k) {
      shift.add(data.weight(k) * (column[k] - column[0]));
    }
    const double mean = column[0] + shift.value() / count;
    CompensatedSum gap;
    for (Index k = 0; k < data.size(); ++k) {
      gap.add(data.weight(k) * expm1mx(log_of_ratio(column[k], mean)) / count);
    }
    means.values.push_back(std::log(mean) - gap.value());
    means.shortfall -= mean * std::expm1(-gap.value());
  }
  return means;
}

// At the maximum ψ(alpha[i]) = ψ(total) + the mean of log x[i]. That leaves one equation, that the
// alphas sum to the total, which is solved by bisection.
std::vector<double> likeliest_alpha(const LogMeans& means) {
  double low = 1e-12;
  double high = 1e300;
  if (!(means.shortfall > 1e6 / high)) {
    refuse("fit: the points are all the same, so the likelihood of a dirichlet has no maximum");
  }
  std::vector<double> alpha(means.values.size());
  for (int step = 0; step < 62; ++step) {
    const double total = std::sqrt(low) * std::sqrt(high);
    const double total_gap = digamma_gap(total);
    double excess = -means.shortfall;
    for (std::size_t i = 0; i < alpha.size(); ++i) {
      alpha[i] = inverse_digamma(std::log(total) - total_gap + means.values[i]);
      excess -= alpha[i] / total * std::expm1(total_gap - digamma_gap(alpha[i]));
    }
    (excess > 0 ? low : high) = total;
  }
  return alpha;
}

/// Measured from the first value, so that equal values have exactly that mean.
double mean_of(const Observations& data) {
  const std::span<const double> values = data.values;
  CompensatedSum half_shift;
  for (Index i = 0; i < data.size(); ++i) {
    half_shift.add((0.5 * values[i] - 0.5 * values[0]) / static_cast<double>(data.size()) *
                   data.weight(i));
  }
  return (values[0] + half_shift.value()) + half_shift.value();
}

/// The mean square of the data about `mean`, as a value of the given kind.
ParameterValue covariance_about(const Observations& data, const std::vector<double>& mean,
                                Kind kind) {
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
      sum.add(data.weight(k) * deviations[i][k] * deviations[j][k]);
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
  return kind == Kind::vector ? ParameterValue(variances) : ParameterValue(mean_of({variances}));
}

}  // namespace

AnyDistribution fit_dirichlet(const Model& model, const Observations& data,
                              const FixedParameters& fixed) {
  return Dirichlet(fixed.contains("alpha") ? model.argument(0).vector()
                                           : likeliest_alpha(log_means(data)));
}

AnyDistribution fit_multivariate_normal(const Model& model, const Observations& data,
                                        const FixedParameters& fixed) {
  std::vector<double> centre = model.argument(0).vector();
  if (!fixed.contains("mean")) {
    for (Index i = 0; i < data.dimension; ++i) {
      centre[i] = mean_of({data.column(i), 1, data.weights});
    }
  }
  const ParameterValue cov = model.argument(1);
  if (fixed.contains("cov")) {
    return MultivariateNormal(centre, cov);
  }
  const Index fewest =
      (cov.kind() == Kind::matrix ? data.dimension : 1) + (fixed.contains("mean") ? 0 : 1);
  require_count(model.family().name, "the number of points to fit cov", data.size(), fewest,
                limits::samples);
  try {
    return MultivariateNormal(centre, covariance_about(data, centre, cov.kind()));
  } catch (const std::invalid_argument& error) {
    refuse(std::string("fit: the data have no spread in some direction, or too much for a "
                       "double, so no covariance fits them (") +
           error.what() + ")");
  }
}

// ECME (Liu and Rubin, 1995): each point is weighted by its expected precision, and then df climbs
// the likelihood itself.
AnyDistribution fit_multivariate_t(const Model& model, const Observations& data,
                                   const FixedParameters& fixed) {
  const auto d = static_cast<double>(data.dimension);
  std::vector<std::string> held;
  for (const auto& [own, normals] : {std::pair{"loc", "mean"}, {"shape", "cov"}}) {
    held.insert(held.end(), fixed.contains(own) ? 1 : 0, normals);
  }
  AnyDistribution normal = MultivariateNormal(model.argument(0).vector(), model.argument(1));
  double df = fixed.contains("df") ? model.argument(2).number() : 4;
  const auto current = [&](double freedom) {
    const Arguments arguments = Access::model(normal).arguments();
    return MultivariateT(arguments[0].vector(), arguments[1], freedom);
  };
  std::vector<double> weights(data.weights.begin(), data.weights.end());
  double reached = -infinity;
  for (int step = 0; step < 5000; ++step) {
    normal = fit_multivariate_normal(Access::model(normal), {data.values, data.dimension, weights},
                                     FixedParameters(held));
    if (!fixed.contains("df")) {
      const auto height = [&](double log_df) {
        return mean_log_likelihood(current(std::exp(log_df)), data);
      };
      df = std::exp(
          golden_section_maximum(height, {std::log(df) - 1, std::min(std::log(df) + 1, 25.0)}));
    }
    const double height = mean_log_likelihood(current(df), data);
    if (!(height > reached + 1e-13) || std::isinf(df)) {
      return current(df);
    }
    reached = height;
    const double peak = normal.log_pdf(Access::model(normal).argument(0).vector())[0];
    weights = normal.log_pdf(data.values);
    for (Index i = 0; i < data.size(); ++i) {
      weights[i] = data.weight(i) * (df + d) / (df + 2 * (peak - weights[i]));
    }
    // At the maximum their mean is 1, and making it so at once is faster (Kent, Tyler and Vardi,
    // 1994).
    const double mean = mean_of({weights});
    std::ranges::for_each(weights, [=](double& each) { each /= mean; });
  }
  refuse("fit: the likelihood of multivariate_t still rises after 5000 steps");
}

}  // namespace relent::detail::inline fit
