#include "distributions/kernels/standard_truncated_normal.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "distributions/kernels/integrated_moments.hpp"
#include "math/special/mills_ratio.hpp"
#include "math/special/tail_numerics.hpp"

namespace relent::detail::inline kernels {
namespace {

StandardPoint with_log(double z) { return {z, std::log(z)}; }

double log_scaled_mass(double from, const StandardPoint& width) {
  const bool flat = width.z * (from + width.z) < epsilon / 4;
  return flat ? width.log_z : std::log(scaled_normal_mass(from, width.z));
}

/// The terms that an edge adds to the means of the Hermite polynomials of orders 1 to 4.
std::array<double, 4> hermite_terms(double edge, double log_mass) {
  const double density = std::exp(-edge * edge / 2 - log_mass);
  const double z = density > 0 ? edge : 0;
  return {density, z * density, (z * z - 1) * density, z * (z * z - 3) * density};
}

}  // namespace

StandardTruncatedNormal::StandardTruncatedNormal(double a, double b)
    : a_(a),
      b_(b),
      mode_(std::clamp(0.0, a, b)),
      log_mass_(mode_ == 0 ? std::log(scaled_normal_mass(0, -a) + scaled_normal_mass(0, b))
                           : log_scaled_mass(std::abs(mode_), with_log(b - a))) {}

double StandardTruncatedNormal::distance_at_drop(double drop) const {
  const double half = std::abs(mode_) / 2;
  return drop / (half + std::hypot(half, std::sqrt(drop / 2)));
}

double StandardTruncatedNormal::log_mass_below(double step, const StandardPoint& depth) const {
  if (a_ >= 0) {
    return log_scaled_mass(a_, depth);
  }
  const double z = mode_ + step;
  if (z <= 0) {
    return std::isinf(z) ? -infinity : log_scaled_mass(-z, depth) - log_density_drop(step);
  }
  return std::log(scaled_normal_mass(0, -a_) + scaled_normal_mass(0, z)) + mode_ * mode_ / 2;
}

double StandardTruncatedNormal::log_cdf(double step, const StandardPoint& depth) const {
  return std::signbit(depth.z) ? -infinity : log_mass_below(step, depth) - log_mass_;
}

double StandardTruncatedNormal::log_cdf(double step) const {
  return log_cdf(step, with_log((mode_ - a_) + step));
}

bool StandardTruncatedNormal::is_near_edge(double probability) const {
  return a_ > -1 || (std::isfinite(a_) && std::log(probability) < log_cdf((a_ - mode_) / 2));
}

StandardPoint StandardTruncatedNormal::quantile_from_edge(double probability) const {
  const double edge_step = a_ - mode_;
  // The depth if the density kept its value at the edge, and then if its logarithm kept its slope.
  const double log_width = log_mass_ + log_density_drop(edge_step);
  const double log_flat = std::log(probability) + log_width;
  const double log_bend = log_flat + std::log(std::abs(a_));
  if (std::max(log_flat, log_bend) < -40) {
    const double width = std::exp(log_width);
    return {std::isnormal(width) ? probability * width : std::exp(log_flat), log_flat};
  }
  const double sloped = log_bend < -40  ? std::exp(log_flat)
                        : log_bend > 40 ? log_bend / -a_
                                        : -std::log1p(std::copysign(std::exp(log_bend), -a_)) / a_;
  const StandardPoint guess = with_log(std::min(sloped, b_ - a_));
  const auto depth_at = [&](double t) {
    return StandardPoint{guess.z * std::exp(t), guess.log_z + t};
  };
  const auto evaluate = [&](double t) -> TailsAndDensity {
    const StandardPoint depth = depth_at(t);
    const double step = edge_step + depth.z;
    return {{.lower = log_cdf(step, depth)},
            depth.log_z - log_density_drop(step) - log_mass_,
            1 - (a_ + depth.z) * depth.z};
  };
  return depth_at(solve_tail(evaluate, 0, 0.25, probability, false));
}

double StandardTruncatedNormal::quantile_from_mode(double probability) const {
  if (probability == 0.5 && a_ == -b_) {
    return 0;
  }
  const double unit = std::exp(log_mass_);
  const auto evaluate = [&](double t) -> TailsAndDensity {
    return {{.lower = log_cdf(t * unit)}, -log_density_drop(t * unit), -(mode_ + t * unit) * unit};
  };
  const double guess = std::max(-distance_at_drop(-std::log(probability)), (a_ - mode_) / 2);
  return unit * solve_tail(evaluate, guess / unit, 0.25, probability, false);
}

Moments StandardTruncatedNormal::moments_from_mode() const {
  if (mode_ == 0 && b_ - a_ > 2) {
    // The means of the Hermite polynomials are to the cumulants, less the normal's, as moments are.
    const std::array<double, 4> lower = hermite_terms(a_, log_mass_);
    const std::array<double, 4> upper = hermite_terms(b_, log_mass_);
    const auto mean_of = [&](int order) { return lower[order - 1] - upper[order - 1]; };
    const double mean = mean_of(1);
    const double second = mean_of(2) - mean * mean;
    const double third = mean_of(3) - mean * (3 * second + mean * mean);
    const double fourth =
        mean_of(4) - 3 * second * second - mean * (4 * third + mean * (6 * second + mean * mean));
    const double variance = 1 + second;
    return {mean, variance, third / std::pow(variance, 1.5), fourth / (variance * variance)};
  }
  const double unit = std::exp(log_mass_);
  const double farthest = distance_at_drop(60);
  Moments moments = integrated_moments(
      [](double t) { return t; }, [&](double t) { return std::exp(-log_density_drop(t * unit)); },
      {std::max(a_ - mode_, -farthest) / unit, std::min(b_ - mode_, farthest) / unit});
  moments.mean = a_ == -b_ ? 0 : moments.mean * unit;
  moments.variance *= unit * unit;
  moments.skewness = a_ == -b_ ? 0 : moments.skewness;
  return moments;
}

double StandardTruncatedNormal::entropy() const {
  const Moments step = moments_from_mode();
  return log_mass_ + log_density_drop(step.mean) + step.variance / 2;
}

}  // namespace relent::detail::inline kernels
