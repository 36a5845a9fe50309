#pragma once

#include <optional>
#include <string>

#include "nn/losses/infinite_kl.hpp"
#include "nn/losses/outline.hpp"

namespace relent::detail::inline losses {

/// What a Monte Carlo loss settles before it sees a weight. The posterior is p and the prior is q.
struct SamplingPlan {
  /// Checks each argument in the name of `loss`. The KL is the JS at alpha 0.
  SamplingPlan(std::string loss, const AnyDistribution& posterior, const AnyDistribution& prior,
               Index n_samples, double js_alpha);

  [[nodiscard]] Pair pair() const { return {Access::model(p), Access::model(q)}; }
  [[nodiscard]] const DensityBreaks& outline(Source side) const {
    return side == Source::p ? outline_of_p : outline_of_q;
  }
  /// Whether the side is the second of a KL, whose edges the first cannot cross while it is finite.
  [[nodiscard]] bool encloses(Source side) const { return kl_first == opposite(side); }

  std::string name;
  AnyDistribution p;
  AnyDistribution q;
  Index samples;
  double alpha;
  /// The first side of the KL, if the divergence is one, and so the only side that draws.
  std::optional<Source> kl_first;
  std::optional<InfiniteKl> infinite_kl;
  DensityBreaks outline_of_p;
  DensityBreaks outline_of_q;
  /// The side whose density is differentiated.
  Source mover = Source::q;
};

}  // namespace relent::detail::inline losses
