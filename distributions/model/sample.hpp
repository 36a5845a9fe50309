#pragma once

#include <span>
#include <string>
#include <vector>

#include "relent/sample.hpp"

namespace relent::detail::inline model {

/// A column as messages name it: "column 'load'", or "column 2", counting from 1.
std::string column_name(const Sample& sample, Index column);

std::vector<double> column_of(const Sample& sample, Index column);
SampleOptions options_of(const Sample& sample);

inline double weight_of(const Sample& sample, Index row) {
  return sample.weights().empty() ? 1 : sample.weights()[row];
}

/// Some rows with new weights, which are scaled to a mean of 1 or, if they are equal, left out.
Sample picked(const Sample& sample, std::span<const Index> rows, std::vector<double> weights);

/// The rows of positive weight, with their weights as `picked` leaves them.
Sample without_weightless_rows(const Sample& sample);

}  // namespace relent::detail::inline model
