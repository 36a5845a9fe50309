#include "divergences/qmc/cells.hpp"

#include <algorithm>
#include <cmath>

#include "divergences/log_ratio.hpp"
#include "math/arrays.hpp"

namespace relent::detail {

void CellBatch::place(const Cell& cell, Index start, Index n, double* fraction, double log_weight) {
  Points points = buffer_.first(start + n);
  double* weight = this->log_weight() + start;
  const double width = cell.width();
  if (cell.ray == nullptr) {
    double* x = points.values().data() + start;
    for (Index i = 0; i < n; ++i) {
      x[i] = cell.from + std::floor(std::min(fraction[i] * width, width - 0.5));
    }
    std::fill_n(weight, n, log_weight);
    return;
  }
  for (Index i = 0; i < n; ++i) {
    fraction[i] = (fraction[i] - 0.5) * width;
  }
  Column& column = points.detail_columns()[0];
  place_on_ray(*cell.ray, cell.from + width / 2, n, fraction, column, start);
  for (Index i = 0; i < n; ++i) {
    weight[i] = log_weight + column.log_offset[start + i];
  }
}

std::span<ScaledValues> CellBatch::evaluate(Index n) {
  const Points points = buffer_.first(n);
  for (const Source source : sources) {
    const std::span<double> log_density = (source == Source::p ? log_p_ : log_q_).first(n);
    pair_[source].log_density(points, log_density);
    if (!(weighted_sum(n, log_density.data(), 1) < infinity)) {
      for (Index i = 0; i < n; ++i) {
        if (!(log_density[i] < infinity)) {
          refuse_log_density(source, log_density[i], points, i, "");
        }
      }
    }
  }
  compare_densities(n, log_p_, log_q_, log_weight_, log_p_, log_q_);
  return columns_.pointwise(n, log_p_, log_q_);
}

}  // namespace relent::detail
