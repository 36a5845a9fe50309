#include "estimators/proposal/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "divergence/log_ratio.hpp"
#include "math/arrays.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline proposal {
namespace {

/// Subtracts from each log weight the log of the mean of the densities. Where that mean is 0 or
/// infinite, a draw has rounded onto an edge, and the point gets no weight.
void divide_by_mean(Index n, std::span<const double* const> log_densities, double* log_weight) {
  Batch largest;
  Batch sum;
  Batch term;
  std::ranges::fill(largest.first(n), -infinity);
  std::ranges::fill(sum.first(n), 0.0);
  for (const double* log_density : log_densities) {
    std::transform(log_density, log_density + n, +largest, +largest,
                   [](double a, double b) { return std::max(a, b); });
  }
  for (const double* log_density : log_densities) {
    std::transform(log_density, log_density + n, +largest, +term, std::minus());
    exp_each(n, term, term);
    std::transform(+term, term + n, +sum, +sum, std::plus());
  }
  log_abs_each(n, sum, sum);
  const double log_count = std::log(static_cast<double>(log_densities.size()));
  for (Index i = 0; i < n; ++i) {
    log_weight[i] =
        std::isfinite(largest[i]) ? (log_weight[i] + log_count - sum[i]) - largest[i] : -infinity;
  }
}

}  // namespace

BalancedSampler::BalancedSampler(const Pair& pair)
    : pair_(pair), maps_{pair.p.cube_map(), pair.q.cube_map()} {}

void BalancedSampler::set_proposal(std::optional<Proposal> proposal) {
  proposal_ = std::move(proposal);
  maps_[2] = proposal_ ? Access::model(proposal_->density).cube_map() : nullptr;
}

void BalancedSampler::map(Index strategy, Uniforms uniforms, RandomStream& dither, Points& x,
                          WeightedBatch& out) const {
  const Index n = x.size();
  std::ranges::fill(out.log_weight.first(n), 0.0);
  if (strategy < 2) {
    maps_[strategy]->map(uniforms, x, out.log_weight);
  }
  Batch log_proposal;
  if (proposal_) {
    PointBuffer buffer(proposal_->space.dimension(), n);
    Points y = buffer.first(n);
    Batch log_jacobian;
    if (strategy < 2) {
      proposal_->space.measure(x, dither, y, log_jacobian);
    } else {
      maps_[2]->map(uniforms, y, out.log_weight);
      proposal_->space.place(y, x, log_jacobian);
    }
    proposal_->density.log_density(y, log_proposal.first(n));
    for (Index i = 0; i < n; ++i) {
      const bool is_outside = log_jacobian[i] == -infinity;
      log_proposal[i] = is_outside ? -infinity : log_proposal[i] - log_jacobian[i];
      out.log_weight[i] = is_outside && strategy >= 2 ? -infinity : out.log_weight[i];
    }
  }
  for (const Source side : sources) {
    const std::span<double> log_density = (side == Source::p ? out.log_p : out.log_q).first(n);
    pair_[side].log_density(x, log_density);
    if (const auto nan =
            std::ranges::find_if(log_density, [](double each) { return std::isnan(each); });
        nan != log_density.end()) {
      refuse_log_density(side, *nan, x, nan - log_density.begin(), "");
    }
  }
  const std::array<const double*, 4> log_densities{out.log_p, out.log_q, log_proposal,
                                                   log_proposal};
  divide_by_mean(n, std::span(log_densities).first(strategies()), out.log_weight);
}

}  // namespace relent::detail::inline proposal
