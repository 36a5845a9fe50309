// Monte Carlo with regression on control variates.
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "divergence/integrand_batch.hpp"
#include "divergence/log_ratio.hpp"
#include "engine/delta_method.hpp"
#include "estimators/monte_carlo/controls.hpp"
#include "estimators/monte_carlo/diagnostics.hpp"
#include "estimators/monte_carlo/monte_carlo.hpp"

namespace relent::detail::inline monte_carlo {
namespace {

// With fewer, the noise in the slopes spoils the error bar.
constexpr Index samples_per_control = 256;

/// The running moments of one batch of draws: a column for each integrand, and then each control.
RunningSums sums_of_draws(const Task& task, Source source, std::span<const Control> controls,
                          RandomStream& stream, Points& points) {
  Batch log_density;
  Batch log_ratio;
  draw_log_ratios(task.pair, source, stream, points, log_ratio, log_density);

  const std::size_t first_control = task.formula().integrands().size();
  std::array<Batch, RunningSums::max_columns - 1> room;
  std::array<ScaledValues, RunningSums::max_columns> all;
  for (std::size_t j = 0; j < controls.size(); ++j) {
    controls[j].evaluate(points, log_density, log_ratio, room[j]);
    all[first_control + j] = {room[j]};
  }
  IntegrandBatch columns(task.formula());
  std::ranges::copy(columns.sampled(source, points.size(), log_ratio), all.begin());
  return {points.size(), std::span(all).first(first_control + controls.size())};
}

/// Least squares, a control at a time. One is passed over if it is constant, if those before it
/// explain it, or if its mean is so far from 0 that the draws must have missed a part of it.
Residuals residuals_of(const RunningSums& sums, int first_control) {
  constexpr double least_new_variance = 1e-9;
  constexpr double most_standard_errors = 5;
  Residuals residuals(sums);
  for (int c = first_control; c < sums.columns(); ++c) {
    const double variance = residuals.covariance(c, c);
    const double std_error = std::sqrt(variance / static_cast<double>(sums.count()));
    if (std::isnormal(variance) && variance > least_new_variance * sums.covariance(c, c) &&
        std::abs(residuals.mean(c)) < most_standard_errors * std_error) {
      residuals.regress_on(c);
    }
  }
  return residuals;
}

PairEstimate regression_estimate(const Formula& formula, const Sums& sums, Index n_samples) {
  PairEstimate plain = delta_method(formula, sums);
  if (!std::isfinite(plain.value) || !std::isfinite(plain.std_error)) {
    return plain;
  }
  const auto integrals = static_cast<int>(formula.integrands().size());
  PairEstimate fitted = delta_method(
      formula, std::array{residuals_of(sums[0], integrals), residuals_of(sums[1], integrals)});
  if (!std::isfinite(fitted.value) || !std::isfinite(fitted.std_error)) {
    return plain;
  }
  // A fit that is perfect on the draws may fail on a part of mass 1/n that they missed. Nor can
  // sums of squares resolve a residual below the square root of their rounding.
  const auto n = static_cast<double>(n_samples);
  const double unseen =
      2 * std::min(plain.std_error * std::sqrt(n), 4 * std::abs(fitted.value)) / n;
  fitted.std_error = std::hypot(fitted.std_error, unseen, 1e-7 * plain.std_error);
  // A control whose own tail was missed moves the value by more than chance usually does.
  fitted.is_in_doubt = std::abs(fitted.value - plain.value) > 2.2 * plain.std_error;
  return fitted;
}

}  // namespace

PairEstimate estimate_by_cv(const Task& task) {
  const Formula& formula = task.formula();
  const Index room = std::min(RunningSums::max_columns - std::ssize(formula.integrands()),
                              task.n_samples / samples_per_control);
  std::array<std::vector<Control>, 2> controls;
  for (const Source source : sources) {
    if (room > 0 && task.variance != Finiteness::infinite && formula.draws_from(source)) {
      controls[static_cast<int>(source)] = controls_of(task, source, room);
    }
  }
  if (controls[0].empty() && controls[1].empty()) {
    PairEstimate result = estimate_by_mc(task);
    result.method = Method::cv;
    return result;
  }

  BlockLoop loop(task, [&](RandomStream& stream, Points points, Sums& sums) {
    for (const Source source : sources) {
      const auto side = static_cast<int>(source);
      if (formula.draws_from(source)) {
        sums[side].merge(sums_of_draws(task, source, controls[side], stream, points));
      }
    }
  });
  PairEstimate result = run_blocks(task, Method::cv, loop, [&](const Sums& sums, Index n_samples) {
    return regression_estimate(formula, sums, n_samples);
  });
  warn_of_heavy_tail(task, result);
  inflate_error_for_rounding(task, result);
  return result;
}

}  // namespace relent::detail::inline monte_carlo
