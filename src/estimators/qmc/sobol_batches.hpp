#pragma once

#include <functional>

#include "distributions/model/cube_map.hpp"
#include "random/sobol.hpp"

namespace relent::detail::inline qmc {

/// Takes a batch of points of the unit cube, the log of each one's weight, and room for the points
/// that they map to.
using SobolBatch = std::function<void(Uniforms uniforms, const double* log_weights, Points points)>;

/// Passes the points [first, first + count) of a Sobol sequence in `width` dimensions to `take`,
/// in batches that suit points with `dimension` coordinates.
void for_each_sobol_batch(const ScrambledSobol& sobol, Index width, Index dimension, Index first,
                          Index count, const SobolBatch& take);

}  // namespace relent::detail::inline qmc
