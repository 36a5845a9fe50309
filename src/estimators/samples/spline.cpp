#include "estimators/samples/spline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/arrays.hpp"
#include "math/constants.hpp"
#include "math/linear_algebra/cholesky.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline samples {
namespace {

using Vector = std::vector<double>;

double spline_dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The knot that starts the piece nearest `x`, and how far along it `x` is, from 0 to 1.
std::pair<Index, double> locate(const Vector& knots, double x) {
  const Index j = std::upper_bound(knots.begin() + 1, knots.end() - 1, x) - knots.begin() - 1;
  return {j, std::clamp((x - knots[j]) / (knots[j + 1] - knots[j]), 0.0, 1.0)};
}

/// Values of the outline whose normal scores are evenly spaced. Being values, they keep the slopes
/// there from 0.
Vector knots_of(const QuantileSketch& outline, Index count) {
  Vector ranks(outline.shares.size());
  std::partial_sum(outline.shares.begin(), outline.shares.end(), ranks.begin());
  const auto pieces = static_cast<double>(count - 1);
  const double reach = -normal_quantile(std::max(8 * ranks.front(), 0.1 / square(pieces)));
  Vector knots;
  for (Index j = 0; j < count; ++j) {
    const double rank = normal_cdf(reach * (2 * static_cast<double>(j) / pieces - 1));
    // The margin keeps rounding from deciding between two values.
    const auto above = std::lower_bound(ranks.begin(), ranks.end() - 1, rank + 1e-9);
    knots.push_back(outline.values[above - ranks.begin()]);
  }
  return knots;
}

/// The log likelihood is the mean log slope less half the variance of the mapped values. That is
/// concave in the slopes at the knots, so Newton's method finds its one maximum.
class Likelihood {
 public:
  Likelihood(const QuantileSketch& outline, const Vector& knots)
      : shares_(outline.shares), size_(std::ssize(knots)), covariance_(size_) {
    // What a unit slope at each knot adds to the height at each value.
    std::vector<Vector> parts(size_, Vector(shares_.size()));
    for (std::size_t i = 0; i < shares_.size(); ++i) {
      const double x = outline.values[i];
      const auto [j, t] = places_.emplace_back(locate(knots, x));
      for (Index k = 0; k <= j; ++k) {
        const double width = knots[k + 1] - knots[k];
        const double along = k < j ? 1 : t;
        parts[k][i] += width * along * (1 - along / 2);
        parts[k + 1][i] += width * along * along / 2;
      }
      parts.front()[i] += std::min(x - knots.front(), 0.0);
      parts.back()[i] += std::max(x - knots.back(), 0.0);
    }
    for (Index a = 0; a < size_; ++a) {
      const double mean = spline_dot(shares_, parts[a]);
      std::transform(parts[a].begin(), parts[a].end(), shares_.begin(), parts[a].begin(),
                     [=](double x, double share) { return (x - mean) * std::sqrt(share); });
      for (Index b = 0; b <= a; ++b) {
        covariance_(a, b) = covariance_(b, a) = spline_dot(parts[a], parts[b]);
      }
    }
  }

  [[nodiscard]] double at(const Vector& slopes) const {
    if (!std::ranges::all_of(slopes, [](double slope) { return slope > 0; })) {
      return -infinity;
    }
    Vector logs;
    logs.reserve(places_.size());
    for (const auto& [j, t] : places_) {
      logs.push_back((1 - t) * slopes[j] + t * slopes[j + 1]);
    }
    log_abs_each(std::ssize(logs), logs.data(), logs.data());
    return spline_dot(shares_, logs) - spline_dot(slopes, pull(slopes)) / 2;
  }

  /// Empty if there is nothing left to gain, or no way to tell.
  [[nodiscard]] Vector step_from(const Vector& slopes) const {
    Vector descent = pull(slopes);
    SquareMatrix curvature = covariance_;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const auto [j, t] = places_[i];
      const double slope = (1 - t) * slopes[j] + t * slopes[j + 1];
      const double left = (1 - t) / slope;
      const double right = t / slope;
      descent[j] -= shares_[i] * left;
      descent[j + 1] -= shares_[i] * right;
      curvature(j, j) += shares_[i] * left * left;
      curvature(j + 1, j + 1) += shares_[i] * right * right;
      curvature(j, j + 1) = curvature(j + 1, j) += shares_[i] * left * right;
    }
    const std::optional<SquareMatrix> factor = cholesky(curvature);
    const Vector half = factor ? solve_lower(*factor, descent) : Vector();
    return factor && spline_dot(half, half) > 1e-9 ? solve_lower_transposed(*factor, half)
                                                   : Vector();
  }

