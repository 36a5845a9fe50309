#pragma once

#include <array>
#include <span>

#include "relent/types.hpp"

namespace relent::detail::inline math {

/// A batch of numbers, each of which stands for itself times e^log_scale.
struct ScaledValues {
  double* values = nullptr;
  double log_scale = 0;  ///< Each value stands for value * e^log_scale.
};

/// The means and covariances of a few columns of numbers. Sums are centred and merged as in Chan,
/// Golub and LeVeque (1979), so a large mean costs the variance no digits. Each column has a scale
/// of its own, so neither overflows. A column that has met inf has the mean inf.
class RunningSums {
 public:
  static constexpr int max_columns = 8;

  RunningSums() = default;
  /// The sums of one batch of `n` rows. It may rescale the values in place.
  RunningSums(Index n, std::span<const ScaledValues> columns);

  /// Adds the rows of `later`. The rounding of the result depends on the order of merging.
  void merge(const RunningSums& later);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] double log_scale(int column) const { return log_scale_[column]; }
  /// A column's mean, in units of e^log_scale(column), the units of covariances too.
  [[nodiscard]] double mean(int column) const { return mean_[column]; }
  [[nodiscard]] double covariance(int a, int b) const {
    return products_[slot(a, b)] / static_cast<double>(count_ - 1);
  }

 private:
  /// The index of entry (a, b) in a packed lower triangle.
  static constexpr int slot(int a, int b) { return a < b ? slot(b, a) : a * (a + 1) / 2 + b; }
  void rescale(int column, double log_scale);  ///< Converts a column to units of e^log_scale.

  Index count_ = 0;  ///< The number of rows.
  int columns_ = 0;
  std::array<double, max_columns> log_scale_{};
  std::array<double, max_columns> mean_{};
  /// Sums of (x_a - mean_a) (x_b - mean_b) over the rows, as a packed lower triangle.
  std::array<double, max_columns*(max_columns + 1) / 2> products_{};
};

}  // namespace relent::detail::inline math
