#include "estimators/samples/warp.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimators/samples/normal_mixture.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"
#include "relent/types.hpp"

namespace relent::detail::inline samples {
namespace {

using Bends = std::vector<Warp::Bend>;

/// The sum of the bends at `x`, and the log of its slope.
std::pair<double, double> bent(const Bends& bends, double x) {
  double sum = 0;
  double log_slope = -infinity;
  for (const Warp::Bend& bend : bends) {
    const double offset = bounded_difference(x, bend.centre);
    const double log_width = std::log(bend.width);
    const double distance = std::min(std::hypot(offset, bend.width), largest_double);
    const double log_distance = std::log(distance);
    // asinh(offset / width), in a form that cannot overflow.
    const double angle = log_distance - log_width + std::log1p(std::abs(offset) / distance);
    double log_part = -log_distance;
    if (bend.power == 0) {
      sum += std::copysign(angle, offset);
    } else {
      // The factor width^power puts bends of one power in the same units.
      const double log_size = bend.power * (angle + log_width) - log_two;
      const double lesser = std::exp(-2 * bend.power * angle);
      sum += std::copysign(std::exp(log_size) * (1 - lesser) / bend.power, offset);
      log_part += log_size + std::log1p(lesser);
    }
    log_slope = log_slope == -infinity ? log_part
                                       : std::max(log_slope, log_part) +
                                             std::log1p(std::exp(-std::abs(log_slope - log_part)));
  }
  return {sum, log_slope};
}

/// Where a support would end below the values (`sign` 1) or above them (-1): as far beyond the
/// last as the last few are apart. That gap is the bend's width.
Warp::Bend edge(std::vector<double> values, double sign) {
  std::ranges::for_each(values, [=](double& x) { x *= sign; });
  const Index last = std::min<Index>(std::ssize(values) - 1, 4);
  std::partial_sort(values.begin(), values.begin() + last + 1, values.end());
  const double gap = std::max(
      bounded_difference(values[last], values[0]) / static_cast<double>(last), smallest_normal);
  return {sign * bounded_difference(values[0], gap), gap};
}

/// Bends that open out one end of the values, or both.
std::vector<Bends> edge_bends(const std::vector<double>& values, double scale) {
  std::vector<Bends> all;
  const Warp::Bend lower = edge(values, 1);
  const Warp::Bend upper = edge(values, -1);
  for (const double power : {0.0, 0.14, 0.28, 0.42, 0.6}) {
    all.push_back({{lower.centre, lower.width, power}});
    all.push_back({{upper.centre, upper.width, power}});
    all.push_back({{lower.centre, lower.width, power}, {upper.centre, upper.width, power}});
  }
  for (const double shift : {0.05, 0.25, 1.0, 4.0}) {
    all.push_back({{bounded_difference(lower.centre, shift * scale), lower.width}});
    all.push_back({{bounded_difference(upper.centre, -shift * scale), upper.width}});
  }
  return all;
}

/// Keeps the best of the warps that it is offered.
class Search {
 public:
  explicit Search(const std::vector<double>& column)
      : outline_(outline_of(column)), rows_(static_cast<double>(column.size())) {}

  /// The price is in nats over the whole column.
  void offer(Bends bends, double price) {
    Trial trial{.warp = {std::move(bends)}, .outline = outline_, .base = -price};
    std::vector<double>& values = trial.outline.values;
    for (std::size_t i = 0; i < values.size() && !trial.warp.bends.empty(); ++i) {
      const auto [y, log_slope] = bent(trial.warp.bends, values[i]);
      values[i] = y;
      trial.base += rows_ * outline_.shares[i] * log_slope;
    }
    const Spread spread = trial.warp.spread = spread_of(values);
    trial.base -= rows_ * std::log(spread.scale);
    std::ranges::for_each(values, [&](double& x) { x = spread.standardise(x); });
    // A bend far from the values rounds them together, and its likelihood then means nothing.
    std::vector<double> distinct = values;
    const Index repeats = distinct.end() - std::unique(distinct.begin(), distinct.end());
    if (trial.warp.bends.empty() || repeats <= std::ssize(values) / 16) {
      consider(trial, 1, plain_);
      consider(trial, 5, splined_);
    }
  }

  [[nodiscard]] Warp best_bent() const { return plain_.warp; }

  [[nodiscard]] Warp best_free() const {
    Trial best = plain_;
    for (const Trial* trial : {&plain_, &splined_}) {
      for (const Index knots : {2, 3, 5, 7, 9, 13, 17, 25}) {
        consider(*trial, knots, best);
      }
    }
    return best.warp;
  }

  /// What any departure from a linear map must gain, since the best of many gains much by chance.
  [[nodiscard]] double entry_price() const { return std::max(std::log(rows_), 4.0); }

 private:
  struct Trial {
    Warp warp{};
    /// After the bends.
    QuantileSketch outline{};
    /// What the bends add to the score.
    double base = 0;
    double score = -infinity;
  };

  void consider(const Trial& trial, Index knots, Trial& best) const {
    std::optional<SplineFit> fit =
        trial.outline.values.empty() ? std::nullopt : normalising_spline(trial.outline, knots);
    const double price = parameter_price * static_cast<double>(knots - 1) +
                         (knots > 1 && trial.warp.bends.empty() ? entry_price() - 1 : 0);
    const double score = fit ? trial.base + rows_ * fit->log_likelihood - price : -infinity;
    if (fit && score > best.score) {
      best = trial;
      best.warp.spline = std::move(fit->spline);
      best.score = score;
    }
  }

  QuantileSketch outline_;
  double rows_;
  /// The best with no spline, and the best with a small one.
  Trial plain_;
  Trial splined_;
};

}  // namespace

double Warp::apply(double& x) const {
  const auto [y, log_slope] = bends.empty() ? std::pair(x, 0.0) : bent(bends, x);
  x = spread.standardise(y);
  // Far out, where the result is held back, the map is flatter by as much.
  const double log_scale =
      std::abs(x) == Spread::farthest
          ? std::log(std::abs(bounded_difference(y, spread.centre))) - std::log(std::abs(x))
          : std::log(spread.scale);
  const double last_log_slope = spline.apply(x);
  x = Spread().standardise(x);
  return log_slope - log_scale + last_log_slope;
}

Index Warp::parameter_count() const {
  return std::ssize(bends) + std::max<Index>(std::ssize(spline.knots) - 1, 0);
}

Warps normalising_warps(const std::vector<double>& column, const std::vector<double>& other) {
  const Spread spread = spread_of(column);
  Search search(column);
  const double price = search.entry_price();
  search.offer({}, 0);
  for (const double width : {0.25, 0.5, 1.0, 2.0, 4.0, 8.0}) {
    search.offer(
        {{spread.centre, std::clamp(width * spread.scale, smallest_normal, largest_double)}},
        price);
  }
  std::vector<double> both = column;
  both.insert(both.end(), other.begin(), other.end());
  for (Bends& bends : edge_bends(both, spread.scale)) {
    search.offer(std::move(bends), price);
  }
  // An edge that leaves out rows of the other sample decides their density, so it needs more proof.
  for (Bends& bends : other.empty() ? std::vector<Bends>() : edge_bends(column, spread.scale)) {
    search.offer(std::move(bends), 2.5 * price);
  }
  return {{.spread = spread}, search.best_bent(), search.best_free()};
}

}  // namespace relent::detail::inline samples
