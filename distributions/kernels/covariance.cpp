#include "distributions/kernels/covariance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"
#include "math/special/total_variation.hpp"

namespace relent::detail::inline kernels {
namespace {

/// In units of a correlation. It admits a matrix that was computed, as by an inversion.
constexpr double symmetry_tolerance = 1e-10;

std::string subscript(Index i) { return "[" + std::to_string(i) + "]"; }

void require_size(const CovarianceNames& names, const std::string& name, std::string_view items,
                  Index count, Index size) {
  if (count != size) {
    refuse(names.owner + ": " + name + " must have as many " + std::string(items) + " as " +
           names.size_from + " has numbers, which is " + std::to_string(size) + ", but it has " +
           std::to_string(count));
  }
}

[[noreturn]] void refuse_matrix(const CovarianceNames& names, std::string_view requirement,
                                const std::string& fault) {
  refuse(names.owner + ": " + names.matrix + " must be " + std::string(requirement) + ", but " +
         fault);
}

/// |L^-1 x|^2, which is inf, and not NaN, where overflows have met.
double squared_distance(const SquareMatrix& lower, const std::vector<double>& x) {
  const std::vector<double> z = solve_lower(lower, x);
  const double sum = std::inner_product(z.begin(), z.end(), z.begin(), 0.0);
  return std::fmin(sum, infinity);
}

/// alpha q + (1 - alpha) p, in whichever form does not cancel.
double blend(double p, double q, double alpha) {
  return alpha < 1 ? alpha * q + (1 - alpha) * p : q + (1 - alpha) * (p - q);
}

}  // namespace

Covariance::Covariance(const ParameterValue& cov, Index size, const CovarianceNames& names)
    : variances_(size) {
  if (cov.kind() == ParameterValue::Kind::matrix) {
    read_matrix(cov.matrix(), names);
  } else if (cov.kind() == ParameterValue::Kind::vector) {
    require_size(names, names.matrix, "numbers", std::ssize(cov.vector()), size);
    for (Index i = 0; i < size; ++i) {
      variances_[i] = require_positive(names.owner, names.matrix + subscript(i), cov.vector()[i]);
    }
  } else {
    variances_.assign(size, require_positive(names.owner, names.matrix, cov.number()));
  }
}

void Covariance::read_matrix(const Matrix& rows, const CovarianceNames& names) {
  const auto entry_name = [&](Index i, Index j) {
    return names.matrix + subscript(i) + subscript(j);
  };
  require_size(names, names.matrix, "rows", std::ssize(rows), size());
  bool diagonal = true;
  for (Index i = 0; i < size(); ++i) {
    require_size(names, names.matrix + subscript(i), "numbers", std::ssize(rows[i]), size());
    for (Index j = 0; j < size(); ++j) {
      if (!std::isfinite(rows[i][j])) {
        refuse_value(names.owner, entry_name(i, j), "finite", rows[i][j]);
      }
      diagonal = diagonal && (i == j || rows[i][j] == 0);
    }
    variances_[i] = rows[i][i];
    if (variances_[i] <= 0) {
      refuse_matrix(names, "positive definite",
                    entry_name(i, i) + " is " + format_number(rows[i][i]));
    }
  }
  if (diagonal) {
    return;
  }
  matrix_ = SquareMatrix::of(size(), [&](Index i, Index j) {
    const double unit = std::sqrt(variances_[i]) * std::sqrt(variances_[j]);
    if (std::abs(rows[i][j] - rows[j][i]) > symmetry_tolerance * unit) {
      refuse_matrix(names, "symmetric",
                    entry_name(i, j) + " is " + format_number(rows[i][j]) + " and " +
                        entry_name(j, i) + " is " + format_number(rows[j][i]));
    }
    return i > j ? std::midpoint(rows[i][j], rows[j][i]) : std::midpoint(rows[j][i], rows[i][j]);
  });
  std::optional<SquareMatrix> lower = cholesky(matrix_);
  if (!lower) {
    refuse_matrix(names, "positive definite",
                  "it has an eigenvalue that is negative or rounds to 0");
  }
  factor_ = std::move(*lower);
}

double Covariance::operator()(Index row, Index column) const {
  return row == column ? variances_[row] : is_diagonal() ? 0 : matrix_(row, column);
}

double Covariance::factor(Index row, Index column) const {
  return is_diagonal() ? std::sqrt((*this)(row, column)) : factor_(row, column);
}

Matrix Covariance::part(std::span<const Index> coordinates) const {
  Matrix rows;
  for (const Index a : coordinates) {
    std::ranges::transform(coordinates, std::back_inserter(rows.emplace_back()),
                           [&](Index b) { return (*this)(a, b); });
  }
  return rows;
}

SquareMatrix Covariance::correlation() const {
  return SquareMatrix::of(size(), [this](Index i, Index j) {
    return (*this)(i, j) / std::sqrt(variances_[i]) / std::sqrt(variances_[j]);
  });
}

SquareMatrix Covariance::dense_factor() const {
  return SquareMatrix::of(size(), [this](Index i, Index j) { return factor(i, j); });
}

SquareMatrix Covariance::excess_over(const Covariance& q, double weight) const {
  return SquareMatrix::of(size(),
                          [&](Index i, Index j) { return weight * ((*this)(i, j) - q(i, j)); });
}

double Covariance::kl_to(const Covariance& q, const std::vector<double>& half_shift) const {
  if (is_diagonal() && q.is_diagonal()) {
    double sum = 0;
    for (Index i = 0; i < size(); ++i) {
      sum += 0.5 * expm1mx(log_of_ratio(variances_[i], q.variances_[i])) +
             2 * square(half_shift[i] / q.factor(i, i));
    }
    return sum;
  }
  const SquareMatrix q_factor = q.dense_factor();
  return covariance_kl(dense_factor(), q_factor, excess_over(q, 1)) +
         2 * squared_distance(q_factor, half_shift);
}

// Gil, Alajaji and Linder (2013), with the blended covariance M = a Q + (1 - a) P. Their term in
// the determinants is a KL(Q, M) + (1 - a) KL(P, M), which keeps the digits of a near pair.
double Covariance::log_affinity(const Covariance& q, const std::vector<double>& half_shift,
                                double alpha) const {
  double gap = 0;
  double distance = 0;
  if (is_diagonal() && q.is_diagonal()) {
    for (Index i = 0; i < size(); ++i) {
      const double variance = blend(variances_[i], q.variances_[i], alpha);
      if (variance <= 0) {
        return infinity;
      }
      gap += 0.5 * jensen_gap(alpha, log_of_ratio(q.variances_[i], variances_[i]));
      distance += square(half_shift[i] / std::sqrt(variance));
    }
  } else {
    const std::optional<SquareMatrix> blended = cholesky(SquareMatrix::of(
        size(), [&](Index i, Index j) { return blend((*this)(i, j), q(i, j), alpha); }));
    if (!blended) {
      return infinity;
    }
    distance = squared_distance(*blended, half_shift);
    const double from_q = covariance_kl(q.dense_factor(), *blended, excess_over(q, alpha - 1));
    if (alpha < 1 || from_q < 1) {
      gap = alpha * from_q +
            (1 - alpha) * covariance_kl(dense_factor(), *blended, excess_over(q, alpha));
    } else {
      // The two divergences would be large, with weights of opposite signs.
      for (Index i = 0; i < size(); ++i) {
        gap += log_of_ratio((*blended)(i, i), q.factor(i, i)) +
               (1 - alpha) * log_of_ratio(q.factor(i, i), factor(i, i));
      }
    }
  }
  return -gap - 2 * alpha * ((1 - alpha) * distance);
}

std::optional<double> Covariance::total_variation(const Covariance& q,
                                                  const std::vector<double>& half_shift) const {
  if (size() == 1) {
    return normal_total_variation(-2.0L * half_shift[0],
                                  Change{variances_[0], q.variances_[0]}.raised_to(0.5));
  }
  if (variances_ != q.variances_ || is_diagonal() != q.is_diagonal()) {
    return std::nullopt;
  }
  for (Index i = 0; i < matrix_.size(); ++i) {
    for (Index j = 0; j < i; ++j) {
      if (matrix_(i, j) != q.matrix_(i, j)) {
        return std::nullopt;
      }
    }
  }
  // Whitened, the two differ only along the line between their means.
  const std::vector<double> z = is_diagonal() ? half_shift : solve_lower(factor_, half_shift);
  Wide squares = 0;
  for (Index i = 0; i < size(); ++i) {
    squares += Wide{z[i]} * z[i] / (is_diagonal() ? variances_[i] : 1);
  }
  return std::isfinite(squares) ? normal_total_variation(2 * std::sqrt(squares), {1, 1}) : 1;
}

}  // namespace relent::detail::inline kernels
