#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "relent/continuous.hpp"
#include "relent/estimate.hpp"
#include "relent/nn/module.hpp"

namespace relent {

namespace detail {
inline namespace losses {
struct SamplingPlan;
}  // namespace losses
}  // namespace detail

/// The closed forms for normals on tensors, with broadcasting and a gradient in all four. As
/// on arrays, each mu must be finite and each sigma positive and finite. The result has the widest
/// of their dtypes, and an empty one has no mean.
Tensor gaussian_kullback_leibler_divergence(const Tensor& posterior_mu,
                                            const Tensor& posterior_sigma, const Tensor& prior_mu,
                                            const Tensor& prior_sigma,
                                            Reduction reduction = Reduction::sum);
Tensor geometric_jensen_shannon_divergence(const Tensor& posterior_mu,
                                           const Tensor& posterior_sigma, const Tensor& prior_mu,
                                           const Tensor& prior_sigma, double alpha = 0.5,
                                           Reduction reduction = Reduction::sum);

}  // namespace relent

namespace relent::nn {

class NormalBayesianLayer;
struct WeightPosterior;

/// The divergence of every weight of every Bayesian layer in a network from that layer's prior.
/// `Reduction::mean` divides the sum by the number of weights, and `Reduction::none` is an error.
class DivergenceLoss {
 public:
  virtual ~DivergenceLoss() = default;

  /// A scalar of the weights' widest dtype. Throws for a network with no Bayesian layer.
  Tensor operator()(const Module& network, Context& context) const;

  [[nodiscard]] Reduction reduction() const { return reduction_; }

 protected:
  explicit DivergenceLoss(Reduction reduction, const std::string& device = {});
  DivergenceLoss(const DivergenceLoss&) = default;
  DivergenceLoss& operator=(const DivergenceLoss&) = default;

  /// The sum over one tensor of weights, as a float64 scalar.
  [[nodiscard]] virtual Tensor sum_over(const WeightPosterior& weights,
                                        const NormalBayesianLayer& layer,
                                        Context& context) const = 0;

  // The rest is for the library and is not part of the interface.
  using DetailLayers = std::span<const NormalBayesianLayer* const>;

 private:
  /// Scalars that add up to the sum over all weights. By default, `sum_over` each tensor.
  [[nodiscard]] virtual std::vector<Tensor> detail_sums(DetailLayers layers,
                                                        Context& context) const;

  Reduction reduction_;
};

struct GaussianKullbackLeiblerLossOptions {
  Reduction reduction = Reduction::sum;
  /// Empty or "cpu".
  std::string device{};
};

/// KL(posterior, prior) in closed form. It draws nothing from the context.
class GaussianKullbackLeiblerDivergence final : public DivergenceLoss {
 public:
  GaussianKullbackLeiblerDivergence() : DivergenceLoss(Reduction::sum) {}
  explicit GaussianKullbackLeiblerDivergence(const GaussianKullbackLeiblerLossOptions& options)
      : DivergenceLoss(options.reduction, options.device) {}

 private:
  [[nodiscard]] Tensor sum_over(const WeightPosterior& weights, const NormalBayesianLayer& layer,
                                Context& context) const override;
  [[nodiscard]] std::vector<Tensor> detail_sums(DetailLayers layers,
                                                Context& context) const override;
};

struct GeometricJensenShannonLossOptions {
  /// Between 0, which gives KL, and 1, which gives KL(prior, posterior).
  double alpha = 0.5;
  Reduction reduction = Reduction::sum;
  /// Empty or "cpu".
  std::string device{};
};

/// `Divergence::geometric_js` in closed form. It draws nothing from the context.
class GeometricJensenShannonDivergence final : public DivergenceLoss {
 public:
  explicit GeometricJensenShannonDivergence(const GeometricJensenShannonLossOptions& options = {});
  [[nodiscard]] const GeometricJensenShannonLossOptions& options() const { return options_; }

 private:
  [[nodiscard]] Tensor sum_over(const WeightPosterior& weights, const NormalBayesianLayer& layer,
                                Context& context) const override;
  [[nodiscard]] std::vector<Tensor> detail_sums(DetailLayers layers,
                                                Context& context) const override;

  GeometricJensenShannonLossOptions options_;
};

/// The two distributions are continuous, univariate and in standard form: a weight's posterior is
/// mu + sigma Z, and its prior is prior_mu + prior_sigma Z'.
struct MCKullbackLeiblerLossOptions {
  AnyDistribution posterior_distribution = Normal();
  AnyDistribution prior_distribution = Normal();
  /// The number of Monte Carlo draws for each weight.
  Index n_samples = 1000;
  Reduction reduction = Reduction::sum;
  /// Empty or "cpu".
  std::string device{};
};

/// KL(posterior, prior) by Monte Carlo, with an unbiased value and gradient. One of the two must
/// have a bounded density and a `log_density_slope`, or the pair is refused. A weight whose KL is
/// inf has a gradient of 0.
class MCKullbackLeiblerDivergence final : public DivergenceLoss {
 public:
  explicit MCKullbackLeiblerDivergence(const MCKullbackLeiblerLossOptions& options = {});
  [[nodiscard]] const MCKullbackLeiblerLossOptions& options() const { return options_; }

 private:
  [[nodiscard]] Tensor sum_over(const WeightPosterior& weights, const NormalBayesianLayer& layer,
                                Context& context) const override;

  MCKullbackLeiblerLossOptions options_;
  std::shared_ptr<const detail::SamplingPlan> plan_;
};

/// The fields mean what they do in MCKullbackLeiblerLossOptions and `Divergence::js`.
struct GeneralizedJensenShannonLossOptions {
  AnyDistribution posterior_distribution = Normal();
  AnyDistribution prior_distribution = Normal();
  Index n_samples = 1000;
  double alpha = 0.5;
  Reduction reduction = Reduction::sum;
  /// Empty or "cpu".
  std::string device{};
};

/// The JS by Monte Carlo, unbiased under the conditions of MCKullbackLeiblerDivergence.
class GeneralizedJensenShannonDivergence final : public DivergenceLoss {
 public:
  explicit GeneralizedJensenShannonDivergence(
      const GeneralizedJensenShannonLossOptions& options = {});
  [[nodiscard]] const GeneralizedJensenShannonLossOptions& options() const { return options_; }

 private:
  [[nodiscard]] Tensor sum_over(const WeightPosterior& weights, const NormalBayesianLayer& layer,
                                Context& context) const override;

  GeneralizedJensenShannonLossOptions options_;
  std::shared_ptr<const detail::SamplingPlan> plan_;
};

}  // namespace relent::nn
