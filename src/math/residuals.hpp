#pragma once

#include <array>

#include "math/running_sums.hpp"

namespace relent::detail::inline math {

/// Control variates: the means and covariances of a RunningSums' columns, after subtracting their
/// least-squares fit on the control columns. The accessors are those of RunningSums.
class Residuals {
 public:
  explicit Residuals(const RunningSums& sums);

  /// Subtracts from every column its least-squares multiple of `control`, whose true mean is 0.
  void regress_on(int control);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] double log_scale(int column) const { return log_scale_[column]; }
  [[nodiscard]] double mean(int column) const { return mean_[column]; }
  [[nodiscard]] double covariance(int a, int b) const { return covariance_[a][b]; }

 private:
  using Row = std::array<double, RunningSums::max_columns>;

  Index count_;
  int columns_;
  Row log_scale_{};  ///< Each column is in units of e^log_scale.
  Row mean_{};
  std::array<Row, RunningSums::max_columns> covariance_{};
};

}  // namespace relent::detail::inline math
