#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "math/linear_algebra/cholesky.hpp"
#include "relent/parameters.hpp"

namespace relent::detail::inline kernels {

/// What messages call a matrix, its family, and the list that gives its size.
struct CovarianceNames {
  std::string owner = "multivariate_normal";
  std::string matrix = "cov";
  std::string size_from = "mean";
};

/// The covariance of a multivariate normal. A diagonal one, however it was written, takes time and
/// memory in proportion to its size.
class Covariance {
 public:
  /// `cov` is a matrix, its diagonal or one variance. Throws unless it is symmetric, to within
  /// rounding, and positive definite.
  Covariance(const ParameterValue& cov, Index size, const CovarianceNames& names = {});

  [[nodiscard]] Index size() const { return std::ssize(variances_); }
  [[nodiscard]] bool is_diagonal() const { return factor_.size() == 0; }
  [[nodiscard]] double operator()(Index row, Index column) const;
  /// An entry of the lower Cholesky factor. Those on the diagonal are the standard deviations given
  /// the earlier coordinates.
  [[nodiscard]] double factor(Index row, Index column) const;

  /// The matrix of some of the coordinates.
  [[nodiscard]] Matrix part(std::span<const Index> coordinates) const;
  [[nodiscard]] SquareMatrix correlation() const;

  /// KL(p || q) for normals p, of this covariance, and q. `half_shift` is half the difference of
  /// their means, which cannot overflow.
  [[nodiscard]] double kl_to(const Covariance& q, const std::vector<double>& half_shift) const;
  /// log ∫ p^alpha q^(1 - alpha) for normals p (this) and q whose means differ by 2 `half_shift`.
  [[nodiscard]] double log_affinity(const Covariance& q, const std::vector<double>& half_shift,
                                    double alpha) const;
  /// Total variation between normals whose means differ by 2 `half_shift`. Empty except in one
  /// dimension and for equal covariances.
  [[nodiscard]] std::optional<double> total_variation(const Covariance& q,
                                                      const std::vector<double>& half_shift) const;

 private:
  /// Validates, stores and factorises a full matrix.
  void read_matrix(const Matrix& rows, const CovarianceNames& names);
  [[nodiscard]] SquareMatrix dense_factor() const;  ///< The Cholesky factor, even if diagonal.
  /// Returns the matrix weight * (this covariance - q).
  [[nodiscard]] SquareMatrix excess_over(const Covariance& q, double weight) const;

  std::vector<double> variances_;
  SquareMatrix matrix_;  ///< The full covariance matrix, or empty if it is diagonal.
  SquareMatrix factor_;  ///< The lower Cholesky factor of `matrix_`, or empty if that is.
};

}  // namespace relent::detail::inline kernels
