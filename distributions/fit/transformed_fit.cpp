// Fits of a truncated or an affine distribution. Each starts from a fit of its base.
#include <algorithm>
#include <cmath>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/fit/fit_rules.hpp"
#include "distributions/fit/refinement.hpp"
#include "relent/composite.hpp"

namespace relent::detail::inline fit {

AnyDistribution fit_truncated(const Model& model, const Observations& data,
                              const FixedParameters& fixed) {
  const auto [least, most] = std::ranges::minmax(data.values);
  const double lower = fixed.contains("lower", true) ? model.argument(1).number() : least;
  const double upper = fixed.contains("upper", true) ? model.argument(2).number() : most;
  if (least < lower || most > upper) {
    refuse("cannot fit truncated: the point " + format_number(least < lower ? least : most) +
           " is outside the interval from " + format_number(lower) + " to " + format_number(upper));
  }
  const AnyDistribution& given = model.argument(0).distribution();
  return first_refinement(
      {[&] { return Truncated(fit_marginal(given, data, fixed.within("base")), lower, upper); },
       [&] { return Truncated(given, lower, upper); }},
      data, fixed);
}

AnyDistribution fit_affine(const Model& model, const Observations& data,
                           const FixedParameters& fixed) {
  const AnyDistribution& given = model.argument(0).distribution();
  const bool moves = !fixed.contains("loc", true) && given.space() != Space::discrete;
  const bool stretches = !fixed.contains("scale", true) && given.space() != Space::discrete;
  // A free map starts by matching quartiles, and widens until it holds the data.
  const FitSample sample(data.column(0), {data.weights.begin(), data.weights.end()});
  double loc = model.argument(1).number();
  double scale = model.argument(2).number();
  if (moves || stretches) {
    const Affine base(given);
    if (const double ratio =
            (sample.quantile(0.75) - sample.quantile(0.25)) / (base.icdf(0.75) - base.icdf(0.25));
        stretches && std::isnormal(ratio)) {
      scale = std::copysign(ratio, scale);
    }
    for (int round = 0; round < 60; ++round) {
      const Interval ends = Affine(given, 0, scale).support();
      const Interval room{sample.most() - ends.upper, sample.least() - ends.lower};
      const double margin =
          std::min((room.upper - room.lower) / 4, (sample.most() - sample.least()) / 20);
      if (moves && margin >= 0) {
        loc = std::clamp(sample.quantile(0.5) - scale * base.icdf(0.5), room.lower + margin,
                         room.upper - margin);
      }
      if (!stretches || (room.lower < loc && loc < room.upper)) {
        break;
      }
      scale *= 1.5;
    }
  }
  std::vector<double> values = data.column(0);
  std::ranges::for_each(values, [=](double& x) { x = (x - loc) / scale; });
  const auto fitted = [&] {
    return Affine(fit_marginal(given, {values, 1, data.weights}, fixed.within("base")), loc, scale);
  };
  return moves || stretches ? first_refinement({fitted}, data, fixed) : fitted();
}

}  // namespace relent::detail::inline fit
