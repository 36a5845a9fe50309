#pragma once

#include "relent/tensor.hpp"

// Each optimizer's update in one vector pass. They return the parameter's next value, and change
// the buffers in place, so nothing else may hold those. All tensors are of one shape and dtype.
namespace relent::detail::inline training {

struct AdamRule {
  double first_beta = 0;
  double second_beta = 0;
  /// With the corrections for the means' start at 0 folded in.
  double step_size = 0;
  double eps = 0;
  /// Times the parameter, it is added to the gradient.
  double penalty = 0;
  /// The factor of decoupled weight decay.
  double shrink = 1;
};

Tensor adam_update(const AdamRule& rule, const Tensor& value, const Tensor& gradient,
                   const Tensor& mean, const Tensor& mean_square);

/// With g = gradient + penalty * value: velocity = momentum * velocity + intake * g, and the step
/// is of_gradient * g + of_velocity * velocity.
struct SgdRule {
  double penalty = 0;
  double momentum = 0;
  double intake = 0;
  double of_gradient = 0;
  double of_velocity = 0;
};

Tensor sgd_update(const SgdRule& rule, const Tensor& value, const Tensor& gradient,
                  const Tensor& velocity);

}  // namespace relent::detail::inline training
