#pragma once

#include <array>

#include "math/running_sums.hpp"

namespace relent::detail::inline math {

/// The means and covariances of some columns, less their least-squares fit on others. It reads as
/// the RunningSums that it starts from.
class Residuals {
 public:
  explicit Residuals(const RunningSums& sums);

  /// Takes from every other column its best multiple of this one, whose true mean is 0.
  void regress_on(int control);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] double log_scale(int column) const { return log_scale_[column]; }
  [[nodiscard]] double mean(int column) const { return mean_[column]; }
  [[nodiscard]] double covariance(int a, int b) const { return covariance_[a][b]; }

 private:
  using Row = std::array<double, RunningSums::max_columns>;

  Index count_;
  int columns_;
  Row log_scale_{};
  Row mean_{};
  std::array<Row, RunningSums::max_columns> covariance_{};
};

}  // namespace relent::detail::inline math
