#pragma once

#include <vector>

#include "estimators/samples/task.hpp"

namespace relent::detail::inline samples {

/// One value of a discrete quantity.
struct CountBin {
  /// For a sample, how many rows have the value. For a model, the mass that the cell stands for.
  BySource<double> amounts{};
  /// For a sample, the sum of the squares of the rows' weights, which is the variance of its
  /// amount.
  BySource<double> squares{};
  /// The model's own log mass at the value.
  double log_mass = 0;
  /// A row of the first sample that has the value, if there is one.
  Index row = 0;
};

/// A cell for each distinct row of the samples.
std::vector<CountBin> tabulate(const SampleTask& task);

/// Gives the cells the model's masses, and adds cells for its mass at values that the sample lacks.
void add_model(const SampleTask& task, std::vector<CountBin>& cells);

}  // namespace relent::detail::inline samples
