#include "relent/nn/tabular.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/checks.hpp"
#include "math/constants.hpp"
#include "nn/checkpoint/checkpoint.hpp"
#include "nn/tabular/cross_validation.hpp"
#include "relent/continuous.hpp"
#include "relent/nn/losses.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

template <class Loaded>
Loaded load_model(const std::string& path) {
  Loaded model;
  read_file(path, [&](std::istream& stream) {
    std::string notes;
    model.detail_set(Ensemble::read(stream, std::is_same_v<Loaded, BayesianClassifier>, notes));
  });
  return model;
}

/// Fits the noise's variance, as a function of the inputs and the mean, to errors on held-out rows.
/// Errors on the training rows would be too small.
void train_noise(Ensemble& ensemble, const Tensor& z, const Tensor& centre, const Tensor& errors,
                 const Tensor& weight_variance) {
  const Tensor unit = mean(square(errors), 0) + 1e-20;
  const auto loss = [](const Tensor& output, const Tensor& known, Reduction) {
    const Index count = output.shape()[1];
    const Tensor variance = exp(clip(output, -15, 15)) + slice(known, 1, count);
    return 0.5 * sum(log(variance) + slice(known, 1, 0, count) / variance);
  };
  Module& network = ensemble.noise_network();
  train_network(network,
                {concatenate({z, centre}, 1),
                 concatenate({square(errors) / unit, weight_variance / unit}, 1)},
                {.loss = loss, .seed = ensemble.architecture().options.seed}, 0.01, 4000);
  network.sample(false);
  Parameter bias = network.parameter("2.bias_mu");
  bias.set(bias.value().detach() + log(unit));
}

/// The scale and the degrees of freedom of the Student t that fits best, among a few.
std::pair<double, double> fit_student(const std::vector<double>& scores) {
  std::pair<double, double> best;
  double most = -infinity;
  const auto n = static_cast<double>(scores.size());
  for (const double wanted : {3.0, 4.0, 6.0, 10.0, 20.0, 50.0, n}) {
    const double df = std::min(wanted, n);
    // The fixed point of expectation-maximisation.
    double variance = 1;
    for (int step = 0; step < 30; ++step) {
      double total = 1e-20;
      for (const double z : scores) {
        total += (df + 1) * z * z / (df + z * z / variance);
      }
      variance = total / n;
    }
    const std::vector<double> logs = StudentT(df, 0, std::sqrt(variance)).log_pdf(scores);
    if (const double total = std::reduce(logs.begin(), logs.end()); total > most) {
      most = total;
      best = {std::sqrt(variance), df};
    }
  }
  return best;
}

/// `scores` are held-out errors over their predicted deviations.
Tensor calibration_for(const Tensor& scores) {
  const Index outputs = scores.shape()[1];
  std::vector<double> rows = sqrt(mean(square(scores), 0)).values();
  rows.resize(3 * outputs);
  for (Index k = 0; k < outputs; ++k) {
    std::tie(rows[outputs + k], rows[2 * outputs + k]) =
        fit_student(slice(scores, 1, k, k + 1).values());
  }
  return Tensor(rows, {3, outputs}, DType::float64);
}

/// The mean, and the deviation before its calibration.
std::pair<Tensor, Tensor> mean_and_deviation(const Ensemble& ensemble, const Tensor& inputs) {
  const Tensor z = ensemble.standardised(inputs);
  const auto [centre, variance] = ensemble.mean_and_variance(z);
  return {centre * ensemble.target_scale + ensemble.target_offset,
          sqrt(variance + ensemble.noise_variance(z, centre)) * ensemble.target_scale};
}

std::pair<Tensor, Tensor> shaped_as_targets(const Ensemble& ensemble, const Tensor& a,
                                            const Tensor& b) {
  return ensemble.architecture().is_flat ? std::pair(reshape(a, {-1}), reshape(b, {-1}))
                                         : std::pair(a, b);
}

Tensor tempered_logits(const Tensor& probabilities, double inverse_temperature) {
  return inverse_temperature * log(clip(probabilities, 1e-300, 1));
}

}  // namespace

const Ensemble& TabularModel::detail_ensemble() const {
  if (!ensemble_) {
    refuse("the model is not fitted yet; call fit or load first");
  }
  return *ensemble_;
}

void TabularModel::detail_set(std::shared_ptr<const Ensemble> ensemble) {
  options_ = ensemble->architecture().options;
  ensemble_ = std::move(ensemble);
}

void TabularModel::save(const std::string& path) const {
  save_safetensors(path, detail_ensemble().contents(""));
}

BayesianRegressor BayesianRegressor::load(const std::string& path) {
  return load_model<BayesianRegressor>(path);
}

