#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "relent/types.hpp"

// Argument checks. To refuse is to throw std::invalid_argument. Each check returns a good value,
// and refuses a bad one with "OWNER: NAME must be REQUIREMENT, but it is VALUE".
namespace relent::detail::inline core {

[[noreturn]] void refuse(const std::string& message);  ///< Throws std::invalid_argument.
/// Throws std::invalid_argument: "OWNER: NAME must be REQUIREMENT, but it is VALUE".
[[noreturn]] void refuse_value(std::string_view owner, std::string_view name,
                               std::string_view requirement, double value);

double require_finite(std::string_view owner, std::string_view name, double value);
double require_positive(std::string_view owner, std::string_view name, double value);
double require_not_negative(std::string_view owner, std::string_view name, double value);
double require_probability(std::string_view owner, std::string_view name, double value);
/// Returns `value` if it is in [least, limit], and otherwise throws.
Index require_count(std::string_view owner, std::string_view name, Index value, Index least,
                    Index limit);

/// Throws unless the name of a device is empty or "cpu".
void require_cpu(std::string_view owner, std::string_view device);

/// Returns the values over their sum. Throws if one is negative or the sum is not 1 within 1e-6.
std::vector<double> require_probabilities(std::string_view owner, std::string_view name,
                                          std::vector<double> values);

}  // namespace relent::detail::inline core
