#include "divergences/samples/warp.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/constants.hpp"
#include "math/scalar.hpp"
#include "relent/types.hpp"

namespace relent::detail {
namespace {

using Columns = std::span<const std::vector<double>>;
using Bends = std::vector<Warp::Bend>;

constexpr Index most_values = 8192;

std::vector<double> leading(const std::vector<double>& column) {
  return {column.begin(), column.begin() + std::min(std::ssize(column), most_values)};
}

std::vector<double> pooled(Columns columns) {
  std::vector<double> values;
  for (const std::vector<double>& column : columns) {
    const std::vector<double> some = leading(column);
    values.insert(values.end(), some.begin(), some.end());
  }
  return values;
}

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

/// Evenly spaced quantiles, which stand in for a column at a fraction of the cost.
std::vector<double> outline(const std::vector<double>& column) {
  std::vector<double> values = leading(column);
  std::sort(values.begin(), values.end());
  std::vector<double> quantiles(std::min<std::size_t>(values.size(), 256));
  for (std::size_t i = 0; i < quantiles.size(); ++i) {
    quantiles[i] = values[(2 * i + 1) * values.size() / (2 * quantiles.size())];
  }
  return quantiles;
}

/// The mean log likelihood of the best normal for the warped values, up to a constant.
double normality(const Warp& warp, std::vector<double> values) {
  const auto count = static_cast<double>(values.size());
  double log_slopes = 0;
  for (double& x : values) {
    log_slopes += warp.apply(x);
  }
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double x : values) {
    squares += square(x - mean);
  }
  return squares > 0 ? log_slopes / count - std::log(squares / count) / 2 : -infinity;
}

/// Where a support would end below the values (`sign` 1) or above them (-1): as far beyond the
/// last as the last few are apart. That gap is the bend's width.
Warp::Bend edge(Columns columns, double sign) {
  std::vector<double> values;
  for (const std::vector<double>& column : columns) {
    std::transform(column.begin(), column.end(), std::back_inserter(values),
                   [=](double x) { return sign * x; });
  }
  const Index last = std::min<Index>(std::ssize(values) - 1, 4);
  std::partial_sort(values.begin(), values.begin() + last + 1, values.end());
  const double gap = std::max(
      bounded_difference(values[last], values[0]) / static_cast<double>(last), smallest_normal);
  return {sign * bounded_difference(values[0], gap), gap};
}

std::vector<Bends> candidates(Columns columns, const Spread& spread) {
  std::vector<Bends> all;
  for (const double width : {0.25, 0.5, 1.0, 2.0, 4.0}) {
    all.push_back(
        {{spread.centre, std::clamp(width * spread.scale, smallest_normal, largest_double)}});
  }
  const Warp::Bend lower = edge(columns, 1);
  const Warp::Bend upper = edge(columns, -1);
  for (const double power : {0.0, 0.14, 0.28, 0.42, 0.6}) {
    all.push_back({{lower.centre, lower.width, power}});
    all.push_back({{upper.centre, upper.width, power}});
    all.push_back({{lower.centre, lower.width, power}, {upper.centre, upper.width, power}});
  }
  for (const double shift : {0.05, 0.25, 1.0, 4.0}) {
    all.push_back({{bounded_difference(lower.centre, shift * spread.scale), lower.width}});
    all.push_back({{bounded_difference(upper.centre, -shift * spread.scale), upper.width}});
  }
  return all;
}

Warp standardised(Bends bends, std::vector<double> values) {
  for (double& x : values) {
    x = bent(bends, x).first;
  }
  return {std::move(bends), spread_of(std::move(values))};
}

}  // namespace

double Warp::apply(double& x) const {
  const auto [y, log_slope] = bends.empty() ? std::pair(x, 0.0) : bent(bends, x);
  x = spread.standardise(y);
  return log_slope - std::log(spread.scale);
}

Warp linear_warp(Columns columns) { return {.spread = spread_of(pooled(columns))}; }

Warp normalising_warp(Columns columns) {
  std::vector<std::vector<double>> outlines;
  std::transform(columns.begin(), columns.end(), std::back_inserter(outlines), outline);
  const auto score = [&](const Warp& warp) {
    double sum = 0;
    for (const std::vector<double>& values : outlines) {
      sum += normality(warp, values) / static_cast<double>(outlines.size());
    }
    return sum;
  };
  const std::vector<double> values = pooled(columns);
  Warp best = linear_warp(columns);
  // A bend must gain more than it could by chance.
  double best_score = score(best) + 0.004 + 4 / static_cast<double>(values.size());
  for (Bends& bends : candidates(columns, best.spread)) {
    Warp warp = standardised(std::move(bends), pooled(outlines));
    if (const double found = score(warp); found > best_score) {
      best_score = found;
      best = std::move(warp);
    }
  }
  return best;
}

}  // namespace relent::detail
