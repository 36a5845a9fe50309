#pragma once

#include <cstdint>
#include <vector>

#include "engine/task.hpp"

namespace relent::detail::inline engine {

/// The contents of an Estimate. The three lists have an item per value.
struct EstimateData {
  std::vector<double> values{};
  std::vector<double> std_errors{};   ///< Empty when every value is exact.
  std::vector<double> half_widths{};  ///< Of the 95% intervals; empty when every value is exact.
  Reduction reduction = Reduction::sum;
  Method method = Method::exact;
  Index n_samples = 0;  ///< The most draws that any pair took.
  std::uint64_t seed = 0;
  std::vector<Warning> warnings{};
};

/// Half the width of the 95% interval.
double half_width(double std_error, double degrees_of_freedom);

/// Combines the estimates of pairs. With `from_list`, each warning is given its pair's position.
/// Errors add in squares, or in full if they `are_correlated`, as when pairs share a sample.
EstimateData reduce(std::vector<PairEstimate> pairs, Reduction reduction, bool from_list = false,
                    bool are_correlated = false);

inline Estimate to_estimate(EstimateData data) {
  return Estimate(std::make_shared<const EstimateData>(std::move(data)));
}

Reduction checked(Reduction reduction);  ///< Returns it, or throws if it is no enumerator.

}  // namespace relent::detail::inline engine
