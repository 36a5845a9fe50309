// A divergence is the integral of F(x, y), a function of the two densities, and only their relative
// placement matters. So either may be taken to move, x, while y stays fixed. The derivative is then
// the mean of dF/dx times the score of x, plus the step in F at each jump of x. Nothing is asked of
// y.
//
// - KL(y, x): F = -y log x. The weight of the score is -1 on draws from y: the pathwise gradient.
// - KL(x, y): F = -x (log y - baseline), and the entropy's derivative is known: the score-function
//   gradient. The baseline is log y at a fixed point of x, so it adds no bias.
// - JS, with the mixture a x + c y and v = c y / (a x): up to multiples of x and y, whose integrals
//   are constant, F = -c x log(1 + v) - a y log(1 + 1 / v). It vanishes unless the two overlap, and
//   so does the noise. Both sides draw, and each draw has the weight dF/dx * x / (x + y).
#include "nn/losses/sampled_estimator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/checks.hpp"
#include "math/arrays.hpp"
#include "nn/losses/sampled_kernels.hpp"

namespace relent::detail::inline losses {
namespace {

/// x e^log_factor, where the factor alone may leave the doubles.
double times_exp(double x, double log_factor) { return Scaled{x, log_factor}.plain(); }

double share_of(Source side, double alpha) {
  return std::max(side == Source::p ? alpha : 1 - alpha, 1e-300);
}

}  // namespace

WeightEstimator::WeightEstimator(const SamplingPlan& plan, double prior_mu, double prior_sigma,
                                 RandomStream& stream)
    : plan_(plan),
      pair_(plan.pair()),
      prior_mu_(prior_mu),
      prior_sigma_(prior_sigma),
      log_prior_sigma_(std::log(prior_sigma)),
      stream_(stream),
      mover_share_(share_of(plan.mover, plan.alpha)),
      fixed_share_(share_of(opposite(plan.mover), plan.alpha)) {}

double WeightEstimator::sum(Index count, const double* mu, const double* rho, double* by_mu,
                            double* by_rho) {
  const bool with_gradient = by_mu != nullptr;
  const Index copies = std::min(plan_.samples, batch_size / count);
  const Index slots = copies * count;
  place(count, slots, mu, rho);
  const auto all_sums = {&sums_.value, &sums_.location, &sums_.scale, &sums_.far_location};
  for (Batch* sums : all_sums) {
    std::fill_n(*sums + 0, slots, 0.0);
  }
  for_each_piece(plan_.samples, copies, [&](Index /*start*/, Index draws) {
    for (const Source source : sources) {
      if (!plan_.encloses(source)) {
        add_draws(source, draws * count, with_gradient);
      }
    }
  });
  for (Batch* sums : all_sums) {
    for (Index slot = slots - 1; slot >= count; --slot) {
      (*sums)[slot - count] += (*sums)[slot];
    }
  }
  if (with_gradient) {
    add_jumps(count);
  }

  double total = 0;
  for (Index i = 0; i < count; ++i) {
    const double shift = placements_.pivot(Source::q)[i];
    const bool is_valid = std::isfinite(mu[i]) && std::isfinite(rho[i]);
    double value = sums_.value[i] + (placements_.log_stretch(Source::p)[i] - log_stretch_[i]);
    if (!is_valid) {
      value = not_a_number;
    } else if (plan_.infinite_kl && plan_.infinite_kl->at(shift, log_stretch_[i])) {
      value = infinity;
    } else if (!(value > -infinity)) {
      refuse(plan_.name + ": a log density of " + pair_.p.spec() + " or " + pair_.q.spec() +
             " is NaN, or is infinite at one of its own draws");
    }
    total += value;
    if (!with_gradient) {
      continue;
    }
    const double sign = plan_.mover == Source::p ? -1 : 1;
    const double location = plan_.mover == Source::p
                                ? times_exp(sums_.location[i], -log_sigma_of_mover(i))
                                : sums_.location[i] / prior_sigma_;
    // Scores that overflow in both directions leave no sign to report.
    const auto reported = [&](double derivative) {
      return !is_valid ? value : value == infinity || std::isnan(derivative) ? 0 : derivative;
    };
    by_mu[i] = reported(sign * (location + sums_.far_location[i]));
    by_rho[i] = reported(sign * (sums_.scale[i] + (is_score_kl() ? 1 : 0)) * log_sigma_by_rho_[i]);
  }
  return total;
}

void WeightEstimator::place(Index count, Index slots, const double* mu, const double* rho) {
  Batch shift;
  Batch log_stretch;
  log_sigma_each(count, rho, log_stretch_, log_sigma_by_rho_);
  for (Index i = 0; i < count; ++i) {
    shift[i] = (mu[i] - prior_mu_) / prior_sigma_;
    log_stretch_[i] -= log_prior_sigma_;
    log_stretch[i] = log_stretch_[i];
  }
  if (is_score_kl() && plan_.mover == Source::p) {
    // The score form takes differences of the prior across the posterior, which round to 0 if that
    // is too narrow. At this width they keep 6 digits, and a smooth prior's mean moves by 1e-9 at
    // most.
    for (Index i = 0; i < count; ++i) {
      const double size = std::abs(shift[i]) + plan_.outline_of_q.spread;
      const double ratio = size / plan_.outline_of_p.spread;
      log_stretch[i] = std::max(log_stretch[i], std::log(0x1p-32 * ratio));
    }
  }
  placements_.assign(count, slots, shift, log_stretch);
  if (is_score_kl()) {
    fixed_log_density_at(plan_.outline(plan_.mover).centre, slots, baseline_);
    std::replace_if(
        baseline_ + 0, baseline_ + slots, [](double x) { return !std::isfinite(x); }, 0.0);
  }
}

void WeightEstimator::add_draws(Source source, Index n, bool with_gradient) {
  Points drawn = drawn_.first(n);
  const Points carried = carried_.first(n);
  pair_[source].draw(stream_, drawn);
  placements_.carry(source, drawn.detail_columns()[0], n, carried.detail_columns()[0]);
  Batch own;
  Batch other;
  pair_[source].log_density(drawn, own.first(n));
  pair_[opposite(source)].log_density(carried, other.first(n));

  const LogDensities logs{own, other, placements_.log_stretch(source)};
  const double share = 1 / static_cast<double>(plan_.samples);
  const bool mover_drew = source == plan_.mover;
  Batch weight;
  if (!plan_.kl_first) {
    add_js_terms(n, logs, {mover_share_, fixed_share_, mover_drew}, share, sums_.value, weight);
  } else {
    add_kl_terms(n, logs, share, sums_.value);
    if (mover_drew) {
      std::transform(other + 0, other + n, baseline_ + 0, weight + 0,
                     [=](double log_y, double baseline) { return share * (baseline - log_y); });
    } else {
      std::fill_n(weight + 0, n, -share);
    }
  }
  if (with_gradient) {
    add_scores_at(mover_drew ? drawn : carried, weight);
  }
}

void WeightEstimator::add_scores_at(const Points& points, double* weight) {
  const Index n = points.size();
  const Column& column = points.detail_columns()[0];
  const double* pivot = placements_.pivot(plan_.mover);
  Batch slope;
  pair_[plan_.mover].log_density_slope(points, slope.first(n));
  if (column.form == Column::Form::plain) {
    add_scores(n, weight, slope, column.x, pivot, sums_.location, sums_.scale);
    return;
  }
  Batch pivot_from_origin;
  for (Index i = 0; i < n; ++i) {
    pivot_from_origin[i] = pivot[i] - column.origin[i];
    const bool is_far = std::abs(column.offset[i]) > 1e290 || !std::isfinite(slope[i]);
    if (is_far && weight[i] != 0) {
      add_far_score(point_at(column, i), i, weight[i]);
      weight[i] = 0;
    }
  }
  add_scores(n, weight, slope, column.offset, pivot_from_origin, sums_.location, sums_.scale);
}

// The offset or the slope has left the doubles, but their product has not. It is the derivative in
// the log of the offset, and a central difference is exact for a power law and for a lognormal.
void WeightEstimator::add_far_score(const Point& point, Index slot, double weight) {
  constexpr double step = 1.0 / 64;
  PointBuffer buffer(1, 2);
  const Points ends = buffer.first(2);
  for (const Index end : {0, 1}) {
    const double log_offset = point.log_offset + (end == 0 ? -step : step);
    set_point(ends.detail_columns()[0], end,
              {point.origin, std::copysign(std::exp(log_offset), point.offset), log_offset});
  }
  std::array<double, 2> logs{};
  pair_[plan_.mover].log_density(ends, logs);
  const double product = weight * (logs[1] - logs[0]) / (2 * step);
  const double pull = std::signbit(point.offset) ? -product : product;
  const double lead = point.origin - placements_.pivot(plan_.mover)[slot];
  sums_.far_location[slot] += times_exp(pull, -point.log_offset - log_sigma_of_mover(slot));
  sums_.scale[slot] += weight + product + times_exp(pull * lead, -point.log_offset);
}

void WeightEstimator::add_jumps(Index count) {
  for (const Break& jump : plan_.outline(plan_.mover).breaks) {
    if (jump.below == jump.above || (jump.is_edge() && plan_.encloses(plan_.mover))) {
      continue;
    }
    Batch log_fixed;
    fixed_log_density_at(jump.at, count, log_fixed);
    Batch below;
    Batch above;
    integrand(jump.below, log_fixed, count, below);
    integrand(jump.above, log_fixed, count, above);
    for (Index i = 0; i < count; ++i) {
      const double step = above[i] - below[i];
      // It is not finite where the jump meets a pole or an edge, and there is no derivative there.
      if (std::isfinite(step)) {
        sums_.location[i] += step;
        sums_.scale[i] += step * (jump.at - placements_.pivot(plan_.mover)[i]);
      }
    }
  }
}

void WeightEstimator::integrand(double log_mover, const double* log_fixed, Index n,
                                double* out) const {
  if (log_mover == -infinity) {
    std::fill_n(out, n, 0.0);
    return;
  }
  if (is_score_kl()) {
    const double x = std::exp(log_mover);
    std::transform(log_fixed, log_fixed + n, baseline_ + 0, out,
                   [=](double log_y, double baseline) { return x * (baseline - log_y); });
    return;
  }
  std::transform(log_fixed, log_fixed + n, placements_.log_stretch(plan_.mover), out, std::plus());
  if (plan_.kl_first) {
    exp_each(n, out, out);
    std::transform(out, out + n, out, [=](double y) { return -y * log_mover; });
  } else {
    js_integrand_each(n, log_mover, out, {mover_share_, fixed_share_}, out);
  }
}

void WeightEstimator::fixed_log_density_at(double point, Index n, double* out) {
  Points points = drawn_.first(n);
  const Points carried = carried_.first(n);
  std::ranges::fill(points.values(), point);
  placements_.carry(plan_.mover, points.detail_columns()[0], n, carried.detail_columns()[0]);
  pair_[opposite(plan_.mover)].log_density(carried, {out, static_cast<std::size_t>(n)});
}

double WeightEstimator::log_sigma_of_mover(Index slot) const {
  return log_prior_sigma_ +
         (plan_.mover == Source::p ? placements_.log_stretch(Source::p)[slot] : 0);
}

}  // namespace relent::detail::inline losses
