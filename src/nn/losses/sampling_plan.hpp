#pragma once

#include <optional>
#include <string>

#include "nn/losses/density_breaks.hpp"
#include "nn/losses/infinite_kl.hpp"

namespace relent::detail::inline losses {

/// The setup of a Monte Carlo loss, which no weight affects. The posterior is p and the prior is q.
struct SamplingPlan {
  /// Checks the arguments, in errors that start with `loss`. A `js_alpha` of 0 selects the KL.
  SamplingPlan(std::string loss, const AnyDistribution& posterior, const AnyDistribution& prior,
               Index n_samples, double js_alpha);

  [[nodiscard]] Pair pair() const { return {Access::model(p), Access::model(q)}; }
  [[nodiscard]] const DensityBreaks& breaks_of(Source side) const {
    return side == Source::p ? breaks_of_p : breaks_of_q;
  }
  /// Whether the divergence is KL(other, side). While that is finite, the other's support lies
  /// within that of `side`, whose edges then add nothing to the gradient.
  [[nodiscard]] bool is_kl_second(Source side) const { return kl_first == opposite(side); }

  std::string name;   ///< The loss's name, which starts its error messages.
  AnyDistribution p;  ///< The standardised posterior.
  AnyDistribution q;  ///< The standardised prior.
  Index samples;      ///< The number of draws per weight.
  double alpha;       ///< The Jensen-Shannon skew: 0 gives KL(p, q), and 1 gives KL(q, p).
  std::optional<Source> kl_first;  ///< For a KL, its first argument, which alone is drawn from.
  std::optional<InfiniteKlCheck> infinite_kl;  ///< Set if the divergence is a KL.
  DensityBreaks breaks_of_p;
  DensityBreaks breaks_of_q;
  /// Which density, posterior or prior, is differentiated in location and scale for the gradient.
  Source differentiated = Source::q;
};

}  // namespace relent::detail::inline losses
