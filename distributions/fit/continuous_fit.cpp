// The fit of a family with loc and scale: what is fixed, the units that the search works in, and
// the refusals.
#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/composite/composite.hpp"
#include "distributions/families/families.hpp"
#include "distributions/fit/fit.hpp"
#include "distributions/fit/fit_rules.hpp"
#include "distributions/fit/likelihood_search.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline fit {
namespace {

using Numbers = std::vector<double>;

[[noreturn]] void refuse_fit(const Family& family, const std::string& reason) {
  refuse("cannot fit " + std::string(family.name) + ": " + reason);
}

/// The standard support of the distributions that share the fixed shapes.
Interval standard_edges(const Family& family, const FitRules& rules, const Arguments& arguments,
                        const FitValues& fixed) {
  Arguments standard(arguments.begin(), arguments.end() - 2);
  for (const std::string_view name : rules.signed_shapes) {
    if (!fixed.shapes[find_parameter(family, name)]) {
      return {-infinity, infinity};
    }
  }
  standard.insert(standard.end(), {0, 1});
  return Access::model(family.make(standard)).support_of(0).value_or(Interval{-infinity, infinity});
}

FitValues fixed_values(const Model& model, const FixedParameters& fixed) {
  std::vector<std::optional<double>> values;
  for (const ParameterInfo& parameter : model.family().parameters) {
    values.push_back(fixed.contains(parameter.name, is_fixed_by_default(model, parameter.name))
                         ? std::optional(model.argument(std::ssize(values)).number())
                         : std::nullopt);
  }
  return {{values.begin(), values.end() - 2}, values[values.size() - 2], values.back()};
}

/// Refuses data that no choice of the free parameters brings into the support.
void require_reachable(const Family& family, Interval edges, const FitSample& data,
                       const FitValues& fixed) {
  if (fixed.loc) {
    const auto reach = [&](double edge, double outwards) {
      return fixed.scale           ? *fixed.loc + edge * *fixed.scale
             : edge * outwards > 0 ? outwards * infinity
                                   : *fixed.loc;
    };
    const Interval support{reach(edges.lower, -1), reach(edges.upper, 1)};
    if (data.least() < support.lower || data.most() > support.upper) {
      refuse_fit(family,
                 "the point " +
                     format_number(data.least() < support.lower ? data.least() : data.most()) +
                     " is outside the support, which the fixed parameters keep within " +
                     format_number(support.lower) + " to " + format_number(support.upper));
    }
  } else if (fixed.scale &&
             data.most() - data.least() > *fixed.scale * (edges.upper - edges.lower)) {
    refuse_fit(family, "the data run from " + format_number(data.least()) + " to " +
                           format_number(data.most()) +
                           ", which is wider than the support at the " + "fixed scale " +
                           format_number(*fixed.scale));
  }
}

/// The change of variable (x - origin) / 2^exponent, which brings typical distances near 1.
struct Units {
  double origin = 0;
  int exponent = 0;

