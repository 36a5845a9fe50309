#pragma once

#include <optional>
#include <string>

#include "nn/losses/density_breaks.hpp"
#include "nn/losses/infinite_kl.hpp"

namespace relent::detail::inline losses {

/// The setup of a Monte Carlo loss, which no weight affects. The posterior is p and the prior is q.
struct SamplingPlan {
  /// Error messages start with `loss`. The KL is the JS at alpha 0.
  SamplingPlan(std::string loss, const AnyDistribution& posterior, const AnyDistribution& prior,
               Index n_samples, double js_alpha);

  [[nodiscard]] Pair pair() const { return {Access::model(p), Access::model(q)}; }
  [[nodiscard]] const DensityBreaks& breaks_of(Source side) const {
    return side == Source::p ? breaks_of_p : breaks_of_q;
  }
  /// Whether the divergence is KL(other, side). While that is finite, the other's support lies
  /// within this side's, so this side's edges add nothing to the gradient.
  [[nodiscard]] bool is_kl_second(Source side) const { return kl_first == opposite(side); }

  std::string name;
  AnyDistribution p;
  AnyDistribution q;
  Index samples;
  double alpha;
  /// The first side of the KL, if the divergence is one, and so the only side that draws.
  std::optional<Source> kl_first;
  std::optional<InfiniteKlCheck> infinite_kl;
  DensityBreaks breaks_of_p;
  DensityBreaks breaks_of_q;
  /// The side whose density is differentiated in location and scale, while the other stays fixed.
  Source moving = Source::q;
};

}  // namespace relent::detail::inline losses
