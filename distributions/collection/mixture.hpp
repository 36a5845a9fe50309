#pragma once

#include <vector>

#include "distributions/baseclass/member.hpp"
#include "distributions/numerics/composite_kernels.hpp"

namespace relent::detail {

struct Component {
  double weight = 0;
  double log_weight = 0;
  /// Lives as long as the mixture.
  const Model* model = nullptr;
};

/// What the engine may know of a mixture.
class MixtureParts : public Member {
 public:
  /// Those of positive weight. The weights sum to 1.
  [[nodiscard]] virtual const std::vector<Component>& components() const = 0;

 protected:
  using Member::Member;
};

/// Moves `count` points to their positions among `n`, in the wider of the two columns' forms.
void scatter(Column& from, Index count, const Position* positions, Column& to, Index n);

/// Null for any other model.
inline const MixtureParts* as_mixture(const Model& model) {
  return dynamic_cast<const MixtureParts*>(&model);
}

}  // namespace relent::detail