  /// Slopes that give each knot's part of the map a like variance.
  [[nodiscard]] Vector start() const {
    Vector slopes(size_);
    for (Index j = 0; j < size_; ++j) {
      slopes[j] = 1 / (static_cast<double>(size_) * std::sqrt(covariance_(j, j)));
    }
    return slopes;
  }

 private:
  [[nodiscard]] Vector pull(const Vector& slopes) const {
    Vector result(size_);
    for (Index a = 0; a < size_; ++a) {
      result[a] =
          std::inner_product(slopes.begin(), slopes.end(), covariance_.data() + a * size_, 0.0);
    }
    return result;
  }

  const Vector& shares_;
  Index size_;
  SquareMatrix covariance_;
  std::vector<std::pair<Index, double>> places_;
};

/// Leaves the best slopes in the spline, and returns their log likelihood.
double climb(const Likelihood& likelihood, Vector& slopes) {
  double best = likelihood.at(slopes);
  Vector step = likelihood.step_from(slopes);
  for (int trial = 0; trial < 100 && !step.empty(); ++trial) {
    Vector next(slopes.size());
    std::transform(slopes.begin(), slopes.end(), step.begin(), next.begin(), std::minus());
    if (const double found = likelihood.at(next); found > best) {
      best = found;
      slopes = std::move(next);
      step = likelihood.step_from(slopes);
    } else {
      std::ranges::for_each(step, [](double& x) { x /= 2; });
    }
  }
  return best;
}

std::optional<SplineFit> linear_fit(const QuantileSketch& outline) {
  const double mean = spline_dot(outline.shares, outline.values);
  double variance = 0;
  for (std::size_t i = 0; i < outline.values.size(); ++i) {
    variance += outline.shares[i] * square(outline.values[i] - mean);
  }
  return variance > 0 ? std::optional(SplineFit{.log_likelihood = -(std::log(variance) + 1) / 2})
                      : std::nullopt;
}

}  // namespace

QuantileSketch outline_of(Vector column) {
  std::ranges::sort(column);
  const Index size = std::ssize(column);
  QuantileSketch outline;
  for (Index start = 0, run = 1; start < size; start += run) {
    run = std::clamp<Index>(std::min(start, size - start) / 6, 1, size / 200 + 1);
    double mean = 0;
    for (Index i = start; i < start + run; ++i) {
      mean += column[i] / static_cast<double>(run);
    }
    outline.values.push_back(std::clamp(mean, column[start], column[start + run - 1]));
    outline.shares.push_back(static_cast<double>(run) / static_cast<double>(size));
  }
  return outline;
}

double Spline::apply(double& x) const {
  if (knots.empty()) {
    return 0;
  }
  const auto [j, t] = locate(knots, x);
  const double slope = (1 - t) * slopes[j] + t * slopes[j + 1];
  const double inside = std::clamp(x, knots.front(), knots.back());
  x = heights[j] + (inside - knots[j]) * (slopes[j] + slope) / 2 + (x - inside) * slope;
  return std::log(slope);
}

std::optional<SplineFit> normalising_spline(const QuantileSketch& outline, Index knot_count) {
  if (knot_count == 1) {
    return linear_fit(outline);
  }
  constexpr double least_rows_per_knot = 20;
  if (outline.shares.front() * least_rows_per_knot * static_cast<double>(knot_count) > 1) {
    return std::nullopt;
  }
  Spline spline{.knots = knots_of(outline, knot_count), .heights = {0}};
  if (std::ranges::adjacent_find(spline.knots, std::greater_equal()) != spline.knots.end()) {
    return std::nullopt;
  }
  const Likelihood likelihood(outline, spline.knots);
  spline.slopes = likelihood.start();
  const double best = climb(likelihood, spline.slopes);
  for (Index j = 1; j < knot_count; ++j) {
    const double slope = (spline.slopes[j - 1] + spline.slopes[j]) / 2;
    spline.heights.push_back(spline.heights.back() +
                             slope * (spline.knots[j] - spline.knots[j - 1]));
  }
  return std::isfinite(best) ? std::optional(SplineFit{std::move(spline), best}) : std::nullopt;
}

}  // namespace relent::detail::inline samples
