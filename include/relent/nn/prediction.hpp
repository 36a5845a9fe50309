#pragma once

#include <string>
#include <utility>

#include "relent/nn/module.hpp"
#include "relent/nn/trainer.hpp"

// What a Bayesian network says of new inputs. Each result is float64 and has no gradient.
namespace relent::nn {

struct PredictOptions {
  /// The number of draws of the weights.
  Index n_samples = 200;
  /// The most inputs that go through the model at once. Each batch gets the same weights, and
  /// dropout masks of its own.
  Index batch_size = 256;
};

/// The posterior predictive distribution of each output element: an equally weighted mixture of
/// normals around the draws. All results but `draws` have the output's shape.
class Prediction {
 public:
  /// `draws` are outputs, stacked on the first axis. `noise` is a deviation, which may be 0, and
  /// broadcasts to one of them. So `Prediction(a * p.draws() + b, a * p.noise_spread())` is p in
  /// other units.
  Prediction(const Tensor& draws, const Tensor& noise);

  [[nodiscard]] const Tensor& draws() const { return draws_; }
  [[nodiscard]] Tensor mean() const;
  /// Standard deviations: of the draws, of the noise, and of both together.
  [[nodiscard]] Tensor weight_spread() const;
  [[nodiscard]] Tensor noise_spread() const { return noise_; }
  [[nodiscard]] Tensor spread() const;
  /// The quantiles of the mixture between which a new target falls with this probability.
  [[nodiscard]] std::pair<Tensor, Tensor> interval(double level = 0.95) const;
  /// The log density of each target. It needs noise above 0.
  [[nodiscard]] Tensor log_pdf(const Tensor& targets) const;

 private:
  Tensor draws_;
  Tensor noise_;
};

/// For regression. The inputs are on the first axis, and `noise` is a deviation, such as
/// `BBBTrainer::noise`.
Prediction predict(const Module& model, const Tensor& inputs, const Tensor& noise, Context& context,
                   const PredictOptions& options = {});
Prediction predict(const Module& model, const std::vector<Tensor>& inputs, const Tensor& noise,
                   Context& context, const PredictOptions& options = {});

/// An SVG document of the mean, the 95% interval and any data. Each input and each output must be
/// one number.
std::string to_svg(const Prediction& prediction, const Tensor& inputs, const Dataset& data = {});

/// A classifier's predictions. All results but `probabilities` lack the axis of classes.
class ClassPrediction {
 public:
  /// Means over the draws, with the classes on the last axis.
  [[nodiscard]] const Tensor& probabilities() const { return probabilities_; }
  /// The most probable classes.
  [[nodiscard]] Tensor labels() const;
  /// The entropy of `probabilities`, in nats.
  [[nodiscard]] Tensor entropy() const;
  /// The part of the entropy that comes from the weights, and that more data would remove.
  [[nodiscard]] Tensor mutual_information() const;

 private:
  friend ClassPrediction predict_classes(const Module&, const std::vector<Tensor>&, Context&,
                                         const PredictOptions&);
  ClassPrediction(Tensor probabilities, Tensor mean_entropy)
      : probabilities_(std::move(probabilities)), mean_entropy_(std::move(mean_entropy)) {}

  Tensor probabilities_;
  Tensor mean_entropy_;
};

/// For a model that gives logits, with the classes on the last axis.
ClassPrediction predict_classes(const Module& model, const Tensor& inputs, Context& context,
                                const PredictOptions& options = {});
ClassPrediction predict_classes(const Module& model, const std::vector<Tensor>& inputs,
                                Context& context, const PredictOptions& options = {});

}  // namespace relent::nn
