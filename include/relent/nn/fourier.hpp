#pragma once

#include <concepts>
#include <string>
#include <vector>

#include "relent/nn/extents.hpp"
#include "relent/nn/layers.hpp"

// The layers of a Fourier neural operator (Li et al. 2021).
namespace relent::nn {

/// Transforms x, of shape (batch, in_channels, length), mixes the channels of each of its lowest
/// `modes` frequencies, drops the rest and transforms back. `weights` has the shape (in_channels,
/// out_channels, modes), and so has its imaginary part, if that is defined.
Tensor spectral_conv1d(const Tensor& x, const Tensor& weights, Index out_channels, Index modes,
                       const Tensor& weights_imag = {});
/// The weights have the shape (2, in_channels, out_channels, modes...): for the lowest positive
/// frequencies of the first axis, and for as many negative ones.
Tensor spectral_conv2d(const Tensor& x, const Tensor& weights, Index out_channels,
                       const Extents& modes, const Tensor& weights_imag = {});
/// The weights lead with an axis of 4, for the signs (+, +), (-, +), (+, -) and (-, -) of the
/// frequencies of the first two axes.
Tensor spectral_conv3d(const Tensor& x, const Tensor& weights, Index out_channels,
                       const Extents& modes, const Tensor& weights_imag = {});

/// Maps (batch, width, spatial axes...) to the same shape: a spectral convolution with
/// "weight_spectral", plus a convolution of size 1 with "weight_conv" and "bias_conv". `complex`
/// adds "weight_spectral_imag". All start uniform within 1 / sqrt(width) of 0.
class FourierLayer : public Module {
 public:
  Tensor forward(const Tensor& x, Context& context) const override;
  [[nodiscard]] std::string extra_repr() const override;
  [[nodiscard]] std::string class_name() const override;
  void reset_parameters(Context& context) override;

 private:
  template <Index SpatialAxes>
  friend class Fourier;
  FourierLayer(Index axes, Index width, const Extents& modes, bool bias,
               const LinearOptions& options, bool complex);
  void fill_parameters(Context& context);

  ParameterShapes shapes_;
  std::vector<std::optional<Parameter>> weights_;
};

/// The same with weights that are drawn once in each call, for the whole batch.
class BayesianFourierLayer : public NormalBayesianLayer {
 public:
  Tensor forward(const Tensor& x, Context& context) const override;
  [[nodiscard]] std::string extra_repr() const override;
  [[nodiscard]] std::string class_name() const override;

 private:
  template <Index SpatialAxes>
  friend class BayesianFourier;
  BayesianFourierLayer(Index axes, Index width, const Extents& modes, bool bias,
                       const BayesianOptions& options, bool complex);
};

template <Index SpatialAxes>
class Fourier final : public FourierLayer {
 public:
  Fourier(Index width, const Extents& modes, const LinearOptions& options = {},
          bool complex = false)
      : FourierLayer(SpatialAxes, width, modes, true, options, complex) {}
  /// A template, so that `{}` in third place means the default options and not `false`.
  template <std::convertible_to<bool> Bool>
  Fourier(Index width, const Extents& modes, Bool bias, const LinearOptions& options = {},
          bool complex = false)
      : FourierLayer(SpatialAxes, width, modes, bias, options, complex) {}
};

template <Index SpatialAxes>
class BayesianFourier final : public BayesianFourierLayer {
 public:
  BayesianFourier(Index width, const Extents& modes, const BayesianOptions& options = {},
                  bool complex = false)
      : BayesianFourierLayer(SpatialAxes, width, modes, true, options, complex) {}
  template <std::convertible_to<bool> Bool>
  BayesianFourier(Index width, const Extents& modes, Bool bias, const BayesianOptions& options = {},
                  bool complex = false)
      : BayesianFourierLayer(SpatialAxes, width, modes, bias, options, complex) {}
};

using Fourier1d = Fourier<1>;
using Fourier2d = Fourier<2>;
using Fourier3d = Fourier<3>;
using BayesianFourier1d = BayesianFourier<1>;
using BayesianFourier2d = BayesianFourier<2>;
using BayesianFourier3d = BayesianFourier<3>;

}  // namespace relent::nn
