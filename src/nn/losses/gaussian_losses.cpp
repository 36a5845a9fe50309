// The two closed-form losses. The backward pass recomputes the gradient, which costs less than
// storing it and then scaling it.
#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "core/checks.hpp"
#include "nn/losses/gaussian_weights.hpp"
#include "nn/losses/weight_sums.hpp"
#include "relent/nn/bayesian.hpp"
#include "relent/nn/divergences.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

std::array<Tensor, 2> gradients_of(const WeightDivergence& divergence, double upstream,
                                   const Tensor& mu, const Tensor& rho) {
  std::array grads{uninitialised_like(mu), uninitialised_like(rho)};
  with_dtype(mu.dtype(), [&]<class T>(T) {
    parallel_for_chunks(mu.size(), [&](Index start, Index n) {
      weight_divergence_gradient(divergence, upstream, n, elements<T>(mu) + start,
                                 elements<T>(rho) + start, writable<T>(grads[0]) + start,
                                 writable<T>(grads[1]) + start);
    });
  });
  return grads;
}

/// Tensors of weights with one prior and one dtype, whose sum is one node. Small ones are copied
/// end to end, since a pass over a few weights takes as long as one over a hundred.
class WeightGroup {
 public:
  [[nodiscard]] bool empty() const { return inputs_.empty(); }

  [[nodiscard]] bool has_room_for(const WeightPosterior& weights,
                                  const WeightDivergence& divergence) const {
    constexpr Index most_joined = 2048;
    const Tensor& mu = weights.mu;
    return empty() || (divergence == divergence_ && mu.dtype() == inputs_[0].dtype() &&
                       size_ + mu.size() <= most_joined);
  }

  void add(const Tensor& mu, const Tensor& rho, const WeightDivergence& divergence) {
    inputs_.reserve(8);
    inputs_.push_back(mu);
    inputs_.push_back(rho);
    size_ += mu.size();
    divergence_ = divergence;
  }

  [[nodiscard]] Tensor sum() && {
    Tensor mu = joined(0);
    Tensor rho = joined(1);
    const double total = with_dtype(mu.dtype(), [&]<class T>(T) {
      return sum_over_chunks(size_, [&](Index start, Index n) {
        return weight_divergence_sum(divergence_, n, elements<T>(mu) + start,
                                     elements<T>(rho) + start);
      });
    });
    Tensor out = full({}, total, DType::float64);
    return record(std::move(out), std::move(inputs_),
                  [divergence = divergence_, mu = std::move(mu), rho = std::move(rho)](
                      const Tensor& upstream, Inputs inputs) {
                    return split(gradients_of(divergence, upstream.item(), mu, rho), inputs);
                  });
  }

 private:
  /// Concatenates every mu if `first` is 0, or every rho if it is 1.
  [[nodiscard]] Tensor joined(std::size_t first) const {
    if (inputs_.size() == 2) {
      return inputs_[first];
    }
    Tensor all = uninitialised({size_}, inputs_[0].dtype());
    with_dtype(all.dtype(), [&]<class T>(T) {
      T* next = writable<T>(all);
      for (std::size_t i = first; i < inputs_.size(); i += 2) {
        next = std::copy_n(elements<T>(inputs_[i]), inputs_[i].size(), next);
      }
    });
    return all;
  }

  static PooledVector<Tensor> split(const std::array<Tensor, 2>& grads, Inputs inputs) {
    PooledVector<Tensor> parts(inputs.size());
    Index start = 0;
    for (std::size_t i = 0; i < inputs.size(); i += 2) {
      parts[i] = view_of(grads[0], inputs[i].shape(), start);
      parts[i + 1] = view_of(grads[1], inputs[i].shape(), start);
      start += inputs[i].size();
    }
    return parts;
  }

  WeightDivergence divergence_;
  /// Each mu, followed by its rho.
  std::vector<Tensor> inputs_;
  Index size_ = 0;
};

std::vector<Tensor> closed_form_sums(std::span<const NormalBayesianLayer* const> layers,
                                     double alpha) {
  std::vector<Tensor> sums;
  WeightGroup group;
  for (const NormalBayesianLayer* layer : layers) {
    const WeightDivergence divergence{layer->prior_mu(), layer->prior_sigma(), alpha};
    for (const WeightPosterior& weights : layer->posteriors()) {
      if (!group.has_room_for(weights, divergence)) {
        sums.push_back(std::exchange(group, {}).sum());
      }
      group.add(weights.mu, weights.rho, divergence);
    }
  }
  if (!group.empty()) {
    sums.push_back(std::move(group).sum());
  }
  return sums;
}

}  // namespace

Tensor GaussianKullbackLeiblerDivergence::sum_over(const WeightPosterior& weights,
                                                   const NormalBayesianLayer& layer,
                                                   Context& /*context*/) const {
  return closed_form_sum({weights.mu, weights.rho, layer.prior_mu(), layer.prior_sigma()}, 0);
}

std::vector<Tensor> GaussianKullbackLeiblerDivergence::detail_sums(DetailLayers layers,
                                                                   Context& /*context*/) const {
  return closed_form_sums(layers, 0);
}

GeometricJensenShannonDivergence::GeometricJensenShannonDivergence(
    const GeometricJensenShannonLossOptions& options)
    : DivergenceLoss(options.reduction, options.device), options_(options) {
  require_probability("GeometricJensenShannonDivergence", "alpha", options.alpha);
}

Tensor GeometricJensenShannonDivergence::sum_over(const WeightPosterior& weights,
                                                  const NormalBayesianLayer& layer,
                                                  Context& /*context*/) const {
  return closed_form_sum({weights.mu, weights.rho, layer.prior_mu(), layer.prior_sigma()},
                         options_.alpha);
}

std::vector<Tensor> GeometricJensenShannonDivergence::detail_sums(DetailLayers layers,
                                                                  Context& /*context*/) const {
  return closed_form_sums(layers, options_.alpha);
}

}  // namespace relent::nn

relent::Tensor relent::detail::losses::closed_form_sum(const WeightsAndPrior& weights,
                                                       double alpha) {
  nn::WeightGroup group;
  group.add(weights.mu, weights.rho, {weights.prior_mu, weights.prior_sigma, alpha});
  return std::move(group).sum();
}
