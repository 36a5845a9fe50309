#include "relent/nn/bayesian.hpp"

#include <cmath>
#include <limits>
#include <set>
#include <string_view>

#include "core/checks.hpp"
#include "nn/layers/reparameterization.hpp"
#include "nn/layers/seeds.hpp"
#include "relent/operations.hpp"

namespace relent::nn {

using namespace detail;

namespace {

constexpr std::string_view bayesian_layer = "Bayesian layer";

void check_initial(const std::string& name, const std::pair<double, double>& normal, DType dtype) {
  const auto [centre, deviation] = normal;
  require_finite(bayesian_layer, "the mean of " + name, centre);
  require_not_negative(bayesian_layer, "the deviation of " + name, deviation);
  constexpr double furthest_draw = 9;
  const double reach = std::abs(centre) + furthest_draw * deviation;
  if (reach > (dtype == DType::float32 ? std::numeric_limits<float>::max()
                                       : std::numeric_limits<double>::max())) {
    refuse_value(bayesian_layer, "the largest draw from " + name,
                 "within the range of " + std::string(to_string(dtype)), reach);
  }
}

void check_options(const BayesianOptions& options, std::size_t names) {
  require_cpu(bayesian_layer, options.device);
  require_finite(bayesian_layer, "prior_mu", options.prior_mu);
  require_positive(bayesian_layer, "prior_sigma", options.prior_sigma);
  if (options.dtype.empty() || (options.dtype.size() != 1 && options.dtype.size() != names)) {
    refuse_value(bayesian_layer, "the number of dtypes",
                 "1 or the number of names, " + std::to_string(names),
                 static_cast<double>(options.dtype.size()));
  }
  for (const DType dtype : options.dtype) {
    check_initial("posterior_mu_initial", options.posterior_mu_initial, dtype);
    check_initial("posterior_rho_initial", options.posterior_rho_initial, dtype);
  }
}

void check_names(const ParameterShapes& shapes) {
  std::set<std::string_view> seen;
  for (const auto& [name, shape] : shapes) {
    if (name.empty() || name.find('.') != std::string::npos || !seen.insert(name).second) {
      refuse(std::string(bayesian_layer) +
             ": a name cannot be empty, repeated or have a dot, but one is '" + name + "'");
    }
  }
}

void fill_normal(Parameter& parameter, const std::pair<double, double>& normal, Context& context) {
  const Tensor& old = parameter.value();
  parameter.set(normal.first + normal.second * randn(old.shape(), context, old.dtype()));
}

}  // namespace

NormalBayesianLayer::NormalBayesianLayer(ParameterShapes parameter_shapes,
                                         const BayesianOptions& options)
    : Module(options.seed), shapes_(std::move(parameter_shapes)), options_(options) {
  check_names(shapes_);
  check_options(options, shapes_.size());
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    if (const auto& [name, shape] = shapes_[i]; shape) {
      const Tensor blank = zeros(*shape, options.dtype[options.dtype.size() == 1 ? 0 : i]);
      posteriors_.push_back(
          {register_parameter(name + "_mu", blank), register_parameter(name + "_rho", blank)});
    }
  }
  Context context = initial_context(options.seed);
  fill_posteriors(context);
}

std::vector<Tensor> NormalBayesianLayer::get_bayesian_weights(Context& context) const {
  std::vector<Tensor> weights(shapes_.size());
  auto posterior = posteriors_.begin();
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    if (shapes_[i].second) {
      const auto& [mu, rho] = *posterior++;
      weights[i] = sampling() ? draw_weights(mu, rho, context) : mu.value();
    }
  }
  return weights;
}

void NormalBayesianLayer::reset_parameters(Context& context) {
  fill_posteriors(context);
  Module::reset_parameters(context);
}

void NormalBayesianLayer::sample(bool mode) {
  options_.sampling = mode;
  Module::sample(mode);
}

bool NormalBayesianLayer::is_deterministic() const {
  return !sampling() && Module::is_deterministic();
}

void NormalBayesianLayer::fill_posteriors(Context& context) {
  for (auto& [mu, rho] : posteriors_) {
    fill_normal(mu, options_.posterior_mu_initial, context);
    fill_normal(rho, options_.posterior_rho_initial, context);
  }
}

}  // namespace relent::nn
