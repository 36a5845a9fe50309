#include "divergences/qmc/cells.hpp"

#include <algorithm>
#include <cmath>

#include "divergences/log_ratio.hpp"
#include "math/arrays.hpp"

namespace relent::detail {

CellBatch::CellBatch(const Task& task) : edges_(task.pair), columns_(task.formula()) {
  for (const auto& integrand : task.formula().integrands()) {
    grows_[0] = grows_[0] || !integrand->growth(Source::p).is_bounded();
    grows_[1] = grows_[1] || !integrand->growth(Source::q).is_bounded();
  }
}

void CellBatch::place(const Cell& cell, Index start, Index n, double* fraction, double log_weight) {
  Points points = buffer_.first(start + n);
  double* weight = &log_weight_[start];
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

void CellBatch::drop_overflows(Index n) {
  double* log_ratio = log_p_;
  double* log_mass = log_q_;
  for (Index i = 0; i < n; ++i) {
    // With more mass than this, an overflow of the ratio is all but one of the divergence.
    if (std::isinf(log_ratio[i]) && grows_[log_ratio[i] > 0 ? 0 : 1] && log_mass[i] < -40) {
      dropped_.set(i);
      log_ratio[i] = 0;
      log_mass[i] = -infinity;
    }
  }
}

std::span<ScaledValues> CellBatch::evaluate(Index n) {
  bool may_overflow = false;
  const Points points = buffer_.first(n);
  for (const Source source : sources) {
    const std::span<double> log_density = (source == Source::p ? log_p_ : log_q_).first(n);
    edges_.log_density(source, points, log_density);
    const double sum = weighted_sum(n, log_density.data(), 1);
    may_overflow = may_overflow || (sum == -infinity && grows_[static_cast<int>(opposite(source))]);
    if (!(sum < infinity)) {
      for (Index i = 0; i < n; ++i) {
        if (!(log_density[i] < infinity)) {
          refuse_log_density(source, log_density[i], points, i, "");
        }
      }
    }
  }
  compare_densities(n, log_p_, log_q_, log_weight_, log_p_, log_q_);
  dropped_.reset();
  if (may_overflow) {
    drop_overflows(n);
  }
  return columns_.pointwise(n, log_p_, log_q_);
}

}  // namespace relent::detail
