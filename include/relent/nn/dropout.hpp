#pragma once

#include <string>

#include "relent/nn/module.hpp"

namespace relent::nn {

/// Sets each element to 0 with the probability p, and divides the others by 1 - p. Unlike
/// PyTorch's, it goes on dropping in predictions (Gal and Ghahramani 2016), until `drop(false)`.
class ProbabilisticDropout : public Module {
 public:
  /// `inplace` keeps UQpy's order of arguments. It has no effect, since tensors never change.
  explicit ProbabilisticDropout(double p = 0.5, bool inplace = false, bool dropping = true);

  Tensor forward(const Tensor& x, Context& context) const override;
  [[nodiscard]] std::string extra_repr() const override;
  void drop(bool mode = true) override;
  [[nodiscard]] bool is_deterministic() const override;

  [[nodiscard]] double p() const { return p_; }
  [[nodiscard]] bool dropping() const { return dropping_; }

 private:
  template <Index SpatialAxes>
  friend class ProbabilisticChannelDropout;

  double p_;
  bool dropping_;
  Index spatial_axes_ = 0;  ///< How many of the last axes share one draw.
};

/// Drops whole channels of (batch, channels, spatial axes...). In 1 and 3 dimensions the batch may
/// be left out.
template <Index SpatialAxes>
class ProbabilisticChannelDropout final : public ProbabilisticDropout {
 public:
  explicit ProbabilisticChannelDropout(double p = 0.5, bool inplace = false, bool dropping = true)
      : ProbabilisticDropout(p, inplace, dropping) {
    spatial_axes_ = SpatialAxes;
  }
  [[nodiscard]] std::string class_name() const override {
    return "ProbabilisticDropout" + std::to_string(SpatialAxes) + "d";
  }
};

using ProbabilisticDropout1d = ProbabilisticChannelDropout<1>;
using ProbabilisticDropout2d = ProbabilisticChannelDropout<2>;
using ProbabilisticDropout3d = ProbabilisticChannelDropout<3>;

}  // namespace relent::nn
