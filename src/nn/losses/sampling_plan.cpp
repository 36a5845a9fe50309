#include "nn/losses/sampling_plan.hpp"

#include <algorithm>
#include <utility>

#include "core/checks.hpp"
#include "core/text.hpp"

namespace relent::detail::inline losses {
namespace {

std::string option_of(Source side) {
  return side == Source::p ? "posterior_distribution" : "prior_distribution";
}

/// The break where the density is steepest, among those that matter.
DensityBreak steepest_break(const SamplingPlan& plan, Source side) {
  DensityBreak steepest;
  for (const DensityBreak& point : plan.breaks_of(side).points) {
    if (point.exponent < steepest.exponent && !(point.is_edge() && plan.is_kl_second(side))) {
      steepest = point;
    }
  }
  return steepest;
}

/// Where a density goes as distance^k, its score has a mean if k > 0 and a variance if k > 1.
double score_regularity(const SamplingPlan& plan, Source side) {
  return plan.breaks_of(side).has_slope ? std::min(steepest_break(plan, side).exponent, 1.01) : 0;
}

std::string why_not_differentiable(const SamplingPlan& plan, Source side) {
  return option_of(side) + " " + plan.pair()[side].spec() +
         (plan.breaks_of(side).has_slope
              ? " is unbounded at " + format_number(steepest_break(plan, side).at)
              : " has no log_density_slope that matches its density");
}

}  // namespace

SamplingPlan::SamplingPlan(std::string loss, const AnyDistribution& posterior,
                           const AnyDistribution& prior, Index n_samples, double js_alpha)
    : name(std::move(loss)),
      p(posterior),
      q(prior),
      samples(require_count(name, "n_samples", n_samples, 1, limits::samples)),
      alpha(require_probability(name, "alpha", js_alpha)) {
  for (const Source side : sources) {
    const Model& model = pair()[side];
    if (model.dimension() != 1 || model.space_of(0) != Space::continuous) {
      refuse(name + ": " + option_of(side) + " must be continuous and univariate, but it is " +
             model.spec());
    }
  }
  if (alpha == 0 || alpha == 1) {
    kl_first = alpha == 0 ? Source::p : Source::q;
    infinite_kl.emplace(pair(), *kl_first);
  }
  breaks_of_p = find_density_breaks(pair().p);
  breaks_of_q = find_density_breaks(pair().q);

  const Source pathwise = opposite(kl_first.value_or(Source::p));
  const bool other_is_more_regular =
      score_regularity(*this, opposite(pathwise)) > score_regularity(*this, pathwise);
  differentiated = other_is_more_regular ? opposite(pathwise) : pathwise;
  if (score_regularity(*this, differentiated) <= 0) {
    refuse(name + ": an unbiased gradient needs one side with a slope and a bounded density, but " +
           why_not_differentiable(*this, Source::p) + ", and " +
           why_not_differentiable(*this, Source::q));
  }
}

}  // namespace relent::detail::inline losses
