#include "nn/optimizers/update_rules.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The loops are simple enough for the compiler to vectorise for each instruction set.
HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline optimizers {

// The moving averages of a gradient that stays 0 decay into the subnormals, which are slow.
template <class T>
HWY_INLINE T flushed(T x) {
  return std::abs(x) < std::numeric_limits<T>::min() ? 0 : x;
}

template <class T>
void adam_loop(const AdamRule& rule, Index n, const T* value, const T* gradient, T* exp_avg,
               T* exp_avg_sq, T* next) {
  const auto one_minus_beta1 = static_cast<T>(1 - rule.beta1);
  const auto one_minus_beta2 = static_cast<T>(1 - rule.beta2);
  const auto step_size = static_cast<T>(rule.step_size);
  // Above 0, so that a gradient of 0 is no step.
  const T eps = std::max(static_cast<T>(rule.eps), std::numeric_limits<T>::min());
  const auto weight_decay = static_cast<T>(rule.weight_decay);
  const auto decay_factor = static_cast<T>(rule.decay_factor);
  const auto beta2 = static_cast<T>(rule.beta2);
#pragma omp simd
  for (Index i = 0; i < n; ++i) {
    const T g = gradient[i] + weight_decay * value[i];
    const T first = flushed(exp_avg[i] + one_minus_beta1 * (g - exp_avg[i]));
    const T second = flushed(beta2 * exp_avg_sq[i] + one_minus_beta2 * g * g);
    exp_avg[i] = first;
    exp_avg_sq[i] = second;
    next[i] = decay_factor * value[i] - step_size * first / (std::sqrt(second) + eps);
  }
}

template <class T>
void sgd_loop(const SgdRule& rule, Index n, const T* value, const T* gradient, T* velocity,
              T* next) {
  const auto weight_decay = static_cast<T>(rule.weight_decay);
  const auto momentum = static_cast<T>(rule.momentum);
  const auto gradient_weight = static_cast<T>(rule.gradient_weight);
  const auto gradient_lr = static_cast<T>(rule.gradient_lr);
  const auto velocity_lr = static_cast<T>(rule.velocity_lr);
#pragma omp simd
  for (Index i = 0; i < n; ++i) {
    const T g = gradient[i] + weight_decay * value[i];
    velocity[i] = flushed(momentum * velocity[i] + gradient_weight * g);
    next[i] = value[i] - (gradient_lr * g + velocity_lr * velocity[i]);
  }
}

void adam_chunk(const AdamRule& rule, Index at, Index n, const Tensor& value,
                const Tensor& gradient, const Tensor& exp_avg, const Tensor& exp_avg_sq,
                const Tensor& next) {
  with_dtype(value.dtype(), [&]<class T>(T) {
    adam_loop(rule, n, elements<T>(value) + at, elements<T>(gradient) + at,
              writable<T>(exp_avg) + at, writable<T>(exp_avg_sq) + at, writable<T>(next) + at);
  });
}

void sgd_chunk(const SgdRule& rule, Index at, Index n, const Tensor& value, const Tensor& gradient,
               const Tensor& velocity, const Tensor& next) {
  with_dtype(value.dtype(), [&]<class T>(T) {
    sgd_loop(rule, n, elements<T>(value) + at, elements<T>(gradient) + at,
             writable<T>(velocity) + at, writable<T>(next) + at);
  });
}

}  // namespace relent::detail::HWY_NAMESPACE::inline optimizers
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline optimizers {

HWY_EXPORT(adam_chunk);
HWY_EXPORT(sgd_chunk);

Tensor adam_update(const AdamRule& rule, const Tensor& value, const Tensor& gradient,
                   const Tensor& exp_avg, const Tensor& exp_avg_sq) {
  Tensor next = uninitialised_like(value);
  parallel_for_chunks(value.size(), [&](Index start, Index n) {
    HWY_DYNAMIC_DISPATCH(adam_chunk)(rule, start, n, value, gradient, exp_avg, exp_avg_sq, next);
  });
  return next;
}

Tensor sgd_update(const SgdRule& rule, const Tensor& value, const Tensor& gradient,
                  const Tensor& velocity) {
  Tensor next = uninitialised_like(value);
  parallel_for_chunks(value.size(), [&](Index start, Index n) {
    HWY_DYNAMIC_DISPATCH(sgd_chunk)(rule, start, n, value, gradient, velocity, next);
  });
  return next;
}

}  // namespace relent::detail::inline optimizers
#endif
