#pragma once

#include <optional>
#include <vector>

#include "relent/types.hpp"

// Dense linear algebra for covariances. This header leaves out Eigen, which is slow to compile.
namespace relent::detail::inline linear_algebra {

class SquareMatrix {
 public:
  explicit SquareMatrix(Index size = 0) : size_(size), entries_(size * size) {}

  [[nodiscard]] Index size() const { return size_; }
  double& operator()(Index row, Index column) { return entries_[row * size_ + column]; }
  double operator()(Index row, Index column) const { return entries_[row * size_ + column]; }
  [[nodiscard]] double* data() { return entries_.data(); }  ///< The entries, in row-major order.
  [[nodiscard]] const double* data() const { return entries_.data(); }

  /// The matrix of `entry(row, column)`.
  template <class Entry>
  static SquareMatrix of(Index size, const Entry& entry) {
    SquareMatrix matrix(size);
    for (Index row = 0; row < size; ++row) {
      for (Index column = 0; column < size; ++column) {
        matrix(row, column) = entry(row, column);
      }
    }
    return matrix;
  }

 private:
  Index size_;
  std::vector<double> entries_;
};

/// The lower triangular L with L L' = `symmetric`. It is empty if the matrix is not positive
/// definite, or is so nearly singular that rounding decides.
std::optional<SquareMatrix> cholesky(SquareMatrix symmetric);

/// Overwrites `b` with L^-1 b.
void divide_by_lower(const SquareMatrix& lower, SquareMatrix& b);
/// L^-1 b for a lower triangular L, by forward substitution.
std::vector<double> solve_lower(const SquareMatrix& lower, std::vector<double> b);
/// L'^-1 b for a lower triangular L, by back substitution.
std::vector<double> solve_lower_transposed(const SquareMatrix& lower, std::vector<double> b);

/// KL(N(0, P), N(0, Q)), from the Cholesky factors of P and Q. `difference` is P - Q, which keeps
/// the digits of a nearly equal pair.
double covariance_kl(const SquareMatrix& p_factor, const SquareMatrix& q_factor,
                     SquareMatrix difference);

}  // namespace relent::detail::inline linear_algebra
