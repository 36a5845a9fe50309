#pragma once

#include "relent/tensor.hpp"

// Fused optimizer updates. Each returns the parameter's next value, and changes the buffers in
// place, so nothing else may share those. All tensors are of one shape and dtype.
namespace relent::detail::inline optimizers {

/// The coefficients of one Adam or AdamW step.
struct AdamRule {
  double beta1 = 0;         ///< The decay rate of the gradient's moving average.
  double beta2 = 0;         ///< The decay rate of the squared gradient's moving average.
  double step_size = 0;     ///< Bias-corrected: lr * sqrt(1 - beta2^t) / (1 - beta1^t) at step t.
  double eps = 0;           ///< Added to the denominator. Bias-corrected: eps * sqrt(1 - beta2^t).
  double weight_decay = 0;  ///< L2 penalty: this times the parameter is added to the gradient.
  double decay_factor = 1;  ///< AdamW's factor on the parameter: 1 - lr * weight decay.
};

/// Returns the parameter after an Adam step, and updates both moving averages in place.
Tensor adam_update(const AdamRule& rule, const Tensor& value, const Tensor& gradient,
                   const Tensor& exp_avg, const Tensor& exp_avg_sq);

/// With g = gradient + weight_decay * value: velocity = momentum * velocity + gradient_weight * g,
/// and the step is gradient_lr * g + velocity_lr * velocity.
struct SgdRule {
  double weight_decay = 0;
  double momentum = 0;         ///< The factor on the old velocity.
  double gradient_weight = 0;  ///< The gradient's factor in the new velocity.
  double gradient_lr = 0;      ///< The gradient's factor in the step.
  double velocity_lr = 0;      ///< The velocity's factor in the step.
};

/// Returns the parameter after an SGD step, and updates `velocity` in place.
Tensor sgd_update(const SgdRule& rule, const Tensor& value, const Tensor& gradient,
                  const Tensor& velocity);

}  // namespace relent::detail::inline optimizers
