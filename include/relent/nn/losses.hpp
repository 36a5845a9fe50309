#pragma once

#include "relent/estimate.hpp"
#include "relent/operations.hpp"

// How far a network's output is from the data. A target is never broadcast.
namespace relent::nn {

/// The squared error of each element.
Tensor mse_loss(const Tensor& output, const Tensor& target, Reduction reduction = Reduction::mean);

/// Minus the log density of each target under a normal, with its constant. The variance is
/// positive, and broadcasts to the output's shape.
Tensor gaussian_nll_loss(const Tensor& output, const Tensor& target, const Tensor& variance,
                         Reduction reduction = Reduction::mean);

/// Minus the log probability of each target's class. The classes are on the last axis of `logits`,
/// and `target` has the other axes and holds whole numbers from 0.
Tensor cross_entropy(const Tensor& logits, const Tensor& target,
                     Reduction reduction = Reduction::mean);

/// The norm of order `ord` of x - y, over the axes `dim`, by default all. `ord` may be 0 or
/// infinite.
class LpLoss {
 public:
  explicit LpLoss(double ord = 2, Axes dim = {}, Reduction reduction = Reduction::mean);

  Tensor operator()(const Tensor& x, const Tensor& y) const { return (*this)(x, y, reduction_); }
  /// With another reduction, as a trainer asks for it.
  Tensor operator()(const Tensor& x, const Tensor& y, Reduction reduction) const;

 private:
  double ord_;
  Axes dim_;
  Reduction reduction_;
};

}  // namespace relent::nn
