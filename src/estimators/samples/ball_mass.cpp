#include "estimators/samples/ball_mass.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "math/constants.hpp"
#include "math/scalar.hpp"
#include "math/special/functions.hpp"

namespace relent::detail::inline samples {
namespace {

double log_sum_exp(const std::vector<double>& logs) {
  const double largest = *std::max_element(logs.begin(), logs.end());
  double sum = 0;
  for (const double x : logs) {
    sum += x - largest > -40 ? std::exp(x - largest) : 0;
  }
  return largest + std::log(sum);
}

}  // namespace

BallMass::BallMass(Index dimension) : dimension_(dimension) {
  const double order = static_cast<double>(dimension) / 2 + 1;
  log_unit_volume_ = (order - 1) * std::log(pi) - log_gamma(order);
  calibration_ = 1 / (12 * order) - stirling_error(order);
}

double BallMass::log_volume(double squared_radius) const {
  return log_unit_volume_ + static_cast<double>(dimension_) / 2 * std::log(squared_radius);
}

// The squared distance Q of a draw from the centre has the Laplace transform M(s), the product over
// the axes of (1 + 2 s variance)^(-1/2) exp(-s offset^2 / (1 + 2 s variance)). P(Q < t) is the
// inverse transform of M(s) / s, which is taken by the saddle-point method with its second term.
// With h(s) = s t + log M(s) - log s, the sums below are s^j times the size of the jth derivative.
double BallMass::log_mass(const double* variances, const double* squared_offsets,
                          double squared_radius) const {
  double s = (static_cast<double>(dimension_) / 2 + 1) / squared_radius;
  for (int step = 0;; ++step) {
    double first = 1;
    double second = 1;
    double third = 2;
    double fourth = 6;
    double exponent = s * squared_radius;
    for (Index c = 0; c < dimension_; ++c) {
      const double rest = 1 / (1 + 2 * s * variances[c]);
      const double part = 1 - rest;
      const double far = s * squared_offsets[c] * rest;
      first += part / 2 + far * rest;
      second += part * (part / 2 + 2 * far * rest);
      third += part * part * (part + 6 * far * rest);
      fourth += part * part * part * (3 * part + 24 * far * rest);
      exponent -= far;
    }
    // Newton's method on the log of first / (s t), whose slope in log s is -second / first.
    const double move = std::log(first / (s * squared_radius)) * first / second;
    if (std::abs(move) > 1e-4 && step < 60) {
      const double longest = step < 30 ? 2 : 0.25;
      s *= std::exp(std::clamp(move, -longest, longest));
      continue;
    }
    double product = 2 * pi * second;
    for (Index c = 0; c < dimension_; ++c) {
      product *= 1 + 2 * s * variances[c];
      if (product > 1e50 || c + 1 == dimension_) {
        exponent -= std::log(std::exchange(product, 1)) / 2;
      }
    }
    const double refinement = (fourth / second / 8 - 5 * square(third / second) / 24) / second;
    return std::min(exponent + refinement + calibration_, 0.0);
  }
}

double BallMass::log_centre_over_mean(const NormalMixture& mixture, const double* centre,
                                      double squared_radius) {
  const auto dimension = static_cast<double>(dimension_);
  squared_offsets_.resize(dimension_);
  log_densities_.clear();
  log_means_.clear();
  double largest = -infinity;
  for (const NormalComponent& component : mixture) {
    double distance = 0;
    double squared_slope = 0;
    double curvature = 0;
    for (Index a = 0; a < dimension_; ++a) {
      double offset = 0;
      for (Index c = 0; c < dimension_; ++c) {
        offset += component.axes.vectors(a, c) * (centre[c] - component.mean[c]);
      }
      const double precision = 1 / component.axes.values[a];
      squared_offsets_[a] = square(offset);
      distance += square(offset) * precision;
      squared_slope += square(offset * precision);
      curvature += precision;
    }
    const double log_density = log_densities_.emplace_back(component.log_peak - distance / 2);
    // The variance of a coordinate over the ball, which scales the first term of Taylor's series.
    const double spread = squared_radius / (dimension + 2);
    if (spread * (squared_slope + curvature) < 0.05) {
      log_means_.push_back(log_density + spread * (squared_slope - curvature) / 2);
    } else if (log_means_.empty() ||
               log_density + std::sqrt(squared_slope * squared_radius) > largest - 10) {
      log_means_.push_back(
          component.log_weight - log_volume(squared_radius) +
          log_mass(component.axes.values.data(), squared_offsets_.data(), squared_radius));
    }
    largest = std::max(largest, log_means_.back());
  }
  log_centre_ = log_sum_exp(log_densities_);
  return log_centre_ - log_sum_exp(log_means_);
}

}  // namespace relent::detail::inline samples
