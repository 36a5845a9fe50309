#include "nn/training/update_rules.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tensor/node.hpp"
#include "tensor/pieces.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The loops are simple enough for the compiler to vectorise for each instruction set.
HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline training {

// The means of a gradient that stays 0 decay into the subnormals, which are slow.
template <class T>
HWY_INLINE T flushed(T x) {
  return std::abs(x) < std::numeric_limits<T>::min() ? 0 : x;
}

template <class T>
void adam_loop(const AdamRule& rule, Index n, const T* value, const T* gradient, T* mean,
               T* mean_square, T* next) {
  const auto first_intake = static_cast<T>(1 - rule.first_beta);
  const auto second_intake = static_cast<T>(1 - rule.second_beta);
  const auto step_size = static_cast<T>(rule.step_size);
  // Above 0, so that a gradient of 0 is no step.
  const T eps = std::max(static_cast<T>(rule.eps), std::numeric_limits<T>::min());
  const auto penalty = static_cast<T>(rule.penalty);
  const auto shrink = static_cast<T>(rule.shrink);
  const auto second_beta = static_cast<T>(rule.second_beta);
#pragma omp simd
  for (Index i = 0; i < n; ++i) {
    const T g = gradient[i] + penalty * value[i];
    const T first = flushed(mean[i] + first_intake * (g - mean[i]));
    const T second = flushed(second_beta * mean_square[i] + second_intake * g * g);
    mean[i] = first;
    mean_square[i] = second;
    next[i] = shrink * value[i] - step_size * first / (std::sqrt(second) + eps);
  }
}

template <class T>
void sgd_loop(const SgdRule& rule, Index n, const T* value, const T* gradient, T* velocity,
              T* next) {
  const auto penalty = static_cast<T>(rule.penalty);
  const auto momentum = static_cast<T>(rule.momentum);
  const auto intake = static_cast<T>(rule.intake);
  const auto of_gradient = static_cast<T>(rule.of_gradient);
  const auto of_velocity = static_cast<T>(rule.of_velocity);
#pragma omp simd
  for (Index i = 0; i < n; ++i) {
    const T g = gradient[i] + penalty * value[i];
    velocity[i] = flushed(momentum * velocity[i] + intake * g);
    next[i] = value[i] - (of_gradient * g + of_velocity * velocity[i]);
  }
}

void adam_piece(const AdamRule& rule, Index at, Index n, const Tensor& value,
                const Tensor& gradient, const Tensor& mean, const Tensor& mean_square,
                const Tensor& next) {
  with_dtype(value.dtype(), [&]<class T>(T) {
    adam_loop(rule, n, elements<T>(value) + at, elements<T>(gradient) + at, writable<T>(mean) + at,
              writable<T>(mean_square) + at, writable<T>(next) + at);
  });
}

void sgd_piece(const SgdRule& rule, Index at, Index n, const Tensor& value, const Tensor& gradient,
               const Tensor& velocity, const Tensor& next) {
  with_dtype(value.dtype(), [&]<class T>(T) {
    sgd_loop(rule, n, elements<T>(value) + at, elements<T>(gradient) + at,
             writable<T>(velocity) + at, writable<T>(next) + at);
  });
}

}  // namespace relent::detail::HWY_NAMESPACE::inline training
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline training {

HWY_EXPORT(adam_piece);
HWY_EXPORT(sgd_piece);

Tensor adam_update(const AdamRule& rule, const Tensor& value, const Tensor& gradient,
                   const Tensor& mean, const Tensor& mean_square) {
  Tensor next = uninitialised_like(value);
  for_pieces_in_parallel(value.size(), [&](Index start, Index n) {
    HWY_DYNAMIC_DISPATCH(adam_piece)(rule, start, n, value, gradient, mean, mean_square, next);
  });
  return next;
}

Tensor sgd_update(const SgdRule& rule, const Tensor& value, const Tensor& gradient,
                  const Tensor& velocity) {
  Tensor next = uninitialised_like(value);
  for_pieces_in_parallel(value.size(), [&](Index start, Index n) {
    HWY_DYNAMIC_DISPATCH(sgd_piece)(rule, start, n, value, gradient, velocity, next);
  });
  return next;
}

}  // namespace relent::detail::inline training
#endif
