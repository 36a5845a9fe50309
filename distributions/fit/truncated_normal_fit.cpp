// The likelihood of a truncated normal rises as a free bound closes in, and is 0 once it passes a
// point. So free bounds are put on the ends of the data, and the search is over loc and scale.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "distributions/families/families.hpp"
#include "distributions/fit/likelihood_search.hpp"
#include "math/constants.hpp"
#include "math/maximise.hpp"

namespace relent::detail::inline fit {
namespace {

using Numbers = std::vector<double>;

/// An end of the data, moved outwards by more than rounding can move a bound.
double padded_end(const FitSample& data, bool upper, double loc) {
  const double end = upper ? data.most() : data.least();
  return end + (upper ? 8 : -8) * epsilon * (std::abs(end) + std::abs(loc));
}

/// With at least one bound free. If `touching`, the other is kept on its end of the data, which
/// takes the place of one variable.
std::optional<FitOutcome> search_with_free_bound(const FitSample& data, const FitValues& fixed,
                                                 bool touching) {
  const bool upper = fixed.shapes[1].has_value();
  const double bound = fixed.shapes[upper ? 1 : 0].value_or(infinity);
  if (touching && (std::isinf(bound) || (fixed.loc && fixed.scale))) {
    return std::nullopt;
  }
  const double mean = data.mean();
  const double unit = fixed.scale.value_or(data.deviation_about(fixed.loc.value_or(mean)));
  const bool moves_loc = !fixed.loc && !touching;
  const bool moves_scale = !fixed.scale && !(touching && fixed.loc);
  const auto numbers_at = [&](const Numbers& variables) -> Numbers {
    double scale = moves_scale ? unit * std::exp(variables.back()) : unit;
    double loc = moves_loc ? mean + unit * variables.front() : fixed.loc.value_or(0);
    if (touching && fixed.loc) {
      scale = (padded_end(data, upper, loc) - loc) / bound;
    } else if (touching) {
      loc = padded_end(data, upper, bound * scale) - bound * scale;
    }
    return {fixed.shapes[0].value_or((padded_end(data, false, loc) - loc) / scale),
            fixed.shapes[1].value_or((padded_end(data, true, loc) - loc) / scale), loc, scale};
  };
  const Objective objective = [&](const Numbers& variables) {
    return mean_log_likelihood(truncated_normal_family(), numbers_at(variables), data);
  };
  Numbers start((moves_loc ? 1 : 0) + (moves_scale ? 1 : 0));
  // A fixed bound may leave points outside at first.
  for (int i = 0; i < 40 && !start.empty() && objective(start) == -infinity; ++i) {
    if (moves_loc) {
      start.front() += std::ldexp(upper ? 0.25 : -0.25, i);
    } else {
      start.back() += (bound > 0) == upper ? 1 : -1;
    }
  }
  const MaximiseResult ascent = maximise(objective, start);
  if (ascent.end != MaximiseResult::End::maximum || !std::isfinite(ascent.value)) {
    return std::nullopt;
  }
  return FitOutcome{numbers_at(ascent.at), ascent.value};
}

/// The best scale with the lower bound `a` on the least point, which is `depth` below the mean: the
/// positive root of s^2 - a depth s - depth^2 - deviation^2.
double touching_scale(double a, double depth, double deviation) {
  const double half = a * depth / 2;
  const double spread = std::hypot(depth, deviation);
  const double sum = std::abs(half) + std::hypot(half, spread);
  return half > 0 ? sum : spread * (spread / sum);
}

/// With both bounds fixed, the log likelihood is a normal's, which is concave in 1 / scale and
/// loc / scale, and the bounds are linear constraints on those. Each can only raise the scale.
FitRules::Found estimate_between(double a, double b, const FitSample& data, FitValues& values) {
  if (values.loc) {
    const double least = data.least() - *values.loc;
    const double most = data.most() - *values.loc;
    const double smallest = std::max(a < 0 ? least / a : 0, b > 0 ? most / b : 0);
    double largest = infinity;
    if (a > 0 || b < 0) {
      largest = a > 0 ? least / a : most / b;
    }
    if (smallest > largest) {
      return FitRules::Found::start;
    }
    fill(values.scale, std::clamp(data.deviation_about(*values.loc), smallest, largest));
    return FitRules::Found::maximum;
  }
  const double mean = data.mean();
  const double deviation = data.deviation_about(mean);
  const double scale =
      fill(values.scale, std::max({deviation, touching_scale(a, mean - data.least(), deviation),
                                   touching_scale(-b, data.most() - mean, deviation),
                                   (data.most() - data.least()) / (b - a)}));
  values.loc =
      std::min(std::max(mean, std::fma(-b, scale, data.most())), std::fma(-a, scale, data.least()));
  return FitRules::Found::maximum;
}

}  // namespace

FitRules::Found estimate_truncated_normal(const FitSample& data, FitValues& values) {
  if (values.shapes[0] && values.shapes[1]) {
    return estimate_between(*values.shapes[0], *values.shapes[1], data, values);
  }
  std::optional<FitOutcome> best = search_with_free_bound(data, values, false);
  const std::optional<FitOutcome> touching = search_with_free_bound(data, values, true);
  if (touching && (!best || touching->value > best->value)) {
    best = touching;
  }
  if (best) {
    const Numbers& numbers = best->numbers;
    values = {{numbers[0], numbers[1]}, numbers[2], numbers[3]};
    return FitRules::Found::maximum;
  }
  fill(values.shapes[0], values.shapes[1].value_or(3) - 6);
  fill(values.shapes[1], values.shapes[0].value_or(-3) + 6);
  return FitRules::Found::start;
}

}  // namespace relent::detail::inline fit
