#include "math/linear_algebra/eigensystem.hpp"

// g++ 12 warns about its own AVX-512 intrinsics when Eigen is built with them (GCC bug 105593).
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

#include <Eigen/Eigenvalues>

namespace relent::detail::inline linear_algebra {

Eigensystem eigensystem(const SquareMatrix& symmetric) {
  const Index size = symmetric.size();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::Map<const Eigen::MatrixXd>(symmetric.data(), size, size));
  return {{solver.eigenvalues().begin(), solver.eigenvalues().end()},
          SquareMatrix::of(
              size, [&](Index row, Index column) { return solver.eigenvectors()(column, row); })};
}

}  // namespace relent::detail::inline linear_algebra
