#pragma once

#include <optional>

#include "engine/task.hpp"

namespace relent::detail::inline api {

/// EstimateOptions that have been checked, with their defaults filled in.
struct CheckedOptions {
  Method method;
  Reduction reduction;
  std::optional<Tolerance> tolerance;
  Index n_samples;
  const Model* proposal;
  Index threads;
};

/// Refuses options that are invalid, or that do not apply to the kind of the two sides.
CheckedOptions check_options(const EstimateOptions& options, bool has_sample);

}  // namespace relent::detail::inline api
