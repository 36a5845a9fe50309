// The two closed-form losses. The way back works the gradient out afresh, which costs less than
// storing it and then scaling it.
#include <utility>
#include <vector>

#include "core/checks.hpp"
#include "nn/gaussian_weights.hpp"
#include "relent/nn/bayesian.hpp"
#include "relent/nn/divergences.hpp"
#include "tensor/node.hpp"
#include "tensor/piece_sums.hpp"

namespace relent::nn {

using namespace detail;

namespace {

Tensor closed_form_sum(const WeightPosterior& weights, const NormalBayesianLayer& layer,
                       double alpha) {
  const WeightDivergence divergence{layer.prior_mu(), layer.prior_sigma(), alpha};
  const Tensor& mu = weights.mu.value();
  const Tensor& rho = weights.rho.value();
  const double sum = with_dtype(mu.dtype(), [&]<class T>(T) {
    return sum_over_pieces(mu.size(), [&](Index start, Index n) {
      return sum_over_weights(divergence, n, elements<T>(mu) + start, elements<T>(rho) + start);
    });
  });
  Tensor out = full({}, sum, DType::float64);
  if (!is_recorded({mu, rho})) {
    return out;
  }
  return record(std::move(out), {mu, rho}, [divergence, mu, rho](const Tensor& upstream) {
    std::vector<Tensor> by{uninitialised(mu.shape(), mu.dtype()),
                           uninitialised(mu.shape(), mu.dtype())};
    const double factor = upstream.item();
    with_dtype(mu.dtype(), [&]<class T>(T) {
      for_pieces_in_parallel(mu.size(), [&](Index start, Index n) {
        gradient_in_weights(divergence, factor, n, elements<T>(mu) + start,
                            elements<T>(rho) + start, writable<T>(by[0]) + start,
                            writable<T>(by[1]) + start);
      });
    });
    return by;
  });
}

}  // namespace

Tensor GaussianKullbackLeiblerDivergence::sum_over(const WeightPosterior& weights,
                                                   const NormalBayesianLayer& layer,
                                                   Context& /*context*/) const {
  return closed_form_sum(weights, layer, 0);
}

GeometricJensenShannonDivergence::GeometricJensenShannonDivergence(
    const GeometricJensenShannonLossOptions& options)
    : DivergenceLoss(options.reduction), options_(options) {
  require_probability("GeometricJensenShannonDivergence", "alpha", options.alpha);
}

Tensor GeometricJensenShannonDivergence::sum_over(const WeightPosterior& weights,
                                                  const NormalBayesianLayer& layer,
                                                  Context& /*context*/) const {
  return closed_form_sum(weights, layer, options_.alpha);
}

}  // namespace relent::nn
