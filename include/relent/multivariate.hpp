#pragma once

#include <vector>

#include "relent/any_distribution.hpp"

namespace relent {

/// On the simplex: a point has a coordinate for each alpha, and they sum to 1.
class Dirichlet final : public detail::ShapedHandle<DistributionND> {
 public:
  explicit Dirichlet(std::vector<double> alpha);
};

/// The probabilities must sum to 1 within 1e-6, and are then rescaled.
class Multinomial final : public detail::ShapedHandle<DistributionND> {
 public:
  Multinomial(double n, std::vector<double> p);
};

class MultivariateNormal final : public detail::ShapedHandle<DistributionND> {
 public:
  /// `cov` is a Matrix, its diagonal, or one variance for every coordinate.
  explicit MultivariateNormal(std::vector<double> mean, const ParameterValue& cov = 1);
};

/// `shape` is written as a MultivariateNormal's `cov`, which it is for an infinite df.
class MultivariateT final : public detail::ShapedHandle<DistributionND> {
 public:
  explicit MultivariateT(const std::vector<double>& loc, const ParameterValue& shape = 1,
                         double df = 1);
};

}  // namespace relent
