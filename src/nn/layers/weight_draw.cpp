#include <array>
#include <span>
#include <utility>

#include "math/batch.hpp"
#include "nn/layers/reparameterization.hpp"
#include "nn/layers/standard_noise.hpp"
#include "relent/operations.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

#include <hwy/foreach_target.h>

#include "math/floats-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline layers {
namespace {

/// Replaces each eps by the weight's derivative in rho.
template <class T>
HWY_INLINE void shift_and_scale(Index n, const T* mu, const T* rho, T* noise, T* weights) {
  // The exponential goes ahead: in one long chain of dependent operations the processor could
  // not overlap consecutive vectors.
  transform(
      n, [](auto rhos, auto small) HWY_ATTR { small = exp(-hn::Abs(rhos)); }, rho, into(weights));
  transform(
      n,
      [](auto mus, auto rhos, auto small, auto eps, auto weight, auto partial) HWY_ATTR {
        const auto [sigma, slope] = softplus_and_sigmoid(rhos, small);
        weight = mul_add(sigma, eps, mus);
        partial = slope * eps;
      },
      mu, rho, weights, noise, into(weights), into(noise));
}

}  // namespace

void float_weights(Index n, const float* mu, const float* rho, float* noise, float* weights) {
  shift_and_scale(n, mu, rho, noise, weights);
}

void double_weights(Index n, const double* mu, const double* rho, double* noise, double* weights) {
  shift_and_scale(n, mu, rho, noise, weights);
}

}  // namespace relent::detail::HWY_NAMESPACE::inline layers
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline layers {
namespace {

HWY_EXPORT(float_weights);
HWY_EXPORT(double_weights);

void make_weights(Index n, const float* mu, const float* rho, float* noise, float* weights) {
  HWY_DYNAMIC_DISPATCH(float_weights)(n, mu, rho, noise, weights);
}

void make_weights(Index n, const double* mu, const double* rho, double* noise, double* weights) {
  HWY_DYNAMIC_DISPATCH(double_weights)(n, mu, rho, noise, weights);
}

/// `partials` may be null. A batch at a time, so that the noise never leaves the first-level cache.
template <class T>
void draw_all(Index n, const StandardNoise& source, const T* mu, const T* rho, T* weights,
              T* partials) {
  parallel_for_chunks(n, [&](Index start, Index count) {
    NoiseChunk<T> chunk(source, start);
    alignas(64) std::array<T, batch_size> unwanted;
    for_each_piece(count, batch_size, [&](Index offset, Index length) {
      const Index i = start + offset;
      T* noise = partials != nullptr ? partials + i : unwanted.data();
      chunk.draw(std::span(noise, length));
      make_weights(length, mu + i, rho + i, noise, weights + i);
    });
  });
}

}  // namespace

Tensor draw_weights(const Tensor& mu, const Tensor& rho, Context& context) {
  Tensor weights = uninitialised_like(mu);
  Tensor partials = should_record({mu, rho}) ? uninitialised_like(mu) : Tensor();
  with_dtype(mu.dtype(), [&]<class T>(T) {
    draw_all(mu.size(), StandardNoise(context), elements<T>(mu), elements<T>(rho),
             writable<T>(weights), partials.defined() ? writable<T>(partials) : nullptr);
  });
  return record(std::move(weights), {mu, rho},
                [dweight_drho = std::move(partials)](const Tensor& upstream) {
                  return std::array{upstream, upstream * dweight_drho};
                });
}

}  // namespace relent::detail::inline layers
#endif
