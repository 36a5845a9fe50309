#include <array>
#include <span>
#include <utility>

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

template <class T>
HWY_INLINE void variances_and_slopes(Index n, const T* rho, T* variances, T* slopes) {
  transform(
      n,
      [](auto rhos, auto variance, auto slope) HWY_ATTR {
        const auto [sigma, sigma_slope] = softplus_and_sigmoid(rhos);
        variance = sigma * sigma;
        slope = 2 * sigma * sigma_slope;
      },
      rho, into(variances), into(slopes));
}

/// Replaces each eps by the draw's derivative in the variance. Where the variance is 0 it stays 0
/// to first order in x and rho, so 0 stands in for the root's infinite slope.
template <class T>
HWY_INLINE void add_noise(Index n, const T* means, const T* variances, T* noise, T* draws) {
  transform(
      n,
      [](auto mean, auto variance, auto eps, auto draw, auto slope) HWY_ATTR {
        const auto deviation = hn::Sqrt(variance);
        draw = mul_add(deviation, eps, mean);
        slope = select(equal(variance, 0), 0, 0.5 * eps / deviation);
      },
      means, variances, noise, into(draws), into(noise));
}

}  // namespace

void weight_variances(Index start, Index n, const Tensor& rho, const Tensor& variances,
                      const Tensor& slopes) {
  with_dtype(rho.dtype(), [&]<class T>(T) HWY_ATTR {
    variances_and_slopes(n, elements<T>(rho) + start, writable<T>(variances) + start,
                         writable<T>(slopes) + start);
  });
}

void noisy_outputs(Index start, Index n, const Tensor& means, const Tensor& variances,
                   const Tensor& noise, const Tensor& draws) {
  with_dtype(means.dtype(), [&]<class T>(T) HWY_ATTR {
    add_noise(n, elements<T>(means) + start, elements<T>(variances) + start,
              writable<T>(noise) + start, writable<T>(draws) + start);
  });
}

}  // namespace relent::detail::HWY_NAMESPACE::inline layers
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline layers {
namespace {

HWY_EXPORT(weight_variances);
HWY_EXPORT(noisy_outputs);

/// softplus(rho)^2, as one node.
Tensor variances_of(const Tensor& rho) {
  Tensor variances = uninitialised_like(rho);
  Tensor slopes = uninitialised_like(rho);
  parallel_for_chunks(rho.size(), [&](Index start, Index n) {
    HWY_DYNAMIC_DISPATCH(weight_variances)(start, n, rho, variances, slopes);
  });
  return with_gradient(std::move(variances), rho,
                       [slopes](const Tensor& upstream) { return upstream * slopes; });
}

/// means + sqrt(variances) * eps, as one node. The two have the same shape and dtype.
Tensor draw_normals(const Tensor& means, const Tensor& variances, Context& context) {
  Tensor draws = uninitialised_like(means);
  Tensor slopes = uninitialised_like(means);
  const StandardNoise source(context);
  parallel_for_chunks(means.size(), [&](Index start, Index n) {
    with_dtype(means.dtype(), [&]<class T>(T) {
      NoiseChunk<T>(source, start).draw(std::span(writable<T>(slopes) + start, n));
    });
    HWY_DYNAMIC_DISPATCH(noisy_outputs)(start, n, means, variances, slopes, draws);
  });
  return record(std::move(draws), {means, variances}, [slopes](const Tensor& upstream) {
    return std::array{upstream, upstream * slopes};
  });
}

}  // namespace

Tensor draw_linear_outputs(const Tensor& x, const nn::WeightPosterior& weight,
                           const nn::WeightPosterior* bias, Context& context) {
  const Tensor means = linear(x, weight.mu, bias != nullptr ? bias->mu.value() : Tensor());
  const Tensor variances = linear(square(x.to(means.dtype())), variances_of(weight.rho),
                                  bias != nullptr ? variances_of(bias->rho) : Tensor());
  return draw_normals(means, variances, context);
}

}  // namespace relent::detail::inline layers
#endif
