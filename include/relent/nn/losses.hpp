#pragma once

#include "relent/estimate.hpp"
#include "relent/tensor.hpp"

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

}  // namespace relent::nn
