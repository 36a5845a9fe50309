#pragma once

#include <cstdint>
#include <vector>

#include "engine/estimator.hpp"

namespace relent::detail::inline engine {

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

/// Combines independent pairs. With `from_list`, each warning is given its pair's position.
EstimateData reduce(std::vector<PairEstimate> pairs, Reduction reduction, bool from_list);

/// Adds the warning `interrupted`.
void mark_interrupted(EstimateData& data);

/// Refuses a value that is none of the enumerators.
Reduction checked(Reduction reduction);

}  // namespace relent::detail::inline engine
