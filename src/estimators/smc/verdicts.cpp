#include "estimators/smc/verdicts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "math/dot_product.hpp"
#include "math/tail_index.hpp"

namespace relent::detail::inline smc {
namespace {

/// What is wrong with a proposal or with the weights of its draws, if anything.
std::string fault_of(const Adapted& proposal, Vector weights) {
  if (proposal.is_cut_short) {
    return "the budget ended before the tempering did";
  }
  if (proposal.last_found_mass > 1e-3) {
    return "new modes were still being found when the budget ended";
  }
  const double size = effective_size(weights);
  if (size < std::max(50.0, static_cast<double>(weights.size()) / 500)) {
    return "they are worth only " + format_rounded(size, 2) + " draws";
  }
  const std::optional<double> shape = heavy_tail_index(std::move(weights));
  return shape ? "their Pareto k is " + format_rounded(*shape, 2) : "";
}

}  // namespace

std::optional<double> heavy_tail_index(Vector sizes) {
  const double largest = *std::ranges::max_element(sizes);
  std::ranges::for_each(sizes, [=](double& size) { size /= largest; });
  const double share = 1 / dot_product(std::ssize(sizes), sizes.data(), sizes.data());
  if (!(share > 0.05)) {
    return std::nullopt;
  }
  const std::optional<TailIndex> tail = fit_tail_index(std::move(sizes));
  // Between 0.5 and 0.7 the variance is infinite, but that shows only once a term dominates it.
  return tail && tail->shape > (share > 0.5 ? 0.5 : 0.7) ? std::optional(tail->shape)
                                                         : std::nullopt;
}

std::optional<Warning> nan_warning(const TargetRun& run) {
  if (run.nans == 0) {
    return std::nullopt;
  }
  return Warning{"nan_density", "log_density was NaN at " + std::to_string(run.nans) +
                                    " of the points, such as " + run.first_nan +
                                    ". They count as having no mass."};
}

void check_weights(const TargetDensity& density, const TargetRun& run, Learnt& learnt) {
  const Draws& draws = learnt.draws;
  Vector weights = draws.log_weights;
  if (normalise_logs(weights) == -infinity) {
    refuse("log_density is -inf at all " + std::to_string(draws.size()) +
           " draws from the proposal: its mass is too narrow to find from start with this budget");
  }
  learnt.extreme_share = 0;
  for (Index i = 0; i < draws.size(); ++i) {
    if (weights[i] > 0 && density.is_extreme(&draws.x[i * density.start().dimension()])) {
      learnt.extreme_share += weights[i];
    }
  }
  std::erase_if(learnt.warnings, [](const Warning& each) { return each.code != "nan_density"; });
  if (const std::optional<Warning> warning = nan_warning(run)) {
    learnt.warnings = {*warning};
  }
  if (learnt.extreme_share > 1e-3) {
    learnt.warnings.push_back(
        {"not_integrable",
         "The target seems to have no finite integral: its mass runs on to the limit of doubles, "
         "at a bound or towards infinity."});
  }
  if (const std::string fault = fault_of(learnt.proposal, std::move(weights)); !fault.empty()) {
    learnt.warnings.push_back({"poor_proposal", "The weights cannot be trusted: " + fault +
                                                    ". Raise n_samples, or reparametrise. A target "
                                                    "with no finite integral gives this too."});
  }
}

}  // namespace relent::detail::inline smc