  [[nodiscard]] double measure(double x) const {
    return std::ldexp(x, -exponent) - std::ldexp(origin, -exponent);
  }
  [[nodiscard]] double place(double y) const {
    return std::ldexp(y + std::ldexp(origin, -exponent), exponent);
  }
};

Units units_for(Interval edges, const FitSample& data, const FitValues& fixed) {
  const double centre = fixed.loc.value_or(edges.lower == 0 ? data.least() : data.quantile(0.5));
  const FitSample distances = data.distances_from(centre);
  const auto exponent_of = [](double x) { return std::clamp(std::ilogb(x), -1074, 1023); };
  const double typical = distances.quantile(0.5) > 0 ? distances.quantile(0.5)
                         : distances.most() > 0      ? distances.most()
                                                     : fixed.scale.value_or(1);
  // Sums of the largest numbers must not overflow, nor the smallest distance underflow.
  const double largest = std::max(
      {std::abs(data.least()), std::abs(data.most()), std::abs(centre), fixed.scale.value_or(0)});
  int exponent = exponent_of(typical);
  if (distances.least() > 0) {
    exponent = std::min(exponent, exponent_of(distances.least()) + 900);
  }
  // Taking off a median that is small beside the spread gains nothing, and rounds the data.
  const bool stays = fixed.loc || (edges.lower != 0 && std::abs(centre) / 4 < typical);
  return {stays ? 0 : centre, std::max(exponent, exponent_of(largest) - 900)};
}

/// Rounding can leave a point just outside an edge that was fitted to it, or on one where the
/// density is 0. Tries the neighbouring doubles of a free loc and scale.
std::optional<Numbers> nearest_possible(const Family& family, const Numbers& numbers,
                                        const FitSample& data, const FitValues& fixed) {
  const std::size_t loc = numbers.size() - 2;
  const auto spacing = [](double x) { return std::nextafter(std::abs(x), infinity) - std::abs(x); };
  const double coarse = std::max(spacing(numbers[loc]), spacing(numbers.back()));
  for (const double step : {0.0, spacing(numbers.back()), coarse, 4 * coarse}) {
    for (const auto& [shift, stretch] : {std::pair{0, 1}, {0, -1}, {-1, 0}, {1, 0}, {-1, 2}}) {
      Numbers near = numbers;
      near[loc] += fixed.loc ? 0 : shift * step;
      near.back() += fixed.scale ? 0 : stretch * step;
      if (std::isfinite(mean_log_likelihood(family, near, data))) {
        return near;
      }
    }
  }
  return std::nullopt;
}

/// Where the edges are far from loc or close together in units of the scale, no neighbouring double
/// moves both outwards. This moves them by a few roundings of the data, with loc free.
std::optional<Numbers> widened(const FitProblem& problem, const Numbers& numbers,
                               const FitSample& data, const FitValues& fixed) {
  const auto [lower, upper] = problem.edges;
  const std::size_t loc = numbers.size() - 2;
  const double rounding =
      epsilon * std::max({std::abs(data.least()), std::abs(data.most()), std::abs(numbers[loc])});
  for (int doublings = -1; doublings < 5 && !fixed.loc; ++doublings) {
    const double gap = std::ldexp(rounding, doublings);
    Numbers near = numbers;
    near.back() += fixed.scale ? 0 : 2 * gap / (upper - lower);
    near[loc] += std::isfinite(lower) ? -gap - lower * (near.back() - numbers.back()) : gap;
    if (std::isfinite(mean_log_likelihood(*problem.family, near, data))) {
      return near;
    }
  }
  return std::nullopt;
}

/// What is wrong with the data, where that explains a failure better than the search can.
std::optional<std::string> degeneracy_of(const FitSample& data, Interval edges,
                                         const FitValues& fixed) {
  if (fixed.loc) {
    for (const double edge : {edges.lower, edges.upper}) {
      const double at = *fixed.loc + (edge == 0 ? 0 : edge * fixed.scale.value_or(not_a_number));
      if (at == data.least() || at == data.most()) {
        return "the point " + format_number(at) +
               " is on the fixed edge of the support, where the likelihood is 0 or unbounded";
      }
    }
  }
  if (data.least() < data.most()) {
    return std::nullopt;
  }
  return (data.values().size() == 1 ? "there is only one point, " : "all the points equal ") +
         format_number(data.least()) + ", so the likelihood has no maximum";
}

}  // namespace

bool is_fixed_by_default(const Model& model, std::string_view name) {
  const Family& family = model.family();
  if (model.is_of(affine_family()) || model.is_of(truncated_family())) {
    return name != "base";
  }
  if (family.parameters.back().name != "scale") {
    return (name == "loc" && model.space() == Space::discrete) ||
           (name == "n" && !model.is_of(negative_binomial_family()));
  }
  if (const auto names = fit_rules(family).fixed_by_default) {
    return std::ranges::count(*names, name) > 0;
  }
  return std::isfinite(model.support().lower) &&
         (name == "loc" || (name == "scale" && std::isfinite(model.support().upper)));
}

AnyDistribution fit_continuous(const Model& model, const Observations& data,
                               const FixedParameters& fixed) {
  const Family& family = model.family();
  FitProblem problem{&family, fit_rules(family)};
  const FitValues given = fixed_values(model, fixed);
  problem.edges = standard_edges(family, problem.rules, model.arguments(), given);
  const FitSample sample(data.column(0), {data.weights.begin(), data.weights.end()});
  require_reachable(family, problem.edges, sample, given);
  if (given.loc && given.scale &&
      std::count(given.shapes.begin(), given.shapes.end(), std::nullopt) == 0) {
    return family.make(model.arguments());
  }
  const std::optional<std::string> fault = degeneracy_of(sample, problem.edges, given);
  if (fault && !given.loc && !given.scale) {
    refuse_fit(family, *fault);
  }

  const Units units = units_for(problem.edges, sample, given);
  Numbers measured(sample.values().size());
  std::transform(sample.values().begin(), sample.values().end(), measured.begin(),
                 [&](double x) { return units.measure(x); });
  FitValues scaled = given;
  if (given.loc) {
    scaled.loc = units.measure(*given.loc);
  }
  if (given.scale) {
    scaled.scale = std::ldexp(*given.scale, -units.exponent);
  }
  FitOutcome outcome =
      search_likelihood(problem, FitSample(std::move(measured), sample.weights()), scaled);
  if (!outcome.failure.empty()) {
    refuse_fit(family, fault.value_or(outcome.failure));
  }

  Numbers& numbers = outcome.numbers;
  double& loc = numbers[numbers.size() - 2];
  loc = given.loc.value_or(units.place(loc));
  numbers.back() = given.scale.value_or(std::ldexp(numbers.back(), units.exponent));
  std::optional<Numbers> possible = nearest_possible(family, numbers, sample, given);
  if (!possible) {
    possible = widened(problem, numbers, sample, given);
  }
  if (!possible) {
    refuse_fit(family, fault.value_or("the likelihood is not finite at any parameters that "
                                      "doubles can hold near its maximum"));
  }
  return family.make(Arguments(possible->begin(), possible->end()));
}

}  // namespace relent::detail::inline fit
