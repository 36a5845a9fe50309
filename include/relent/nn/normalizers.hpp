#pragma once

#include <string>

#include "relent/nn/module.hpp"
#include "relent/operations.hpp"

namespace relent::nn {

/// Encodes x as (x - offset) / scale, or decodes it again. "offset" and "scale" are buffers: a
/// checkpoint keeps them, and training leaves them alone.
class Normalizer : public Module {
 public:
  Tensor forward(const Tensor& x, Context& context) const override;
  [[nodiscard]] std::string extra_repr() const override;

  void encode(bool mode = true) { encoding_ = mode; }
  void decode(bool mode = true) { encoding_ = !mode; }
  [[nodiscard]] bool encoding() const { return encoding_; }

 private:
  friend class GaussianNormalizer;
  friend class RangeNormalizer;
  Normalizer(const std::pair<Tensor, Tensor>& offset_and_scale, bool encoding);

  Parameter offset_;
  Parameter scale_;
  bool encoding_;
};

/// Gives `x` a mean of 0 and a deviation of 1 over the axes `dim`, by default all. The deviation
/// has n - 1 for its divisor, and `epsilon` is added to it.
class GaussianNormalizer final : public Normalizer {
 public:
  explicit GaussianNormalizer(const Tensor& x, bool encoding = true, double epsilon = 1e-8,
                              const Axes& dim = {});
};

/// Maps the least and the greatest of `x` over the axes `dim` to `low` and `high`.
class RangeNormalizer final : public Normalizer {
 public:
  explicit RangeNormalizer(const Tensor& x, bool encoding = true, double low = 0, double high = 1,
                           const Axes& dim = {});
};

}  // namespace relent::nn
