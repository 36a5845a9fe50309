#include "relent/nn/optimizers.hpp"

#include <cmath>
#include <set>
#include <string_view>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "nn/optimizers/update_rules.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

template <class Options>
void check_adam(std::string_view owner, const Options& options) {
  for (const double beta : {options.betas.first, options.betas.second}) {
    if (!(beta >= 0 && beta < 1)) {
      refuse_value(owner, "each of betas", "at least 0 and below 1", beta);
    }
  }
  require_not_negative(owner, "eps", options.eps);
  require_not_negative(owner, "weight_decay", options.weight_decay);
}

void make_buffers(std::vector<Tensor>& buffers, Index count, const Tensor& like) {
  while (std::ssize(buffers) < count) {
    buffers.push_back(zeros(like.shape(), like.dtype()));
  }
}

template <class Options>
AdamRule adam_rule(const Options& options, double lr, Index steps, BiasCorrections& corrections) {
  const auto [first, second] = options.betas;
  if (corrections.steps != steps) {
    corrections = {steps, 1 - std::pow(first, steps), std::sqrt(1 - std::pow(second, steps))};
  }
  return {first, second, lr * corrections.sqrt_second / corrections.first,
          options.eps * corrections.sqrt_second};
}

}  // namespace

Optimizer::Optimizer(std::vector<Parameter> parameters, double lr)
    : parameters_(std::move(parameters)), states_(parameters_.size()) {
  set_lr(lr);
  if (parameters_.empty()) {
    refuse("optimizer: the list of parameters is empty");
  }
  std::set<const Tensor*> seen;
  for (const Parameter& parameter : parameters_) {
    if (!seen.insert(&parameter.value()).second) {
      refuse("optimizer: parameter " + std::to_string(seen.size()) + " is listed twice");
    }
  }
}

void Optimizer::set_lr(double lr) { lr_ = require_not_negative("optimizer", "lr", lr); }

std::string Optimizer::class_name() const { return class_name_of(typeid(*this)); }

void Optimizer::step(const Gradients& gradients) {
  const NoGrad no_grad;
  const Index buffer_count = detail_buffer_count().value_or(0);
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    if (Parameter& parameter = parameters_[i]; gradients.contains(parameter)) {
      make_buffers(states_[i].buffers, buffer_count, parameter.value());
      ++states_[i].steps;
      parameter.set(updated(parameter.value(), gradients[parameter], states_[i]));
    }
  }
}

SGD::SGD(std::vector<Parameter> parameters, const SGDOptions& options)
    : Optimizer(std::move(parameters), options.lr), options_(options) {
  require_not_negative("SGD", "momentum", options.momentum);
  require_probability("SGD", "dampening", options.dampening);
  require_not_negative("SGD", "weight_decay", options.weight_decay);
  if (options.nesterov && (options.momentum == 0 || options.dampening != 0)) {
    refuse("SGD: nesterov needs a momentum above 0, and no dampening");
  }
}

Tensor SGD::updated(const Tensor& value, const Tensor& gradient, State& state) const {
  const bool is_damped = state.steps > 1 && options_.momentum > 0;
  const SgdRule rule{.weight_decay = options_.weight_decay,
                     .momentum = options_.momentum,
                     .gradient_weight = is_damped ? 1 - options_.dampening : 1,
                     .gradient_lr = options_.nesterov ? lr() : 0,
                     .velocity_lr = options_.nesterov ? lr() * options_.momentum : lr()};
  return sgd_update(rule, value, gradient, state.buffers[0]);
}

Adam::Adam(std::vector<Parameter> parameters, const AdamOptions& options)
    : Optimizer(std::move(parameters), options.lr), options_(options) {
  check_adam("Adam", options);
}

Tensor Adam::updated(const Tensor& value, const Tensor& gradient, State& state) const {
  AdamRule rule = adam_rule(options_, lr(), state.steps, corrections_);
  rule.weight_decay = options_.weight_decay;
  return adam_update(rule, value, gradient, state.buffers[0], state.buffers[1]);
}

AdamW::AdamW(std::vector<Parameter> parameters, const AdamWOptions& options)
    : Optimizer(std::move(parameters), options.lr), options_(options) {
  check_adam("AdamW", options);
}

Tensor AdamW::updated(const Tensor& value, const Tensor& gradient, State& state) const {
  AdamRule rule = adam_rule(options_, lr(), state.steps, corrections_);
  rule.decay_factor = 1 - lr() * options_.weight_decay;
  return adam_update(rule, value, gradient, state.buffers[0], state.buffers[1]);
}

}  // namespace relent::nn
