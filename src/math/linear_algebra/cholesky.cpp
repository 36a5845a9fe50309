#include "math/linear_algebra/cholesky.hpp"

// g++ 12 warns about its own AVX-512 intrinsics when Eigen is built with them (GCC bug 105593).
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

#include <Eigen/Cholesky>
#include <cmath>

#include "math/constants.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline linear_algebra {
namespace {

using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

double squares_left_of_diagonal(const SquareMatrix& matrix, Index row) {
  double sum = 0;
  for (Index column = 0; column < row; ++column) {
    sum += square(matrix(row, column));
  }
  return sum;
}

}  // namespace

std::optional<SquareMatrix> cholesky(SquareMatrix symmetric) {
  const Index size = symmetric.size();
  // Powers of two bring the diagonal near 1 without rounding, so no product leaves the doubles.
  std::vector<double> units(size);
  std::vector<double> least_pivots(size);
  for (Index i = 0; i < size; ++i) {
    if (!(symmetric(i, i) > 0 && symmetric(i, i) < infinity)) {
      return std::nullopt;
    }
    units[i] = std::ldexp(1.0, std::ilogb(symmetric(i, i)) / 2);
    for (Index j = 0; j <= i; ++j) {
      symmetric(i, j) = symmetric(i, j) / units[i] / units[j];
    }
    least_pivots[i] = 2 * static_cast<double>(i + 1) * epsilon * symmetric(i, i);
  }
  const Eigen::LLT<Dense> factors(Eigen::Map<const Dense>(symmetric.data(), size, size));
  if (factors.info() != Eigen::Success) {
    return std::nullopt;
  }
  const Dense& lower = factors.matrixLLT();
  for (Index i = 0; i < size; ++i) {
    if (!(square(lower(i, i)) > least_pivots[i])) {
      return std::nullopt;
    }
    for (Index j = 0; j < size; ++j) {
      symmetric(i, j) = j <= i ? lower(i, j) * units[i] : 0;
    }
  }
  return symmetric;
}

void divide_by_lower(const SquareMatrix& lower, SquareMatrix& b) {
  const Index size = lower.size();
  Eigen::Map<Dense> solution(b.data(), size, size);
  Eigen::Map<const Dense>(lower.data(), size, size)
      .triangularView<Eigen::Lower>()
      .solveInPlace(solution);
}

std::vector<double> solve_lower(const SquareMatrix& lower, std::vector<double> b) {
  for (Index i = 0; i < lower.size(); ++i) {
    for (Index j = 0; j < i; ++j) {
      b[i] -= lower(i, j) * b[j];
    }
    b[i] /= lower(i, i);
  }
  return b;
}

std::vector<double> solve_lower_transposed(const SquareMatrix& lower, std::vector<double> b) {
  for (Index i = lower.size() - 1; i >= 0; --i) {
    b[i] /= lower(i, i);
    for (Index j = 0; j < i; ++j) {
      b[j] -= lower(i, j) * b[i];
    }
  }
  return b;
}

// With A = Lq^-1 Lp, twice the divergence is the sum of the squares below A's diagonal, and of
// a^2 - 1 - log a^2 on it. No term is negative.
double covariance_kl(const SquareMatrix& p_factor, const SquareMatrix& q_factor,
                     SquareMatrix difference) {
  const Index size = p_factor.size();
  SquareMatrix relative = p_factor;
  divide_by_lower(q_factor, relative);
  double twice = 0;
  for (Index i = 0; i < size; ++i) {
    twice += squares_left_of_diagonal(relative, i) +
             expm1mx(2 * log_of_ratio(p_factor(i, i), q_factor(i, i)));
  }
  if (!(twice < 0.2)) {
    // NaN comes only from overflows that have met.
    return std::fmin(twice / 2, infinity);
  }

  // A is near I, and is found again as the factor of I + E, where E = Lq^-1 (P - Q) Lq'^-1.
  divide_by_lower(q_factor, difference);
  SquareMatrix excess = SquareMatrix::of(size, [&](Index i, Index j) { return difference(j, i); });
  divide_by_lower(q_factor, excess);
  const std::optional<SquareMatrix> near = cholesky(
      SquareMatrix::of(size, [&](Index i, Index j) { return excess(i, j) + (i == j ? 1 : 0); }));
  if (!near) {
    return twice / 2;
  }
  twice = 0;
  for (Index i = 0; i < size; ++i) {
    const double squares = squares_left_of_diagonal(*near, i);
    twice += squares + expm1mx(std::log1p(excess(i, i) - squares));
  }
  return twice / 2;
}

}  // namespace relent::detail::inline linear_algebra
