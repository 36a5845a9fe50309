// Maximum likelihood for the discrete families.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "core/text.hpp"
#include "distributions/families/count_family.hpp"
#include "distributions/fit/fit.hpp"
#include "math/maximise.hpp"
#include "relent/discrete.hpp"
#include "relent/multivariate.hpp"

namespace relent::detail::inline fit {
namespace {

/// Further below the data than this, a step in loc moves the likelihood less than rounding does.
constexpr double furthest_fitted_loc = 0x1p16;

double mean_above(const Observations& data, double origin) {
  CompensatedSum sum;
  for (Index i = 0; i < data.size(); ++i) {
    sum.add(data.weight(i) * (data.values[i] - origin));
  }
  return sum.value() / static_cast<double>(data.size());
}

/// Fits loc, with the other parameters from `fitted_at(loc, mean count)`. No count may exceed
/// `greatest`, or be below `smallest`.
AnyDistribution fit_counts(const Model& model, const Observations& data,
                           const FixedParameters& fixed, double greatest,
                           const std::function<AnyDistribution(double, double)>& fitted_at,
                           double smallest = 0) {
  const std::string owner = "fit of " + std::string(model.family().name);
  const bool loc_is_fixed = fixed.contains("loc", true);
  const auto [least, most] = std::minmax_element(data.values.begin(), data.values.end());
  const double highest_loc = loc_is_fixed ? model.argument(-1).number() : *least - smallest;
  for (const double value : data.values) {
    require_whole(owner, "each number in the data", value, std::floor(highest_loc) + smallest,
                  highest_loc + greatest);
  }
  const auto below_by = [&](double shift) {
    return fitted_at(highest_loc - shift, mean_above(data, highest_loc - shift));
  };
  if (loc_is_fixed) {
    return below_by(0);
  }
  const auto likelihood = [&](double shift) {
    const std::vector<double> logs = below_by(shift).log_pdf(data.values);
    return mean_above({logs, 1, data.weights}, 0);
  };
  const bool is_open = greatest == infinity;
  const Interval shifts{0, is_open ? furthest_fitted_loc : greatest - (*most - *least)};
  const double best = least_where(shifts, 0, [&](double shift) {
    return likelihood(shift) > -infinity && likelihood(shift + 1) <= likelihood(shift);
  });
  if (is_open && best == shifts.upper) {
    refuse(owner + ": the likelihood still rises with loc " + format_number(best) +
           " below the data, so hold loc fixed");
  }
  return below_by(best);
}

}  // namespace

AnyDistribution fit_binomial(const Model& model, const Observations& data,
                             const FixedParameters& fixed) {
  if (!fixed.contains("n", true)) {
    refuse("fit of binomial: n must be held fixed, since its likelihood often has no maximum");
  }
  const double n = model.argument(0).number();
  const double p = model.argument(1).number();
  return fit_counts(model, data, fixed, n, [&](double loc, double mean_count) {
    return Binomial(n, fixed.contains("p") || n == 0 ? p : std::fmin(1, mean_count / n), loc);
  });
}

AnyDistribution fit_bernoulli(const Model& model, const Observations& data,
                              const FixedParameters& fixed) {
  return fit_counts(model, data, fixed, 1, [&](double loc, double mean_count) {
    return Bernoulli(fixed.contains("p") ? model.argument(0).number() : std::fmin(1, mean_count),
                     loc);
  });
}

AnyDistribution fit_geometric(const Model& model, const Observations& data,
                              const FixedParameters& fixed) {
  const auto fitted_at = [&](double loc, double mean_count) {
    return Geometric(
        fixed.contains("p") ? model.argument(0).number() : std::fmin(1, 1 / mean_count), loc);
  };
  return fit_counts(model, data, fixed, infinity, fitted_at, 1);
}

// Data that vary no more than a Poisson's lead n to its limit, where the two cannot be told apart.
AnyDistribution fit_negative_binomial(const Model& model, const Observations& data,
                                      const FixedParameters& fixed) {
  return fit_counts(model, data, fixed, infinity, [&](double loc, double mean_count) {
    const auto with_n = [&](double n) {
      return NegativeBinomial(
          n, fixed.contains("p") ? model.argument(1).number() : n / (n + mean_count), loc);
    };
    if (fixed.contains("n") || mean_count == 0) {
      return with_n(model.argument(0).number());
    }
    const double highest = std::log(1e8 * (1 + mean_count));
    const double log_n = golden_section_maximum(
        [&](double at) {
          return mean_above({with_n(std::exp(at)).log_pdf(data.values), 1, data.weights}, 0);
        },
        {std::log(mean_count) - 40, highest});
    return with_n(std::exp(log_n));
  });
}

AnyDistribution fit_poisson(const Model& model, const Observations& data,
                            const FixedParameters& fixed) {
  const double mu = model.argument(0).number();
  const double greatest = fixed.contains("mu") && mu == 0 ? 0 : infinity;
  return fit_counts(model, data, fixed, greatest, [&](double loc, double mean_count) {
    return Poisson(fixed.contains("mu") ? mu : mean_count, loc);
  });
}

AnyDistribution fit_categorical(const Model& model, const Observations& data,
                                const FixedParameters& fixed) {
  std::vector<double> shares(model.argument(0).vector().size());
  for (Index i = 0; i < data.size(); ++i) {
    const double value = data.values[i];
    require_whole("fit of categorical", "each number in the data", value, 0,
                  static_cast<double>(shares.size() - 1));
    shares[static_cast<Index>(value)] += data.weight(i);
  }
  for (double& share : shares) {
    share /= static_cast<double>(data.size());
  }
  return Categorical(fixed.contains("p") ? model.argument(0).vector() : shares);
}

AnyDistribution fit_multinomial(const Model& model, const Observations& data,
                                const FixedParameters& fixed) {
  constexpr std::string_view owner = "fit of multinomial";
  const auto total = [&](Index k) {
    const auto point = data.values.subspan(k * data.dimension, data.dimension);
    return std::accumulate(point.begin(), point.end(), 0.0);
  };
  const double n = fixed.contains("n", true) ? model.argument(0).number() : total(0);
  std::vector<double> shares(data.dimension);
  for (Index k = 0; k < data.size(); ++k) {
    for (Index i = 0; i < data.dimension; ++i) {
      shares[i] += data.weight(k) * require_whole(owner, "each number in the data",
                                                  data.values[k * data.dimension + i], 0);
    }
    if (total(k) != n) {
      refuse_value(owner, "the sum of each point", "n = " + ParameterValue(n).spec(), total(k));
    }
  }
  if (fixed.contains("p") || n == 0) {
    return Multinomial(n, model.argument(1).vector());
  }
  for (double& share : shares) {
    share /= n * static_cast<double>(data.size());
  }
  return Multinomial(n, shares);
}

}  // namespace relent::detail::inline fit
