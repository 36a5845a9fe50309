#pragma once

#include <vector>

#include "distributions/baseclass/member.hpp"

namespace relent::detail {

/// What the engine may know of an independent joint.
class JointParts : public Member {
 public:
  /// Each takes as many coordinates as its dimension, in turn.
  [[nodiscard]] const std::vector<AnyDistribution>& marginals() const {
    return arguments()[0].distributions();
  }

 protected:
  using Member::Member;
};

/// Null for any other model.
inline const JointParts* as_joint(const Model& model) {
  return dynamic_cast<const JointParts*>(&model);
}

}  // namespace relent::detail
