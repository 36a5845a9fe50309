#pragma once

#include <vector>

#include "distributions/model/parametric_model.hpp"

namespace relent::detail::inline composite {

/// What the engine may know of an independent joint.
class JointParts : public ParametricModel {
 public:
  /// Each takes as many coordinates as its dimension, in turn.
  [[nodiscard]] const std::vector<AnyDistribution>& marginals() const {
    return arguments()[0].distributions();
  }

 protected:
  using ParametricModel::ParametricModel;
};

/// Null for any other model.
inline const JointParts* as_joint(const Model& model) {
  return dynamic_cast<const JointParts*>(&model);
}

const Family& joint_independent_family();

}  // namespace relent::detail::inline composite
