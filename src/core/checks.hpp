#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "relent/types.hpp"

// Argument checks. Each throws std::invalid_argument with the cause and the offending value, as in
// "gamma: a must be positive and finite, but it is -1", and otherwise returns the value.
namespace relent::detail::inline core {

[[noreturn]] void refuse(const std::string& message);
[[noreturn]] void refuse_value(std::string_view owner, std::string_view name,
                               std::string_view requirement, double value);

double require_finite(std::string_view owner, std::string_view name, double value);
double require_positive(std::string_view owner, std::string_view name, double value);
double require_not_negative(std::string_view owner, std::string_view name, double value);
double require_probability(std::string_view owner, std::string_view name, double value);
Index require_count(std::string_view owner, std::string_view name, Index value, Index least,
                    Index limit);

/// Probabilities that are not negative and sum to 1 within 1e-6. Returns them rescaled.
std::vector<double> require_probabilities(std::string_view owner, std::string_view name,
                                          std::vector<double> values);

}  // namespace relent::detail::inline core
