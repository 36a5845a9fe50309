// Each continuous family's maximum-likelihood estimate where it has a closed form, and otherwise
// a start for the search. The table at the end says which family has which.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "distributions/families/families.hpp"
#include "distributions/fit/likelihood_search.hpp"
#include "math/constants.hpp"
#include "math/maximise.hpp"
#include "math/scalar.hpp"
#include "math/special/functions.hpp"

namespace relent::detail::inline fit {
namespace {

/// Starts from the shapes that match the mean and the variance.
FitRules::Found estimate_beta(const FitSample& data, FitValues& values) {
  if (values.loc) {
    const double mean = data.mean();
    const double deviation = data.deviation_about(mean);
    const double below = mean - *values.loc;
    const double above = fill(values.scale, data.most() + deviation - *values.loc) - below;
    const double sum = (below / deviation) * (above / deviation) - 1;
    fill(values.shapes[0], sum * below / (below + above));
    fill(values.shapes[1], sum * above / (below + above));
  }
  return FitRules::Found::start;
}

/// With both free the likelihood has one maximum (Copas 1975), but with the scale fixed it can have
/// one at each cluster. The search then starts from the best of many points of the data.
FitRules::Found estimate_cauchy(const FitSample& data, FitValues& values) {
  if (values.scale && !values.loc) {
    const std::size_t stride = 1 + data.values().size() / 256;
    double best = -infinity;
    for (std::size_t i = stride / 2; i < data.values().size(); i += stride) {
      const std::array numbers{data.values()[i], *values.scale};
      if (const double value = mean_log_likelihood(cauchy_family(), numbers, data); value > best) {
        best = value;
        values.loc = numbers[0];
      }
    }
  }
  return FitRules::Found::start;
}

/// Solves log a - ψ(a) = log(mean) - mean(log x), for positive x.
double likeliest_gamma_shape(const FitSample& x) {
  const double mean = x.mean();
  const double gap = x.mean_of([=](double each) { return expm1mx(log_of_ratio(each, mean)); });
  // Each round cuts the error to less than a fifth.
  double a = 0.5 / gap;
  for (int round = 0; round < 24 && std::isfinite(a); ++round) {
    a = scaled_digamma_gap(a) / gap;
  }
  return a;
}

FitRules::Found estimate_gamma(const FitSample& data, FitValues& values) {
  std::optional<double>& a = values.shapes[0];
  if (!values.loc || (!a && data.least() == *values.loc)) {
    return FitRules::Found::start;
  }
  if (!a && values.scale) {
    // A rough inverse of ψ, from its forms for large and for small a.
    const double mean_log = data.logs_from(*values.loc).mean() - std::log(*values.scale);
    a = mean_log > -2 ? std::exp(mean_log) + 0.5 : -1 / mean_log;
    return FitRules::Found::start;
  }
  const FitSample distances = data.distances_from(*values.loc);
  if (!a) {
    a = likeliest_gamma_shape(distances);
  }
  fill(values.scale, distances.mean() / *a);
  return FitRules::Found::maximum;
}

FitRules::Found estimate_chi_square(const FitSample& data, FitValues& values) {
  const auto times = [](std::optional<double> value, double factor) {
    return value ? std::optional(*value * factor) : std::nullopt;
  };
  FitValues gamma = values;
  gamma.shapes[0] = times(values.shapes[0], 0.5);
  gamma.scale = times(values.scale, 2);
  const FitRules::Found found = estimate_gamma(data, gamma);
  values.shapes[0] = values.shapes[0] ? values.shapes[0] : times(gamma.shapes[0], 2);
  values.scale = values.scale ? values.scale : times(gamma.scale, 0.5);
  return found;
}

FitRules::Found estimate_exponential(const FitSample& data, FitValues& values) {
  fill(values.scale, data.distances_from(fill(values.loc, data.least())).mean());
  return FitRules::Found::maximum;
}

/// Starts from the shape and the scale that give the median and the upper quartile (Pickands,
/// 1975).
FitRules::Found estimate_generalized_pareto(const FitSample& data, FitValues& values) {
  const FitSample excess = data.distances_from(values.loc.value_or(0));
  const double median = excess.quantile(0.5);
  const double by_quartiles = std::log2(excess.quantile(0.75) / median - 1);
  const double c =
      fill(values.shapes[0], std::isfinite(by_quartiles) ? std::max(by_quartiles, -0.7) : 0);
  const double scale = median * (std::abs(c) < 1e-9 ? 1 / log_two : c / std::expm1(c * log_two));
  fill(values.scale, std::max(scale, -1.01 * c * excess.most()));
  return FitRules::Found::start;
}

/// The mean of e^(side z) is 1 at the maximum, which gives loc from a start for the scale.
template <int side>
FitRules::Found estimate_gumbel(const FitSample& data, FitValues& values) {
  const double scale = fill(
      values.scale, data.deviation_about(values.loc.value_or(data.mean())) * std::sqrt(6.0) / pi);
  const double extreme = side > 0 ? data.most() : data.least();
  fill(values.loc, extreme + side * scale * std::log(data.mean_of([=](double x) {
                               return std::exp(side * (x - extreme) / scale);
                             })));
  return FitRules::Found::start;
}

FitRules::Found estimate_half_normal(const FitSample& data, FitValues& values) {
  fill(values.scale, data.deviation_about(fill(values.loc, data.least())));
  return FitRules::Found::maximum;
}

FitRules::Found estimate_inverse_gamma(const FitSample& data, FitValues& values) {
  if (!values.loc || data.least() == *values.loc) {
    return FitRules::Found::start;
  }
  std::vector<double> reciprocals;
  std::ranges::transform(data.values(), std::back_inserter(reciprocals),
                         [&](double x) { return 1 / (x - *values.loc); });
  FitValues gamma{values.shapes, 0, values.scale ? std::optional(1 / *values.scale) : std::nullopt};
  const FitRules::Found found =
      estimate_gamma(FitSample(std::move(reciprocals), data.weights()), gamma);
  values.shapes = gamma.shapes;
  fill(values.scale, 1 / gamma.scale.value_or(1));
  return found;
}

/// Free edges lie on the extreme points, a rounding outside if need be.
FitRules::Found estimate_log_uniform(const FitSample& data, FitValues& values) {
  if (!values.loc || (!values.scale && (values.shapes[0] || values.shapes[1]))) {
    return FitRules::Found::start;
  }
  const double scale = fill(values.scale, 1);
  const double slack = *values.loc == 0 && std::exp2(std::ilogb(scale)) == scale ? 0 : 2 * epsilon;
  fill(values.shapes[0], (data.least() - *values.loc) / scale * (1 - slack));
  fill(values.shapes[1], (data.most() - *values.loc) / scale * (1 + slack));
  return FitRules::Found::maximum;
}

/// Starts from the moments, away from a = 0, where the likelihood is always level.
FitRules::Found estimate_skew_normal(const FitSample& data, FitValues& values) {
  const double mean = data.mean();
  const double deviation = data.deviation_about(mean);
  const double skewness =
      data.mean_of([=](double x) { return std::pow((x - mean) / deviation, 3); });
  const double ratio = std::cbrt(std::clamp(std::abs(skewness), 0.02, 0.95) / (2 - pi / 2));
  const double delta = std::copysign(std::sqrt(pi / 2) * ratio / std::hypot(1.0, ratio), skewness);
  const double a = fill(values.shapes[0], delta / std::sqrt(1 - delta * delta));
  const double shift = std::sqrt(2 / pi) * a / std::hypot(1.0, a);
  fill(values.loc, mean - shift * fill(values.scale, deviation / std::sqrt(1 - shift * shift)));
  return FitRules::Found::start;
}

FitRules::Found estimate_inverse_gauss(const FitSample& data, FitValues& values) {
  if (!values.loc) {
    return FitRules::Found::start;
  }
  const FitSample distances = data.distances_from(*values.loc);
  const double mean = distances.mean();
  // The mean times the mean reciprocal, less 1.
  const double spread =
      distances.mean_of([=](double x) { return (x - mean) / x * ((x - mean) / mean); });
  std::optional<double>& mu = values.shapes[0];
  if (mu) {
    const double root = std::hypot(0.5, std::sqrt(1 + spread) / *mu);
    fill(values.scale, mean * (0.5 + root) / (1 + spread));
  } else {
    mu = mean / fill(values.scale, mean / spread);
  }
  return FitRules::Found::maximum;
}

FitRules::Found estimate_laplace(const FitSample& data, FitValues& values) {
  fill(values.scale, data.distances_from(fill(values.loc, data.quantile(0.5))).mean());
  return FitRules::Found::maximum;
}

FitRules::Found estimate_levy(const FitSample& data, FitValues& values) {
  if (!values.loc) {
    return FitRules::Found::start;
  }
  // The harmonic mean, in units of the least distance so that no reciprocal overflows.
  const double least = data.least() - *values.loc;
  fill(values.scale, least / data.mean_of([&](double x) { return least / (x - *values.loc); }));
  return FitRules::Found::maximum;
}

/// The mean distance follows an outlier as the maximum does, which quartiles would not.
FitRules::Found estimate_logistic(const FitSample& data, FitValues& values) {
  const double loc = fill(values.loc, data.quantile(0.5));
  fill(values.scale, data.distances_from(loc).mean() / (2 * log_two));
  return FitRules::Found::start;
}

FitRules::Found estimate_lognormal(const FitSample& data, FitValues& values) {
  if (!values.loc) {
    return FitRules::Found::start;
  }
  // Logarithms near 0 keep the digits of a small s.
  const double unit = values.scale.value_or(data.quantile(0.5) - *values.loc);
  const FitSample logs = data.logs_from(*values.loc, unit);
  const double centre = values.scale ? 0 : logs.mean();
  fill(values.scale, unit * std::exp(centre));
  fill(values.shapes[0], logs.deviation_about(centre));
  return FitRules::Found::maximum;
}

FitRules::Found estimate_normal(const FitSample& data, FitValues& values) {
  fill(values.scale, data.deviation_about(fill(values.loc, data.mean())));
  return FitRules::Found::maximum;
}

/// The likeliest b when the edge is at `edge`.
double likeliest_pareto_shape(const FitSample& data, double edge, double scale) {
  return 1 / data.mean_of([=](double x) {
    const double u = (x - edge) / scale;
    return u < infinity ? std::log1p(u) : log_of_ratio(x - edge, scale);
  });
}

/// With the edge on the least point. For a free b the likelihood is unbounded as the scale
/// vanishes, so this is the local maximum of greatest scale. It is not valid if there is none.
double likeliest_pareto_scale(const FitSample& data, std::optional<double> b) {
  const auto rises_at = [&](double scale) {
    const double mean =
        data.mean_of([&](double x) { return 1 / (1 + scale / (x - data.least())); });
    const double shape = b ? *b : likeliest_pareto_shape(data, data.least(), scale);
    return (shape + 1) * mean > 1;
  };
  // For a free b, anything past this is an exponential distribution to six digits.
  double high = std::min((data.most() - data.least()) * (b ? 2 * (*b + 1) : 1e6), largest_double);
  if (rises_at(high)) {
    return infinity;
  }
  double low = high / 2;
  while (low > 0 && !rises_at(low)) {
    high = low;
    low /= 2;
  }
  while (low > 0 && high - low > 2 * epsilon * high && std::isnormal(high - low)) {
    const double middle = low + (high - low) / 2;
    (rises_at(middle) ? low : high) = middle;
  }
  return low;
}

// The likelihood rises with loc and with scale, so if either is free the edge is the least point.
FitRules::Found estimate_pareto(const FitSample& data, FitValues& values) {
  const double edge = values.loc && values.scale ? *values.loc + *values.scale : data.least();
  if (!values.scale) {
    values.scale = values.loc ? edge - *values.loc : likeliest_pareto_scale(data, values.shapes[0]);
  }
  fill(values.loc, edge - *values.scale);
  fill(values.shapes[0], likeliest_pareto_shape(data, edge, *values.scale));
  return FitRules::Found::maximum;
}

/// The narrowest run of `count` points.
std::span<const double> densest_run(std::span<const double> sorted, std::size_t count) {
  std::span<const double> best = sorted.first(count);
  for (std::size_t i = 1; i + count <= sorted.size(); ++i) {
    const std::span<const double> run = sorted.subspan(i, count);
    best = run.back() - run.front() < best.back() - best.front() ? run : best;
  }
  return best;
}

// For a small df the quartiles are 2^(1 / df) widths of the peak away, and tell nothing of it. The
// search then starts from the densest points, and moves in units of their spread.
FitRules::Found estimate_student_t(const FitSample& data, FitValues& values) {
  const FitSample distances = data.distances_from(values.loc.value_or(data.quantile(0.5)));
  const double tail_index = log_two / std::log(distances.quantile(0.75) / distances.quantile(0.5));
  const double df = values.shapes[0].value_or(tail_index);
  const std::size_t size = data.values().size();
  if (df > 0 && df < 0.25 && size >= 4) {
    // A share 2 df of the mass has |w| < sinh(2).
    const auto count = static_cast<std::size_t>(2 * df * static_cast<double>(size));
    const std::span<const double> run = densest_run(data.values(), std::max<std::size_t>(count, 4));
    const double width = (run.back() - run.front()) / (2 * std::sinh(2.0));
    const auto numbers_at = [&](const std::vector<double>& variables) -> std::vector<double> {
      std::size_t next = 0;
      return {values.shapes[0] ? df : df * std::exp(variables[next++]),
              values.loc ? *values.loc : run[run.size() / 2] + width * variables[next++],
              values.scale ? *values.scale : width / std::sqrt(df) * std::exp(variables[next])};
    };
    const Objective objective = [&](const std::vector<double>& variables) {
      return mean_log_likelihood(student_t_family(), numbers_at(variables), data);
    };
    const int free = (values.shapes[0] ? 0 : 1) + (values.loc ? 0 : 1) + (values.scale ? 0 : 1);
    const MaximiseResult ascent = maximise(objective, std::vector<double>(free));
    if (ascent.end == MaximiseResult::End::maximum) {
      const std::vector<double> numbers = numbers_at(ascent.at);
      values = {{numbers[0]}, numbers[1], numbers[2]};
      return FitRules::Found::maximum;
    }
  }
  fill(values.shapes[0], df > 0 && df < 1 ? df : 4);
  return FitRules::Found::start;
}

/// With the scale fixed, every loc that covers the data is as likely, and the middle one is taken.
FitRules::Found estimate_uniform(const FitSample& data, FitValues& values) {
  const double slack = values.scale ? *values.scale - (data.most() - data.least()) : 0;
  fill(values.scale, data.most() - fill(values.loc, data.least() - slack / 2));
  return FitRules::Found::maximum;
}

FitRules::Found estimate_weibull(const FitSample& data, FitValues& values) {
  if (!values.loc) {
    return FitRules::Found::start;
  }
  const bool has_shape = values.shapes[0].has_value();
  const double most = data.most() - *values.loc;
  const FitSample logs = data.logs_from(*values.loc, most);
  // The log of a draw has the deviation π / (c √6).
  const double centre = values.scale ? log_of_ratio(*values.scale, most) : logs.mean();
  const double c = fill(values.shapes[0], pi / std::sqrt(6.0) / logs.deviation_about(centre));
  const double log_unit =
      std::log1p(logs.mean_of([=](double log_z) { return std::expm1(c * log_z); })) / c;
  fill(values.scale,
       log_unit > -700 ? most * std::exp(log_unit) : std::exp(std::log(most) + log_unit));
  return has_shape ? FitRules::Found::maximum : FitRules::Found::start;
}

/// For a chi distribution: Rayleigh has 2 degrees of freedom, and Maxwell has 3.
template <int freedom>
FitRules::Found estimate_chi(const FitSample& data, FitValues& values) {
  if (!values.loc) {
    return FitRules::Found::start;
  }
  fill(values.scale, data.deviation_about(*values.loc) / std::sqrt(freedom));
  return FitRules::Found::maximum;
}

}  // namespace

FitRules fit_rules(const Family& family) {
  using Names = std::vector<std::string_view>;
  static const std::pair<const Family& (*)(), FitRules> table[] = {
      {beta_family, {estimate_beta}},
      {cauchy_family, {estimate_cauchy}},
      {chi_square_family, {estimate_chi_square}},
      {exponential_family, {estimate_exponential}},
      {gamma_family, {estimate_gamma}},
      {generalized_extreme_family,
       {.estimate = estimate_generalized_extreme,
        .fixed_by_default = Names{},
        .signed_shapes = {"c"}}},
      {generalized_pareto_family,
       {.estimate = estimate_generalized_pareto,
        .fixed_by_default = Names{"loc"},
        .signed_shapes = {"c"},
        .has_loc_on_least_point = true}},
      {gumbel_l_family, {estimate_gumbel<1>}},
      {gumbel_r_family, {estimate_gumbel<-1>}},
      {half_normal_family, {estimate_half_normal}},
      {inverse_gamma_family, {estimate_inverse_gamma}},
      {inverse_gauss_family, {estimate_inverse_gauss}},
      {laplace_family, {estimate_laplace}},
      {levy_family, {estimate_levy}},
      {log_uniform_family, {.estimate = estimate_log_uniform, .signed_shapes = {"a", "b"}}},
      {logistic_family, {estimate_logistic}},
      {lognormal_family, {estimate_lognormal}},
      {maxwell_family, {estimate_chi<3>}},
      {normal_family, {estimate_normal}},
      {pareto_family, {estimate_pareto}},
      {rayleigh_family, {estimate_chi<2>}},
      {skew_normal_family, {.estimate = estimate_skew_normal, .signed_shapes = {"a"}}},
      {student_t_family, {.estimate = estimate_student_t, .has_limit_in_shape = true}},
      {triangular_family, {.estimate = estimate_triangular, .fixed_by_default = Names{}}},
      {truncated_normal_family,
       {.estimate = estimate_truncated_normal,
        .fixed_by_default = Names{"a", "b"},
        .signed_shapes = {"a", "b"}}},
      {uniform_family, {.estimate = estimate_uniform, .fixed_by_default = Names{}}},
      {weibull_family, {estimate_weibull}},
  };
  for (const auto& [listed, rules] : table) {
    if (&listed() == &family) {
      return rules;
    }
  }
  return {};
}

}  // namespace relent::detail::inline fit
