#pragma once

#include "relent/tensor.hpp"

// Fused optimizer updates. Each returns the parameter's next value, and changes the buffers in
// place, so nothing else may share those. All tensors are of one shape and dtype.
namespace relent::detail::inline training {

struct AdamRule {
  double beta1 = 0;
  double beta2 = 0;
  /// `step_size` and `eps` include the bias corrections.
  double step_size = 0;
  double eps = 0;
  /// The L2 penalty: this times the parameter is added to the gradient.
  double weight_decay = 0;
  /// AdamW multiplies the parameter by this.
  double decay_factor = 1;
};

Tensor adam_update(const AdamRule& rule, const Tensor& value, const Tensor& gradient,
                   const Tensor& exp_avg, const Tensor& exp_avg_sq);

/// With g = gradient + weight_decay * value: velocity = momentum * velocity + gradient_weight * g,
/// and the step is gradient_lr * g + velocity_lr * velocity.
struct SgdRule {
  double weight_decay = 0;
  double momentum = 0;
  double gradient_weight = 0;
  double gradient_lr = 0;
  double velocity_lr = 0;
};

Tensor sgd_update(const SgdRule& rule, const Tensor& value, const Tensor& gradient,
                  const Tensor& velocity);

}  // namespace relent::detail::inline training
