#include "nn/training/gaussian_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/checks.hpp"
#include "nn/training/datasets.hpp"
#include "relent/operations.hpp"
#include "tensor/node.hpp"

namespace relent::detail::inline training {
namespace {

/// An exact fit would take the variance to 0.
constexpr double least_variance = 1e-30;

}  // namespace

GaussianLikelihood::GaussianLikelihood(const Tensor& variance)
    : shape_(variance.shape()), variances_(variance.values()), squared_errors_(variances_.size()) {
  for (const double each : variances_) {
    log_normaliser_ += 0.5 * std::log(2 * std::numbers::pi * each);
  }
}

Tensor GaussianLikelihood::initial_variance(const Tensor& targets) {
  std::vector<double> variances = var(targets.detach().to(DType::float64), 0).values();
  for (double& each : variances) {
    each = each > 0 && std::isfinite(each) ? std::max(0.01 * each, least_variance) : 1;
  }
  return Tensor(variances, example_shape(targets), DType::float64);
}

Tensor GaussianLikelihood::nll(const Tensor& output, const Tensor& targets) {
  if (output.shape() != targets.shape()) {
    refuse("trainer: the model's output has the shape " + format_shape(output.shape()) +
           ", but the batch's targets have " + format_shape(targets.shape()) +
           "; reshape them, or for classes set the loss to cross_entropy");
  }
  const Index examples = targets.shape()[0];
  const std::vector<double> wanted = targets.values();
  std::vector<double> slopes = output.values();
  double total = static_cast<double>(examples) * log_normaliser_;
  for (std::size_t i = 0; i < slopes.size();) {
    for (std::size_t element = 0; element < variances_.size(); ++element, ++i) {
      const double error = slopes[i] - wanted[i];
      squared_errors_[element] += error * error;
      slopes[i] = error / variances_[element];
      total += 0.5 * error * slopes[i];
    }
  }
  examples_ += examples;

  Tensor out = full({}, total, output.dtype());
  if (!should_record({output})) {
    return out;
  }
  return record(std::move(out), {output},
                [slope = Tensor(slopes, output.shape(), output.dtype())](const Tensor& upstream) {
                  return std::vector{slope * upstream.item()};
                });
}

Tensor GaussianLikelihood::learned_variance(Index steps) const {
  const double share = 1 - std::pow(0.99, steps);
  std::vector<double> moved = variances_;
  for (std::size_t i = 0; i < moved.size(); ++i) {
    const double best = squared_errors_[i] / static_cast<double>(examples_);
    // In logarithms, so that the targets' units do not matter.
    moved[i] *= std::pow(std::max(best, least_variance) / moved[i], share);
  }
  return Tensor(moved, shape_, DType::float64);
}

}  // namespace relent::detail::inline training
