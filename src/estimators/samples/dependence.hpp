#pragma once

#include <cstdint>
#include <vector>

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

/// The positions of at most `most` rows that are nearly independent and of equal weight: by
/// rejection sampling, and two autocorrelation times apart, where a typical chain's correlation is
/// e^-4.
std::vector<Index> independent_rows(const Sample& sample, std::uint64_t seed, Index most);

/// Keeps each row that has over 1 / `rows` of the weight, and of the others one for each such
/// share, by systematic sampling. It also thins rows whose weights are negligible.
Sample thinned(const Sample& sample, double rows);

}  // namespace relent::detail::inline samples
