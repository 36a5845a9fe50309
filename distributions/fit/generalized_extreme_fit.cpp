// With a large |c| the outermost point is so near the edge that the likelihood is a thin, curved
// ridge in c, loc and scale. But the log of the distance from the edge is Gumbel with scale |c|, so
// the search is over that scale and the gap between the edge and the data.

#include <cmath>
#include <vector>

#include "distributions/families/families.hpp"
#include "distributions/fit/likelihood_search.hpp"
#include "math/constants.hpp"
#include "math/maximise.hpp"

namespace relent::detail::inline fit {
namespace {

using Numbers = std::vector<double>;

/// Below this |c|, the general search does well from c = 0.
constexpr double large_shape = 0.5;

/// Quantiles at which -log p falls by factors of 4 are spaced in the ratio 4^-c.
double shape_from_quantiles(const FitSample& data) {
  const double median = data.quantile(0.5);
  return std::log((median - data.quantile(0x1p-4)) / (data.quantile(std::exp2(-0.25)) - median)) /
         std::log(4);
}

struct EdgeFit {
  /// From the edge to the best loc.
  double log_distance;
  double mean_log_likelihood;
};

EdgeFit fit_from_edge(const FitSample& depths, double gap, double c) {
  const FitSample logs = depths.logs_from(-gap);
  const double extreme = c < 0 ? logs.least() : logs.most();
  const double centre = extreme + c * std::log(logs.mean_of([=](double log_distance) {
                                    return std::exp((log_distance - extreme) / c);
                                  }));
  const double mean = logs.mean();
  return {centre, (mean - centre) / c - mean - 1 - std::log(std::abs(c))};
}

/// Beyond c = 1 the likelihood always rises as the edge closes in (Smith 1985), so a maximum there
/// is made by rounding. A small sample may still have one at a smaller c.
FitRules::Found look_below_one(const FitSample& data, FitValues& values) {
  const FitProblem problem{
      &generalized_extreme_family(), {.signed_shapes = {"c"}}, {-infinity, infinity}};
  const FitOutcome outcome = search_likelihood(problem, data, values);
  if (!outcome.failure.empty() || outcome.numbers[0] > 1) {
    return FitRules::Found::unbounded;
  }
  values = {{outcome.numbers[0]}, outcome.numbers[1], outcome.numbers[2]};
  return FitRules::Found::maximum;
}

}  // namespace

FitRules::Found estimate_generalized_extreme(const FitSample& data, FitValues& values) {
  const bool shape_is_fixed = values.shapes[0].has_value();
  const double start = values.shapes[0].value_or(shape_from_quantiles(data));
  if (!(std::abs(start) > large_shape && std::isfinite(start))) {
    return FitRules::Found::start;
  }
  const double outermost = start < 0 ? data.least() : data.most();
  const FitSample depths = data.distances_from(outermost);
  const double unit = depths.quantile(0x1p-4);
  if (values.loc || values.scale || unit == 0) {
    values.shapes[0] = start;
    return FitRules::Found::start;
  }
  const auto gap_at = [=](const Numbers& at) { return unit * std::exp(at[0]); };
  const auto shape_at = [=](const Numbers& at) {
    return shape_is_fixed ? start : start * std::exp(at[1]);
  };
  const Objective objective = [&](const Numbers& at) {
    return fit_from_edge(depths, gap_at(at), shape_at(at)).mean_log_likelihood;
  };
  const MaximiseResult ascent = maximise(objective, Numbers(shape_is_fixed ? 1 : 2));
  const double c = shape_at(ascent.at);
  if (c > 1) {
    return look_below_one(data, values);
  }
  if (ascent.end != MaximiseResult::End::maximum) {
    return FitRules::Found::start;
  }
  const double gap = gap_at(ascent.at);
  const double scale = std::abs(c) * std::exp(fit_from_edge(depths, gap, c).log_distance);
  // The gap may be less than a rounding of loc, so the scale is set last, to put the edge in place.
  const long double beyond = std::copysign(gap, c);
  const auto loc = static_cast<double>((outermost - static_cast<long double>(scale) / c) + beyond);
  values = {
      {c}, loc, static_cast<double>(c * ((static_cast<long double>(outermost) - loc) + beyond))};
  return FitRules::Found::maximum;
}

}  // namespace relent::detail::inline fit
