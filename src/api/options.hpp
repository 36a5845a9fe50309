#pragma once

#include <optional>

#include "engine/task.hpp"

namespace relent::detail::inline api {

/// EstimateOptions that have been checked, with their defaults filled in.
struct CheckedOptions {
  Method method;
  Reduction reduction;
  std::optional<Tolerance> tolerance;
  Index n_samples;        ///< The number of draws, or with a tolerance the most that may be drawn.
  const Model* proposal;  ///< The importance sampling proposal, or null.
  Index threads;
};

/// Fills in defaults. Throws for options that are invalid or do not apply, given `has_sample`.
CheckedOptions check_options(const EstimateOptions& options, bool has_sample);

}  // namespace relent::detail::inline api
