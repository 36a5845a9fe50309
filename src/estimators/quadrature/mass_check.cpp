#include "estimators/quadrature/mass_check.hpp"

#include <cmath>

#include "core/text.hpp"
#include "estimators/partition/quantile_grid.hpp"

namespace relent::detail::inline quadrature {
namespace {

// Log densities of doubles are good to about this.
constexpr double rounding_of_mass = 1e-9;
// A right density that is computed in single precision stays within this.
constexpr double tolerated_mass = 1e-5;

}  // namespace

MassCheck::MassCheck(const std::vector<Subinterval>& subintervals)
    : count_(static_cast<double>(subintervals.size())) {
  for (const Subinterval& subinterval : subintervals) {
    for (std::size_t side = 0; side < masses_.size(); ++side) {
      masses_[side].value += subinterval.integrals[first_mass + side].value;
      masses_[side].error += subinterval.integrals[first_mass + side].error;
    }
  }
}

double MassCheck::discrepancy(std::size_t side) const {
  const double distance = std::abs(masses_[side].value - 1);
  return distance > rounding_of_mass ? distance : 0;
}

bool MassCheck::wants_refined(const Subinterval& subinterval) const {
  for (std::size_t side = 0; side < masses_.size(); ++side) {
    // Errors far below the discrepancy cannot be its cause.
    const double off = discrepancy(side);
    if (off > 0 && subinterval.can_be_refined &&
        subinterval.integrals[first_mass + side].error > 1e-3 * std::min(off, 1e-3) / count_) {
      return true;
    }
  }
  return false;
}

std::vector<Warning> MassCheck::warnings(const Pair& pair) const {
  std::vector<Warning> found;
  for (const Source source : sources) {
    const auto side = static_cast<std::size_t>(source);
    if (discrepancy(side) > tolerated_mass) {
      const bool is_discrete = pair[source].space_of(0) == Space::discrete;
      found.push_back(
          {"not_normalized",
           (is_discrete ? "The masses of " + name_of(source) + " sum to "
                        : "The density of " + name_of(source) + " integrates to ") +
               format_number(std::round(1e6 * masses_[side].value) / 1e6) + " and not 1, so " +
               (is_all_built_in(pair[source]) ? "" : "either it is not normalised or ") +
               "quadrature has not resolved all of its mass."});
    }
  }
  return found;
}

}  // namespace relent::detail::inline quadrature
