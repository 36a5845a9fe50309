// Given the edges of a triangular distribution, its likeliest mode is a point of the data (Oliver,
// 1972). The edges are searched for by the logs of their gaps from the data.
#include <algorithm>
#include <cmath>

#include "distributions/fit/fit_rules.hpp"
#include "math/arrays.hpp"
#include "math/constants.hpp"
#include "math/maximise.hpp"

namespace relent::detail::inline fit {
namespace {

/// The mean log likelihood less log 2, and the c that gives it, which is `c` if that is fixed.
std::pair<double, double> best_mode(const FitSample& data, double loc, double scale,
                                    std::optional<double> c) {
  const std::span<const double> x = data.values();
  const auto n = static_cast<double>(x.size());
  const auto weight = [&](std::size_t i) {
    return (data.weights().empty() ? 1 : data.weights()[i]) / n;
  };
  std::vector<double> logs(2 * x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    logs[2 * i] = std::max(x[i] - loc, 0.0) / scale;
    logs[2 * i + 1] = std::max(scale - (x[i] - loc), 0.0) / scale;
  }
  log_abs_each(std::ssize(logs), logs.data(), logs.data());
  // The sums of the falling terms from each point on.
  std::vector<double> falling(x.size() + 1);
  for (std::size_t i = x.size(); i-- > 0;) {
    falling[i] = falling[i + 1] + weight(i) * logs[2 * i + 1];
  }
  std::pair best{-infinity, c.value_or(0.5)};
  double rising = 0;
  double below = 0;
  // The mode lies between the points before i and the others.
  const auto consider = [&](std::size_t i, double mode, double log_mode, double log_rest) {
    const double value = rising + falling[i] - std::log(scale) - (i == 0 ? 0 : below * log_mode) -
                         (i == x.size() ? 0 : (1 - below) * log_rest);
    best = value > best.first ? std::pair(value, mode) : best;
  };
  for (std::size_t i = 0; i <= x.size(); ++i) {
    const double before = i == 0 ? 0 : (x[i - 1] - loc) / scale;
    const double after = i == x.size() ? 1 : (x[i] - loc) / scale;
    if (c ? before <= *c && *c <= after : i == 0 || i == x.size()) {
      const double mode = c.value_or(i == 0 ? 0 : 1);
      consider(i, mode, std::log(mode), std::log1p(-mode));
    } else if (!c) {
      consider(i, after, logs[2 * i], logs[2 * i + 1]);
    }
    if (i < x.size()) {
      rising += weight(i) * logs[2 * i];
      below += weight(i);
    }
  }
  return best;
}

}  // namespace

FitRules::Found estimate_triangular(const FitSample& data, FitValues& values) {
  const double range = data.most() - data.least();
  const auto edges = [&](const std::vector<double>& v) {
    const double slack = values.scale.value_or(0) - range;
    const double loc = values.loc ? *values.loc
                                  : data.least() - (values.scale ? slack / (1 + std::exp(-v[0]))
                                                                 : range * std::exp(v[0]));
    return std::pair(loc,
                     values.scale ? *values.scale : (data.most() - loc) * (1 + std::exp(v.back())));
  };
  const Objective profile = [&](const std::vector<double>& v) {
    return best_mode(data, edges(v).first, edges(v).second, values.shapes[0]).first;
  };
  // Each mode has its own maximum, and one at an edge has that edge on a point.
  const std::size_t free = (values.loc ? 0 : 1) + (values.scale ? 0 : 1);
  MaximiseResult best{.at = std::vector<double>(free), .value = -infinity};
  for (const auto& [first, last] :
       {std::pair{-2, -2}, {-4, -4}, {-2, -5}, {-5, -2}, {-40, -3}, {-3, -40}}) {
    std::vector<double> start{static_cast<double>(values.loc ? last : first),
                              static_cast<double>(last)};
    start.resize(free);
    const MaximiseResult found = maximise(profile, start);
    best = found.value > best.value ? found : best;
  }
  const auto [loc, scale] = edges(best.at);
  values = {{best_mode(data, loc, scale, values.shapes[0]).second}, loc, scale};
  return FitRules::Found::maximum;
}

}  // namespace relent::detail::inline fit
