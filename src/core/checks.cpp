#include "core/checks.hpp"

#include <cmath>
#include <stdexcept>

#include "core/compensated_sum.hpp"
#include "core/text.hpp"

namespace relent::detail::inline core {
namespace {

[[noreturn]] void refuse_text(std::string_view owner, std::string_view name,
                              std::string_view requirement, const std::string& value) {
  refuse(std::string(owner) + ": " + std::string(name) + " must be " + std::string(requirement) +
         ", but it is " + value);
}

}  // namespace

void refuse(const std::string& message) { throw std::invalid_argument(message); }

void refuse_value(std::string_view owner, std::string_view name, std::string_view requirement,
                  double value) {
  refuse_text(owner, name, requirement, format_number(value));
}

double require_finite(std::string_view owner, std::string_view name, double value) {
  if (!std::isfinite(value)) {
    refuse_value(owner, name, "finite", value);
  }
  return value;
}

double require_positive(std::string_view owner, std::string_view name, double value) {
  if (!(value > 0 && std::isfinite(value))) {
    refuse_value(owner, name, "positive and finite", value);
  }
  return value;
}

double require_not_negative(std::string_view owner, std::string_view name, double value) {
  if (!(value >= 0 && std::isfinite(value))) {
    refuse_value(owner, name, "finite and not negative", value);
  }
  return value;
}

double require_probability(std::string_view owner, std::string_view name, double value) {
  if (!(value >= 0 && value <= 1)) {
    refuse_value(owner, name, "in [0, 1]", value);
  }
  return value;
}

Index require_count(std::string_view owner, std::string_view name, Index value, Index least,
                    Index limit) {
  if (value < least) {
    refuse_text(owner, name, "at least " + std::to_string(least), std::to_string(value));
  }
  if (value > limit) {
    refuse_text(owner, name, "within the limit of " + std::to_string(limit), std::to_string(value));
  }
  return value;
}

void require_cpu(std::string_view owner, std::string_view device) {
  if (!device.empty() && device != "cpu") {
    refuse(std::string(owner) +
           ": relent runs on the CPU, so device must be empty or \"cpu\", but it is " +
           quote(device));
  }
}

std::vector<double> require_probabilities(std::string_view owner, std::string_view name,
                                          std::vector<double> values) {
  CompensatedSum sum;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!(values[i] >= 0 && std::isfinite(values[i]))) {
      refuse_value(owner, std::string(name) + "[" + std::to_string(i) + "]", "in [0, 1]",
                   values[i]);
    }
    sum.add(values[i]);
  }
  // The tolerance allows for rounding to binary, so that 0.333333 three times passes.
  constexpr double tolerance = 1.000001e-6;
  if (std::abs(sum.value() - 1) > tolerance) {
    refuse(std::string(owner) + ": " + std::string(name) + " must sum to 1, but the sum is " +
           format_number(sum.value()));
  }
  for (double& value : values) {
    value /= sum.value();
  }
  return values;
}

}  // namespace relent::detail::inline core
