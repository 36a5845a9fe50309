#include "estimators/monte_carlo/controls.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "distributions/closed_forms/closed_forms.hpp"
#include "divergence/finiteness/supports.hpp"
#include "estimators/partition/quantile_grid.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline monte_carlo {

void ratio_control(Index n, const double* log_ratio, double* out) {
  transform(
      n, [](V r, Out result) HWY_ATTR { result = expm1(-r); }, log_ratio, into(out));
}

void moment_control(Index n, const double* x, double centre, double factor, bool squared,
                    double* out) {
  const auto kernel = [=](V value, Out result) HWY_ATTR {
    const V z = (value - centre) * factor;
    result = squared ? z * z - 1 : z;
  };
  transform(n, kernel, x, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline monte_carlo
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline monte_carlo {
namespace {

HWY_EXPORT(ratio_control);
HWY_EXPORT(moment_control);

// A finite fourth moment is not enough: a large one lets a few draws decide the fit, and the error
// bar then comes out too small.
constexpr double most_kurtosis = 12;
constexpr double most_kurtosis_for_square = 1.5;
constexpr double most_log_fourth_moment = 7;

bool is_built_in(const Model& model) {
  return std::ranges::all_of(flattened_components(model), &Model::is_built_in);
}

// The fourth moment of q/p under p is the integral of q^4 / p^3.
bool allows_ratio(const Pair& pair, Source source) {
  const Source other = opposite(source);
  if (!is_built_in(pair.p) || !is_built_in(pair.q) || mass_outside(pair, other)) {
    return false;
  }
  if (const std::optional<double> log_moment =
          closed_form_log_affinity(pair[other], pair[source], 4)) {
    return *log_moment < most_log_fourth_moment;
  }
  return pair.p.dimension() == 1 &&
         check_tail_integral(pair, other, {.rate = 3}, 1).finiteness == Finiteness::finite;
}

/// About how many densities the entropy takes. That of a mixture is an integral or a sum.
double cost_of_entropy(const Model& model) {
  double cost = 0;
  if (model.dimension() > 1) {
    for (Index i = 0; i < model.dimension(); ++i) {
      const SharedModel marginal = model.marginal_of(i);
      cost = std::max(cost, marginal ? cost_of_entropy(*marginal) : 0);
    }
  } else if (const auto leaves = flattened_components(model); leaves.size() > 1) {
    for (const Model* leaf : leaves) {
      const std::optional<Moments> moments =
          leaf->space() == Space::discrete ? leaf->moments_of(0) : std::nullopt;
      cost += 4096 + (moments ? 20 * std::sqrt(moments->variance) : 0);
    }
  }
  return cost;
}

// Every built-in density falls as a power or faster, so its logarithm has every moment.
std::optional<double> usable_entropy(const Model& model, Index n_samples) {
  // With a tolerance the count is only a cap.
  const auto budget = static_cast<double>(std::min(n_samples, Index{1} << 20));
  const std::optional<double> entropy =
      is_built_in(model) && cost_of_entropy(model) <= budget ? model.known_entropy() : std::nullopt;
  return entropy && std::isfinite(*entropy) ? entropy : std::nullopt;
}

bool has_every_moment(const Model& model, Index coordinate) {
  const std::optional<Interval> support = model.support_of(coordinate);
  const SharedModel marginal = model.dimension() > 1 ? model.marginal_of(coordinate) : nullptr;
  const Model* line = model.dimension() > 1 ? marginal.get() : &model;
  const auto beats_powers = [](const TailTerm& term) {
    return term.coefficient < 0 && (term.rate > 0 || term.power > 0 || term.log_power > 1);
  };
  const auto is_light = [&](double end, Tail tail) {
    return std::isfinite(end) ||
           (line != nullptr &&
            std::ranges::any_of(line->tail_expansion(end, tail).value_or(TailExpansion{}),
                                beats_powers));
  };
  return support && is_light(support->lower, Tail::lower) && is_light(support->upper, Tail::upper);
}

void add_moments(const Model& model, std::vector<Control>& controls) {
  std::vector<Control> squares;
  for (Index i = 0; i < model.dimension(); ++i) {
    const std::optional<Moments> moments = model.moments_of(i);
    if (!moments || !(moments->excess_kurtosis < most_kurtosis)) {
      continue;
    }
    // The rounded x must resolve the spread.
    const double spread = std::sqrt(moments->variance);
    if (!std::isnormal(moments->variance) || !(spread > 1e-6 * std::abs(moments->mean))) {
      continue;
    }
    controls.push_back({Control::Kind::coordinate, i, moments->mean, spread});
    if (moments->excess_kurtosis < most_kurtosis_for_square && has_every_moment(model, i)) {
      squares.push_back({Control::Kind::square, i, moments->mean, spread});
    }
  }
  controls.insert(controls.end(), squares.begin(), squares.end());
}

}  // namespace

void Control::evaluate(const Points& points, const double* log_density, const double* log_ratio,
                       double* out) const {
  if (kind == Kind::ratio) {
    HWY_DYNAMIC_DISPATCH(ratio_control)(points.size(), log_ratio, out);
    return;
  }
  const double* x = kind == Kind::log_density ? log_density : points.values(coordinate).data();
  HWY_DYNAMIC_DISPATCH(moment_control)
  (points.size(), x, centre, 1 / spread, kind == Kind::square, out);
}

std::vector<Control> controls_of(const Task& task, Source source, Index room) {
  const Model& model = task.pair[source];
  std::vector<Control> controls;
  if (allows_ratio(task.pair, source)) {
    controls.push_back({Control::Kind::ratio});
  }
  if (const std::optional<double> entropy = usable_entropy(model, task.n_samples)) {
    controls.push_back({.kind = Control::Kind::log_density, .centre = -*entropy});
  }
  // A few coordinates among many explain too little to pay for their sums.
  if (model.dimension() <= room) {
    add_moments(model, controls);
  }
  controls.resize(std::min(std::ssize(controls), room));
  return controls;
}

}  // namespace relent::detail::inline monte_carlo
#endif
