#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "math/constants.hpp"
#include "tensor/node.hpp"

namespace relent {

using namespace detail;

namespace {

/// Gives a parameter its value back, even if the function throws.
struct ParameterRestorer {
  ~ParameterRestorer() { parameter.set(original); }
  Parameter parameter;
  Tensor original;
};

double difference_quotient(const std::function<Tensor()>& function, const Parameter& parameter,
                           Index element, const std::vector<double>& weights, double step) {
  const NoGrad no_grad;
  ParameterRestorer moved{parameter, parameter.value()};
  std::vector<double> values = moved.original.values();
  const double centre = values[element];
  const auto output_at = [&](double x) {
    values[element] = x;
    moved.parameter.set(Tensor(values, moved.original.shape(), DType::float64));
    std::vector<double> output = function().values();
    if (output.size() != weights.size()) {
      refuse("check_gradients: the function's result changed its size");
    }
    return output;
  };
  const double above = centre + step * std::max(std::abs(centre), 1.0);
  const double below = centre - (above - centre);
  std::vector<double> rise = output_at(above);
  const std::vector<double> lower = output_at(below);
  std::transform(rise.begin(), rise.end(), lower.begin(), rise.begin(), std::minus<>());
  return std::inner_product(rise.begin(), rise.end(), weights.begin(), 0.0) / (above - below);
}

}  // namespace

GradientCheck check_gradients(const std::function<Tensor()>& function,
                              const std::vector<Parameter>& parameters,
                              const GradientCheckOptions& options) {
  require_positive("check_gradients", "step", options.step);
  if (parameters.empty()) {
    refuse("check_gradients: there are no parameters to check");
  }
  for (const Parameter& parameter : parameters) {
    if (parameter.value().dtype() != DType::float64) {
      refuse("check_gradients: parameters must be float64, but one is float32");
    }
  }
  const Tensor output = function();
  // Random weights, so that errors in different elements of the result cannot cancel.
  Context context(0);
  const Tensor weights = randn(output.shape(), context, DType::float64);
  const std::vector<double> weight_values = weights.values();
  const Gradients gradients = output.requires_grad() ? backward(output, weights) : Gradients();

  std::string worst;
  double worst_excess = 0;
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const std::vector<double> found = gradients[parameters[k]].values();
    for (Index i = 0; i < std::ssize(found); ++i) {
      const double quotient =
          difference_quotient(function, parameters[k], i, weight_values, options.step);
      double excess =
          std::abs(found[i] - quotient) - options.atol - options.rtol * std::abs(quotient);
      excess = std::isnan(excess) ? infinity : excess;
      if (excess > worst_excess) {
        worst_excess = excess;
        worst = "element " + std::to_string(i) + " of parameter " + std::to_string(k) +
                " has the gradient " + format_number(found[i]) + ", but finite differences give " +
                format_number(quotient);
      }
    }
  }
  return GradientCheck(std::move(worst));
}

}  // namespace relent
