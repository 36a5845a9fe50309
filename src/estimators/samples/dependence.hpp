#pragma once

#include <span>

#include "relent/sample.hpp"

// How many independent rows a sample is worth.
namespace relent::detail::inline samples {

struct Autocorrelation {
  /// The integrated autocorrelation time: so many rows are worth one that is independent.
  double time = 1;
  Index column = 0;  ///< Where it is longest.
};

/// By batch means. The time is 1 unless some column shows more beyond doubt, and for a table that
/// is sorted by a column, whose order says nothing of how it was drawn.
Autocorrelation autocorrelation_of(const Sample& sample);

/// Kish's effective size, (Σw)² / Σw².
double effective_size(const Sample& sample);

/// Keeps each row that has over 1 / `rows` of the weight, and of the others one for each such
/// share, by systematic sampling. It also thins rows whose weights are negligible.
Sample thinned(const Sample& sample, double rows);

}  // namespace relent::detail::inline samples
