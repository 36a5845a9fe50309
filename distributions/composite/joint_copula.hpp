#pragma once

#include <vector>

#include "distributions/model/parametric_model.hpp"
#include "relent/copula.hpp"

namespace relent::detail::inline composite {

/// What the engine may know of a copula joint.
class CopulaParts : public ParametricModel {
 public:
  [[nodiscard]] const std::vector<AnyDistribution>& marginals() const {
    return arguments()[0].distributions();
  }
  [[nodiscard]] const Copula& copula() const { return arguments()[1].copula(); }

  /// Maps two numbers strictly between 0 and 1 to each point of `out`, by conditional inversion.
  /// Independent uniforms give draws, and each coordinate rises with its own number.
  virtual void from_uniforms(const double* first, const double* second, Points& out) const = 0;

 protected:
  using ParametricModel::ParametricModel;
};

/// Null for any other model.
inline const CopulaParts* as_copula_joint(const Model& model) {
  return dynamic_cast<const CopulaParts*>(&model);
}

const Family& joint_copula_family();

}  // namespace relent::detail::inline composite
