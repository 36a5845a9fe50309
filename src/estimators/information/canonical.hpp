#pragma once

#include <vector>

#include "relent/sample.hpp"

namespace relent::detail::inline information {

/// An affine function of a row.
struct Projection {
  std::vector<double> slopes{};
  double offset = 0;

  [[nodiscard]] double operator()(const double* row) const;
};

/// A function of x and one of y, each with mean 0 and variance 1.
struct CanonicalPair {
  Projection of_x{};
  Projection of_y{};
  double correlation = 0;
};

/// The weighted means and covariances of a sample's columns.
struct ColumnMoments {
  explicit ColumnMoments(const Sample& sample);

  [[nodiscard]] double covariance(Index a, Index b) const {
    return covariances[a * std::ssize(means) + b];
  }

  double rows;  ///< The effective number.
  std::vector<double> means;
  std::vector<double> covariances;
};

/// Hotelling's (1936) canonical correlations of the first `x_width` columns with the others, the
/// largest first. Those that independent columns would reach by chance are left out.
std::vector<CanonicalPair> canonical_pairs(const Sample& joint, Index x_width);

}  // namespace relent::detail::inline information
