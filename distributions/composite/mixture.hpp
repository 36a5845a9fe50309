#pragma once

#include <vector>

#include "distributions/kernels/composite_kernels.hpp"
#include "distributions/model/parametric_model.hpp"

namespace relent::detail::inline composite {

struct Component {
  double weight = 0;
  double log_weight = 0;
  /// Lives as long as the mixture.
  const Model* model = nullptr;
};

/// What the engine may know of a mixture.
class MixtureParts : public ParametricModel {
 public:
  /// Those of positive weight. The weights sum to 1.
  [[nodiscard]] virtual const std::vector<Component>& components() const = 0;

 protected:
  using ParametricModel::ParametricModel;
};

/// Moves `count` points to their positions among `n`, in the wider of the two columns' forms.
void scatter(Column& from, Index count, const Position* positions, Column& to, Index n);

/// Null for any other model.
inline const MixtureParts* as_mixture(const Model& model) {
  return dynamic_cast<const MixtureParts*>(&model);
}

const Family& mixture_family();

}  // namespace relent::detail::inline composite
