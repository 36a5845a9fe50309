// The two Monte Carlo losses, as one node for each tensor of weights.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "nn/losses/mc_estimator.hpp"
#include "nn/losses/weight_sums.hpp"
#include "relent/nn/bayesian.hpp"
#include "relent/nn/divergences.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

namespace relent::detail::inline losses {
namespace {

void read(const Tensor& tensor, Index start, Index n, double* out) {
  with_dtype(tensor.dtype(), [&]<class T>(T) { std::copy_n(elements<T>(tensor) + start, n, out); });
}

/// Rounds to the dtype last, so a derivative need fit it only once it has been scaled.
Tensor scaled(const Tensor& derivatives, double factor, DType dtype) {
  Tensor out = uninitialised(derivatives.shape(), dtype);
  with_dtype(dtype, [&]<class T>(T) {
    const double* from = elements<double>(derivatives);
    std::transform(from, from + out.size(), writable<T>(out),
                   [=](double x) { return static_cast<T>(factor == 0 ? 0 : factor * x); });
  });
  return out;
}

}  // namespace

Tensor sampled_sum(const WeightsAndPrior& weights, const SamplingPlan& plan,
                   const RandomStream& root) {
  const Tensor& mu = weights.mu;
  const Tensor& rho = weights.rho;
  const bool recorded = should_record({mu, rho});
  const Tensor grad_mu = recorded ? uninitialised(mu.shape(), DType::float64) : Tensor();
  const Tensor grad_rho = recorded ? uninitialised(mu.shape(), DType::float64) : Tensor();

  // A power of two, so that whole copies of a chunk's weights fill a batch.
  const auto chunk = static_cast<Index>(
      std::bit_floor(static_cast<std::uint64_t>(std::max<Index>(grain_size / plan.samples, 1))));
  std::vector<double> sums(static_cast<std::size_t>(divide_up(mu.size(), chunk)));
  const auto sum_chunk = [&](Index start, Index n) {
    RandomStream stream = root.child(start / chunk);
    McWeightDivergence estimator(plan, weights.prior_mu, weights.prior_sigma, stream);
    for_each_piece(n, batch_size, [&](Index offset, Index count) {
      const Index first = start + offset;
      Batch mus;
      Batch rhos;
      read(mu, first, count, mus);
      read(rho, first, count, rhos);
      sums[start / chunk] +=
          estimator.sum(count, mus, rhos, recorded ? writable<double>(grad_mu) + first : nullptr,
                        recorded ? writable<double>(grad_rho) + first : nullptr);
    });
  };
  parallel_for_chunks(mu.size(), sum_chunk, chunk);

  Tensor total = full({}, std::accumulate(sums.begin(), sums.end(), 0.0), DType::float64);
  return record(std::move(total), {mu, rho},
                [grad_mu, grad_rho, dtype = mu.dtype()](const Tensor& upstream) {
                  return std::vector{scaled(grad_mu, upstream.item(), dtype),
                                     scaled(grad_rho, upstream.item(), dtype)};
                });
}

}  // namespace relent::detail::inline losses

namespace relent::nn {

using namespace detail;

MCKullbackLeiblerDivergence::MCKullbackLeiblerDivergence(
    const MCKullbackLeiblerLossOptions& options)
    : DivergenceLoss(options.reduction, options.device),
      options_(options),
      plan_(std::make_shared<const SamplingPlan>(
          "MCKullbackLeiblerDivergence", options.posterior_distribution, options.prior_distribution,
          options.n_samples, 0)) {}

Tensor MCKullbackLeiblerDivergence::sum_over(const WeightPosterior& weights,
                                             const NormalBayesianLayer& layer,
                                             Context& context) const {
  return sampled_sum({weights.mu, weights.rho, layer.prior_mu(), layer.prior_sigma()}, *plan_,
                     context.next_stream());
}

GeneralizedJensenShannonDivergence::GeneralizedJensenShannonDivergence(
    const GeneralizedJensenShannonLossOptions& options)
    : DivergenceLoss(options.reduction, options.device),
      options_(options),
      plan_(std::make_shared<const SamplingPlan>(
          "GeneralizedJensenShannonDivergence", options.posterior_distribution,
          options.prior_distribution, options.n_samples, options.alpha)) {}

Tensor GeneralizedJensenShannonDivergence::sum_over(const WeightPosterior& weights,
                                                    const NormalBayesianLayer& layer,
                                                    Context& context) const {
  return sampled_sum({weights.mu, weights.rho, layer.prior_mu(), layer.prior_sigma()}, *plan_,
                     context.next_stream());
}

}  // namespace relent::nn