BayesianRegressor& BayesianRegressor::fit(const Tensor& inputs, const Tensor& targets) {
  if ((targets.ndim() != 1 && targets.ndim() != 2) || targets.size() == 0) {
    refuse("the targets must have the shape (rows) or (rows, outputs), but they have " +
           format_shape(targets.shape()));
  }
  for (const double each : targets.values()) {
    require_finite("BayesianRegressor", "each target", each);
  }
  const Tensor table = reshape(targets.detach(), {targets.shape()[0], -1});
  const std::shared_ptr<Ensemble> ensemble = ensemble_for(
      inputs, table.shape()[0],
      {.options = options(), .outputs = table.shape()[1], .is_flat = targets.ndim() == 1});
  set_standardisation(table, ensemble->target_offset, ensemble->target_scale);
  const Tensor z = ensemble->standardised(inputs).detach();
  const Tensor y = ((table - ensemble->target_offset) / ensemble->target_scale).detach();
  const DrawMoments held_out = cross_validate(
      *ensemble, {z, y}, [&](const Tensor& centre) { return mse_loss(centre, y).item(); });
  const Tensor errors = y - held_out.mean;
  const Tensor variance = relu(held_out.mean_square - square(held_out.mean));
  train_noise(*ensemble, z, held_out.mean, errors, variance);
  ensemble->calibration.set(
      calibration_for(errors / sqrt(variance + ensemble->noise_variance(z, held_out.mean))));
  detail_set(ensemble);
  return *this;
}

std::pair<Tensor, Tensor> BayesianRegressor::predict_with_std(const Tensor& inputs) const {
  const NoGrad no_grad;
  const Ensemble& ensemble = detail_ensemble();
  const auto [centre, deviation] = mean_and_deviation(ensemble, inputs);
  return shaped_as_targets(ensemble, centre, deviation * slice(ensemble.calibration, 0, 0, 1));
}

std::pair<Tensor, Tensor> BayesianRegressor::predict_interval(const Tensor& inputs,
                                                              double level) const {
  if (!(level > 0 && level < 1)) {
    refuse_value("predict_interval", "level", "between 0 and 1", level);
  }
  const NoGrad no_grad;
  const Ensemble& ensemble = detail_ensemble();
  const Index outputs = ensemble.architecture().outputs;
  const std::vector<double> rows = ensemble.calibration.value().values();
  std::vector<double> reaches(outputs);
  for (Index k = 0; k < outputs; ++k) {
    reaches[k] = StudentT(rows[2 * outputs + k], 0, rows[outputs + k]).isf((1 - level) / 2);
  }
  const auto [centre, deviation] = mean_and_deviation(ensemble, inputs);
  const Tensor half = deviation * Tensor(reaches, {outputs}, DType::float64);
  return shaped_as_targets(ensemble, centre - half, centre + half);
}

BayesianClassifier BayesianClassifier::load(const std::string& path) {
  return load_model<BayesianClassifier>(path);
}

BayesianClassifier& BayesianClassifier::fit(const Tensor& inputs, const Tensor& labels) {
  constexpr double most_classes = 65'536;
  if (labels.ndim() != 1 || labels.size() == 0) {
    refuse("the labels must have the shape (rows), but they have " + format_shape(labels.shape()));
  }
  const Tensor y = labels.detach().to(DType::float64);
  for (const double each : y.data<double>()) {
    if (!(each >= 0 && each < most_classes && each == std::floor(each))) {
      refuse_value("BayesianClassifier", "each label", "a whole number from 0 to 65535", each);
    }
  }
  const std::shared_ptr<Ensemble> ensemble =
      ensemble_for(inputs, y.size(),
                   {.options = options(),
                    .is_classifier = true,
                    .outputs = static_cast<Index>(max(y).item()) + 1});
  const auto cost = [&](const Tensor& probabilities, double inverse_temperature = 1) {
    return cross_entropy(tempered_logits(probabilities, inverse_temperature), y).item();
  };
  const Tensor held_out =
      cross_validate(*ensemble, {ensemble->standardised(inputs).detach(), y}, cost).mean;
  double best = 1;
  for (int eighths = -16; eighths <= 8; ++eighths) {
    best = std::ranges::min(best, std::exp2(eighths / 8.0), {},
                            [&](double each) { return cost(held_out, each); });
  }
  ensemble->calibration.set(best * ensemble->calibration.value());
  detail_set(ensemble);
  return *this;
}

Tensor BayesianClassifier::predict(const Tensor& inputs) const {
  return argmax(predict_proba(inputs));
}

Tensor BayesianClassifier::predict_proba(const Tensor& inputs) const {
  const NoGrad no_grad;
  const Ensemble& ensemble = detail_ensemble();
  return softmax(tempered_logits(ensemble.mean_and_variance(ensemble.standardised(inputs)).first,
                                 ensemble.calibration.value().values()[0]));
}

}  // namespace relent::nn
