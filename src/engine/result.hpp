#pragma once

#include <cstdint>
#include <vector>

#include "engine/task.hpp"

namespace relent::detail::inline engine {

/// The contents of an Estimate. The three lists have an item per value.
struct EstimateData {
  std::vector<double> values{};
  /// Both are empty when every value is exact.
  std::vector<double> std_errors{};
  std::vector<double> half_widths{};
  Reduction reduction = Reduction::sum;
  Method method = Method::exact;
  Index n_samples = 0;
  std::uint64_t seed = 0;
  std::vector<Warning> warnings{};
};

/// Half the width of the 95% interval.
double half_width(double std_error, double degrees_of_freedom);

/// Combines the estimates of pairs. With `from_list`, each warning is given its pair's position.
/// The errors of pairs that share a sample `are_correlated`, so they add in full and not in
/// squares.
EstimateData reduce(std::vector<PairEstimate> pairs, Reduction reduction, bool from_list = false,
                    bool are_correlated = false);

inline Estimate to_estimate(EstimateData data) {
  return Estimate(std::make_shared<const EstimateData>(std::move(data)));
}

/// Refuses a value that is none of the enumerators.
Reduction checked(Reduction reduction);

}  // namespace relent::detail::inline engine
