#include "estimators/information/canonical.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "distributions/model/sample.hpp"
#include "estimators/samples/dependence.hpp"
#include "math/dot_product.hpp"
#include "math/linear_algebra/eigensystem.hpp"
#include "math/matrix_product.hpp"

namespace relent::detail::inline information {
namespace {

/// The Cholesky factor of some columns' covariance, with a ridge that grows with their noise.
SquareMatrix whitening_factor(const ColumnMoments& moments, Index first, Index count) {
  const double ridge = 1e-6 + std::pow(static_cast<double>(count) / moments.rows, 2);
  return cholesky(SquareMatrix::of(count,
                                   [&](Index a, Index b) {
                                     return moments.covariance(first + a, first + b) +
                                            (a == b ? ridge : 0);
                                   }))
      .value_or(SquareMatrix::of(count, [](Index a, Index b) { return a == b ? 1 : 0; }));
}

Projection centred(std::vector<double> slopes, const double* means) {
  const double mean = std::inner_product(slopes.begin(), slopes.end(), means, 0.0);
  return {std::move(slopes), -mean};
}

}  // namespace

double Projection::operator()(const double* row) const {
  return std::inner_product(slopes.begin(), slopes.end(), row, offset);
}

ColumnMoments::ColumnMoments(const Sample& sample)
    : rows(effective_size(sample)),
      means(sample.dimension()),
      covariances(sample.dimension() * sample.dimension()) {
  const Index n = sample.size();
  const Index width = sample.dimension();
  const double total = sample.weights().empty()
                           ? static_cast<double>(n)
                           : std::reduce(sample.weights().begin(), sample.weights().end());
  std::vector<double> scaled(sample.values().begin(), sample.values().end());
  for (Index row = 0; row < n; ++row) {
    for (Index c = 0; c < width; ++c) {
      means[c] += weight_of(sample, row) / total * scaled[row * width + c];
    }
  }
  for (Index row = 0; row < n; ++row) {
    const double root = std::sqrt(weight_of(sample, row) / total);
    for (Index c = 0; c < width; ++c) {
      scaled[row * width + c] = root * (scaled[row * width + c] - means[c]);
    }
  }
  const MatrixView<double> table{scaled.data(), width, 1};
  multiply({width, width, n, table.transposed(), table, covariances.data(), width});
}

std::vector<CanonicalPair> canonical_pairs(const Sample& joint, Index x_width) {
  const ColumnMoments moments(joint);
  const Index y_width = joint.dimension() - x_width;
  const SquareMatrix x_factor = whitening_factor(moments, 0, x_width);
  const SquareMatrix y_factor = whitening_factor(moments, x_width, y_width);
  // The covariances of the whitened columns, with a row for each of x's.
  std::vector cross(x_width, std::vector<double>(y_width));
  for (Index b = 0; b < y_width; ++b) {
    const double* start = &moments.covariances[(x_width + b) * joint.dimension()];
    const std::vector<double> column = solve_lower(x_factor, {start, start + x_width});
    for (Index a = 0; a < x_width; ++a) {
      cross[a][b] = column[a];
    }
  }
  std::ranges::for_each(cross, [&](std::vector<double>& row) { row = solve_lower(y_factor, row); });
  const Eigensystem axes = eigensystem(SquareMatrix::of(x_width, [&](Index a, Index b) {
    return dot_product(y_width, cross[a].data(), cross[b].data());
  }));
  // The largest singular value of a matrix of noise is near the sum of the roots of its sides.
  const double by_chance =
      (std::sqrt(x_width) + std::sqrt(y_width) + 0.5) / std::sqrt(moments.rows);
  std::vector<CanonicalPair> pairs;
  for (Index k = x_width - 1; k >= 0 && axes.values[k] > by_chance * by_chance; --k) {
    const double correlation = std::sqrt(axes.values[k]);
    std::vector<double> u(x_width);
    std::vector<double> v(y_width);
    for (Index a = 0; a < x_width; ++a) {
      u[a] = axes.vectors(k, a);
      for (Index b = 0; b < y_width; ++b) {
        v[b] += u[a] * cross[a][b] / correlation;
      }
    }
    pairs.push_back({centred(solve_lower_transposed(x_factor, u), moments.means.data()),
                     centred(solve_lower_transposed(y_factor, v), &moments.means[x_width]),
                     std::min(correlation, 1 - 1e-7)});
  }
  return pairs;
}

}  // namespace relent::detail::inline information
