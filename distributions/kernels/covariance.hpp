#pragma once

#include <optional>
#include <vector>

#include "math/linear_algebra/cholesky.hpp"
#include "relent/parameters.hpp"

namespace relent::detail::inline kernels {

/// The covariance of a multivariate normal. A diagonal one, however it was written, takes time and
/// memory in proportion to its size.
class Covariance {
 public:
  /// `cov` is a matrix, its diagonal or one variance. Throws unless it is symmetric, to within
  /// rounding, and positive definite.
  Covariance(const ParameterValue& cov, Index size);

  [[nodiscard]] Index size() const { return std::ssize(variances_); }
  [[nodiscard]] bool is_diagonal() const { return factor_.size() == 0; }
  [[nodiscard]] double operator()(Index row, Index column) const;
  /// An entry of the lower Cholesky factor. Those on the diagonal are the standard deviations given
  /// the earlier coordinates.
  [[nodiscard]] double factor(Index row, Index column) const;

  /// Closed forms from the normal with this covariance to that with q. `half_shift` is half the
  /// difference of their means, which cannot overflow.
  [[nodiscard]] double kl_to(const Covariance& q, const std::vector<double>& half_shift) const;
  [[nodiscard]] double log_affinity(const Covariance& q, const std::vector<double>& half_shift,
                                    double alpha) const;
  /// The result is empty except in one dimension and for equal covariances.
  [[nodiscard]] std::optional<double> total_variation(const Covariance& q,
                                                      const std::vector<double>& half_shift) const;

 private:
  void read_matrix(const Matrix& rows);
  [[nodiscard]] SquareMatrix dense_factor() const;
  /// weight * (this - q)
  [[nodiscard]] SquareMatrix excess_over(const Covariance& q, double weight) const;

  std::vector<double> variances_;
  /// Both are empty for a diagonal covariance.
  SquareMatrix matrix_;
  SquareMatrix factor_;
};

}  // namespace relent::detail::inline kernels
