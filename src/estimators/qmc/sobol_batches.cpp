#include "estimators/qmc/sobol_batches.hpp"

#include <algorithm>
#include <memory>

#include "distributions/model/point.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline qmc {
namespace {

/// Up to here, crowding the points towards the cube's faces gains more than its weights cost.
constexpr Index widest_periodized = 2;

/// Korobov's periodizing transform u^2 (3 - 2u). The slope, which joins the weight, vanishes at 0
/// and 1. That tames the integrand's growth in the tails, whose few points would otherwise decide
/// the error and skew it.
void periodize(Index n, double* u, double* weights) {
  for (Index i = 0; i < n; ++i) {
    weights[i] *= 6 * u[i] * (1 - u[i]);
    u[i] = std::min(std::max(u[i] * u[i] * (3 - 2 * u[i]), least_uniform), 1 - least_uniform);
  }
}

}  // namespace

void for_each_sobol_batch(const ScrambledSobol& sobol, Index width, Index dimension, Index first,
                          Index count, const SobolBatch& take) {
  PointBuffer buffer(dimension);
  // Finding a coordinate's direction numbers costs as much as a hundred of its points.
  const Index run = std::min(count, batch_size);
  const Index stride = run + batch_padding;
  const auto room = std::make_unique_for_overwrite<double[]>(width * stride);
  const Uniforms uniforms{room.get(), stride};
  const bool is_periodized = width <= widest_periodized;
  for_each_piece(count, run, [&](Index run_start, Index in_run) {
    Batch weights;
    std::ranges::fill(weights.first(in_run), is_periodized ? 1.0 : 0.0);
    for (Index row = 0; row < width; ++row) {
      sobol.fill(row, first + run_start, {uniforms[row], static_cast<std::size_t>(in_run)});
      if (is_periodized) {
        periodize(in_run, uniforms[row], weights);
      }
    }
    if (is_periodized) {
      log_abs_each(in_run, weights, weights);
    }
    for_each_piece(in_run, buffer.capacity(), [&](Index start, Index n) {
      take({uniforms[0] + start, stride}, weights + start, buffer.first(n));
    });
  });
}

}  // namespace relent::detail::inline qmc
