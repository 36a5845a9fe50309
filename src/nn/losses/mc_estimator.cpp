// A divergence is the integral of F(x, y), a function of the two densities, and only their relative
// shift and scale matter. So either may be taken to move, x, while y stays fixed. The derivative
// is then the mean of dF/dx times the score of x, plus the step in F at each jump of x.
// No derivative of y is needed.
//
// - KL(y, x): F = -y log x. The weight of the score is -1 on draws from y: the pathwise gradient.
// - KL(x, y): F = -x (log y - baseline), and the entropy's derivative is known: the score-function
//   gradient. The baseline is log y at a fixed point of x, so it adds no bias.
// - JS, with the mixture a x + c y and v = c y / (a x): up to multiples of x and y, whose integrals
//   are constant, F = -c x log(1 + v) - a y log(1 + 1 / v). It vanishes unless the two overlap, and
//   so does the noise. Both sides draw, and each draw has the weight dF/dx * x / (x + y).
#include "nn/losses/mc_estimator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/checks.hpp"
#include "math/arrays.hpp"
#include "nn/losses/mc_kernels.hpp"

namespace relent::detail::inline losses {
namespace {

/// x e^log_factor, where the factor alone may overflow or underflow.
double times_exp(double x, double log_factor) { return Scaled{x, log_factor}.plain(); }

double mixture_weight(Source side, double alpha) {
  return std::max(side == Source::p ? alpha : 1 - alpha, 1e-300);
}

}  // namespace

McWeightDivergence::McWeightDivergence(const SamplingPlan& plan, double prior_mu,
                                       double prior_sigma, RandomStream& stream)
    : plan_(plan),
      pair_(plan.pair()),
      prior_mu_(prior_mu),
      prior_sigma_(prior_sigma),
      log_prior_sigma_(std::log(prior_sigma)),
      stream_(stream),
      differentiated_weight_(mixture_weight(plan.differentiated, plan.alpha)),
      other_weight_(mixture_weight(opposite(plan.differentiated), plan.alpha)) {}

double McWeightDivergence::sum(Index count, const double* mu, const double* rho, double* grad_mu,
                               double* grad_rho) {
  const bool with_gradient = grad_mu != nullptr;
  const Index copies = std::min(plan_.samples, batch_size / count);
  const Index entries = copies * count;
  set_maps(count, entries, mu, rho);
  const auto all_sums = {&sums_.value, &sums_.location, &sums_.scale, &sums_.extreme_location};
  for (Batch* sums : all_sums) {
    std::fill_n(*sums + 0, entries, 0.0);
  }
  for_each_piece(plan_.samples, copies, [&](Index /*start*/, Index draws) {
    for (const Source source : sources) {
      if (!plan_.is_kl_second(source)) {
        add_draws(source, draws * count, with_gradient);
      }
    }
  });
  for (Batch* sums : all_sums) {
    for (Index entry = entries - 1; entry >= count; --entry) {
      (*sums)[entry - count] += (*sums)[entry];
    }
  }
  if (with_gradient) {
    add_jumps(count);
  }

  double total = 0;
  for (Index i = 0; i < count; ++i) {
    const double shift = maps_.pivot(Source::q)[i];
    const bool is_valid = std::isfinite(mu[i]) && std::isfinite(rho[i]);
    double value = sums_.value[i] + (maps_.log_scale(Source::p)[i] - log_scale_[i]);
    if (!is_valid) {
      value = not_a_number;
    } else if (plan_.infinite_kl && plan_.infinite_kl->at(shift, log_scale_[i])) {
      value = infinity;
    } else if (!(value > -infinity)) {
      refuse(plan_.name + ": a log density of " + pair_.p.spec() + " or " + pair_.q.spec() +
             " is NaN, or is infinite at one of its own draws");
    }
    total += value;
    if (!with_gradient) {
      continue;
    }
    const double sign = plan_.differentiated == Source::p ? -1 : 1;
    const double location = plan_.differentiated == Source::p
                                ? times_exp(sums_.location[i], -differentiated_log_sigma(i))
                                : sums_.location[i] / prior_sigma_;
    // Scores that overflow in both directions leave no sign to report.
    const auto reported = [&](double derivative) {
      return !is_valid ? value : value == infinity || std::isnan(derivative) ? 0 : derivative;
    };
    grad_mu[i] = reported(sign * (location + sums_.extreme_location[i]));
    grad_rho[i] =
        reported(sign * (sums_.scale[i] + (uses_score_function() ? 1 : 0)) * dlog_sigma_drho_[i]);
  }
  return total;
}

void McWeightDivergence::set_maps(Index count, Index entries, const double* mu, const double* rho) {
  Batch shift;
  Batch log_scale;
  log_sigma_each(count, rho, log_scale_, dlog_sigma_drho_);
  for (Index i = 0; i < count; ++i) {
    shift[i] = (mu[i] - prior_mu_) / prior_sigma_;
    log_scale_[i] -= log_prior_sigma_;
    log_scale[i] = log_scale_[i];
  }
  if (uses_score_function() && plan_.differentiated == Source::p) {
    // The score-function gradient takes differences of the prior across the posterior, which round
    // to 0 if that is too narrow. At this width they keep 6 digits, and a smooth prior's mean moves
    // by 1e-9 at most.
    for (Index i = 0; i < count; ++i) {
      const double size = std::abs(shift[i]) + plan_.breaks_of_q.iqr;
      const double ratio = size / plan_.breaks_of_p.iqr;
      log_scale[i] = std::max(log_scale[i], std::log(0x1p-32 * ratio));
    }
  }
  maps_.assign(count, entries, shift, log_scale);
  if (uses_score_function()) {
    other_log_density_at(plan_.breaks_of(plan_.differentiated).median, entries, baseline_);
    std::replace_if(
        baseline_ + 0, baseline_ + entries, [](double x) { return !std::isfinite(x); }, 0.0);
  }
}

void McWeightDivergence::add_draws(Source source, Index n, bool with_gradient) {
  Points drawn = drawn_.first(n);
  const Points mapped = mapped_.first(n);
  pair_[source].draw(stream_, drawn);
  maps_.apply(source, drawn.detail_columns()[0], n, mapped.detail_columns()[0]);
  Batch own;
  Batch other;
  pair_[source].log_density(drawn, own.first(n));
  pair_[opposite(source)].log_density(mapped, other.first(n));

  const LogDensities logs{own, other, maps_.log_scale(source)};
  const double share = 1 / static_cast<double>(plan_.samples);
  const bool drawn_from_x = source == plan_.differentiated;
  Batch weight;
  if (!plan_.kl_first) {
    add_js_terms(n, logs, {differentiated_weight_, other_weight_, drawn_from_x}, share, sums_.value,
                 weight);
  } else {
    add_kl_terms(n, logs, share, sums_.value);
    if (drawn_from_x) {
      std::transform(other + 0, other + n, baseline_ + 0, weight + 0,
                     [=](double log_y, double baseline) { return share * (baseline - log_y); });
    } else {
      std::fill_n(weight + 0, n, -share);
    }
  }
  if (with_gradient) {
    add_scores_at(drawn_from_x ? drawn : mapped, weight);
  }
}

void McWeightDivergence::add_scores_at(const Points& points, double* weight) {
  const Index n = points.size();
  const Column& column = points.detail_columns()[0];
  const double* pivot = maps_.pivot(plan_.differentiated);
  Batch slope;
  pair_[plan_.differentiated].log_density_slope(points, slope.first(n));
  if (column.form == Column::Form::plain) {
    add_scores(n, weight, slope, column.x, pivot, sums_.location, sums_.scale);
    return;
  }
  Batch pivot_from_origin;
  for (Index i = 0; i < n; ++i) {
    pivot_from_origin[i] = pivot[i] - column.origin[i];
    const bool is_extreme = std::abs(column.offset[i]) > 1e290 || !std::isfinite(slope[i]);
    if (is_extreme && weight[i] != 0) {
      add_extreme_score(point_at(column, i), i, weight[i]);
      weight[i] = 0;
    }
  }
  add_scores(n, weight, slope, column.offset, pivot_from_origin, sums_.location, sums_.scale);
}

// The offset or the slope is out of a double's range, but their product is not. It is the
// derivative in log(offset), and a central difference is exact for a power law and a lognormal.
void McWeightDivergence::add_extreme_score(const Point& point, Index entry, double weight) {
  constexpr double step = 1.0 / 64;
  PointBuffer buffer(1, 2);
  const Points ends = buffer.first(2);
  for (const Index end : {0, 1}) {
    const double log_offset = point.log_offset + (end == 0 ? -step : step);
    set_point(ends.detail_columns()[0], end,
              {point.origin, std::copysign(std::exp(log_offset), point.offset), log_offset});
  }
  std::array<double, 2> logs{};
  pair_[plan_.differentiated].log_density(ends, logs);
  const double product = weight * (logs[1] - logs[0]) / (2 * step);
  const double weighted_slope = std::signbit(point.offset) ? -product : product;
  const double lead = point.origin - maps_.pivot(plan_.differentiated)[entry];
  sums_.extreme_location[entry] +=
      times_exp(weighted_slope, -point.log_offset - differentiated_log_sigma(entry));
  sums_.scale[entry] += weight + product + times_exp(weighted_slope * lead, -point.log_offset);
}

void McWeightDivergence::add_jumps(Index count) {
  for (const DensityBreak& jump : plan_.breaks_of(plan_.differentiated).points) {
    if (jump.below == jump.above || (jump.is_edge() && plan_.is_kl_second(plan_.differentiated))) {
      continue;
    }
    Batch log_ys;
    other_log_density_at(jump.at, count, log_ys);
    Batch below;
    Batch above;
    integrand(jump.below, log_ys, count, below);
    integrand(jump.above, log_ys, count, above);
    for (Index i = 0; i < count; ++i) {
      const double step = above[i] - below[i];
      // It is not finite where the jump meets a pole or an edge, and there is no derivative there.
      if (std::isfinite(step)) {
        sums_.location[i] += step;
        sums_.scale[i] += step * (jump.at - maps_.pivot(plan_.differentiated)[i]);
      }
    }
  }
}

void McWeightDivergence::integrand(double log_x, const double* log_ys, Index n, double* out) const {
  if (log_x == -infinity) {
    std::fill_n(out, n, 0.0);
    return;
  }
  if (uses_score_function()) {
    const double x = std::exp(log_x);
    std::transform(log_ys, log_ys + n, baseline_ + 0, out,
                   [=](double log_y, double baseline) { return x * (baseline - log_y); });
    return;
  }
  std::transform(log_ys, log_ys + n, maps_.log_scale(plan_.differentiated), out, std::plus());
  if (plan_.kl_first) {
    exp_each(n, out, out);
    std::transform(out, out + n, out, [=](double y) { return -y * log_x; });
  } else {
    js_integrand_each(n, log_x, out, {differentiated_weight_, other_weight_}, out);
  }
}

void McWeightDivergence::other_log_density_at(double point, Index n, double* out) {
  Points points = drawn_.first(n);
  const Points mapped = mapped_.first(n);
  std::ranges::fill(points.values(), point);
  maps_.apply(plan_.differentiated, points.detail_columns()[0], n, mapped.detail_columns()[0]);
  pair_[opposite(plan_.differentiated)].log_density(mapped, {out, static_cast<std::size_t>(n)});
}

double McWeightDivergence::differentiated_log_sigma(Index entry) const {
  return log_prior_sigma_ +
         (plan_.differentiated == Source::p ? maps_.log_scale(Source::p)[entry] : 0);
}

}  // namespace relent::detail::inline losses
