#pragma once

#include <cmath>
#include <numbers>
#include <relent/relent.hpp>
#include <vector>

// Burgers' equation, u_t + u u_x = viscosity u_xx, periodic on (0, 1), after Li et al. (2021).
namespace burgers {

using namespace relent;

inline constexpr Index points = 256;
inline constexpr double viscosity = 0.016;

inline Tensor grid() { return linspace(0, 1 - 1.0 / points, points, DType::float64); }

/// The inputs are (examples, points, 2): a random state at t = 0, and the position. The targets are
/// (examples, points, 1): the state at t = 1, by the Cole-Hopf transform.
inline nn::Dataset solved(Index examples, Context& context) {
  constexpr Index waves = points / 2 - 1;
  const Tensor frequency = 2 * std::numbers::pi * linspace(1, waves, waves, DType::float64);
  const Tensor angle = expand_dims(frequency, 1) * grid();
  const Tensor size = std::numbers::sqrt2 * 25 / (square(frequency) + 25);
  const Tensor a = size * randn({examples, waves}, context, DType::float64);
  const Tensor b = size * randn({examples, waves}, context, DType::float64);
  const Tensor state = matmul(a, cos(angle)) + matmul(b, sin(angle));
  const Tensor integral = matmul(a / frequency, sin(angle)) - matmul(b / frequency, cos(angle));
  const Tensor heat = exp(integral / (-2 * viscosity));
  // The heat kernel, summed over the nearest periods.
  const Tensor distance = grid() - expand_dims(grid(), 1) + reshape(linspace(-2, 2, 5), {5, 1, 1});
  const Tensor kernel = exp(square(distance) / (-4 * viscosity));
  const Tensor later = matmul(heat, sum(distance * kernel, 0)) / matmul(heat, sum(kernel, 0));
  return {stack({state, broadcast_to(grid(), state.shape())}, 2).to(DType::float32),
          expand_dims(later, 2).to(DType::float32)};
}

/// A Fourier neural operator of four complex layers, each a `Layer` with these options.
template <class Layer, class Options>
nn::Sequential fourier_operator(Index width, const Options& options) {
  constexpr Index modes = 16;
  nn::Sequential net;
  net.add<nn::Linear>(2, width);
  net.add<nn::Permutation>(std::vector<Index>{0, 2, 1});
  for (int layer = 0; layer < 4; ++layer) {
    if (layer > 0) {
      net.add<nn::ReLU>();
    }
    net.add<Layer>(width, modes, options, /*complex=*/true);
  }
  net.add<nn::Permutation>(std::vector<Index>{0, 2, 1});
  net.add<nn::Linear>(width, 2 * width);
  net.add<nn::ReLU>();
  net.add<nn::Linear>(2 * width, 1);
  return net;
}

/// The mean, over the examples, of the error's norm over the target's.
inline Tensor relative_error(const Tensor& output, const Tensor& target, Reduction /*mean*/ = {}) {
  const nn::LpLoss norm(2, {1, 2}, Reduction::none);
  return mean(norm(output, target) / norm(target, 0 * target));
}

}  // namespace burgers
