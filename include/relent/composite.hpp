#pragma once

#include <limits>
#include <vector>

#include "relent/any_distribution.hpp"
#include "relent/copula.hpp"

// Distributions that are built from others, which may be of a user's own classes.
namespace relent {

/// The components are on one kind of space. The weights must sum to 1 within 1e-6, and are then
/// rescaled.
class Mixture final : public detail::ShapedHandle<Distribution> {
 public:
  Mixture(std::vector<double> weights, std::vector<AnyDistribution> components);
};

/// The coordinates are those of each marginal in turn.
class JointIndependent final : public detail::ShapedHandle<DistributionND> {
 public:
  explicit JointIndependent(std::vector<AnyDistribution> marginals);
};

/// Two or more continuous univariate marginals, each with a cdf and a quantile.
class JointCopula final : public detail::ShapedHandle<DistributionND> {
 public:
  JointCopula(std::vector<AnyDistribution> marginals, const Copula& copula);
};

/// A univariate distribution, given that it lies from `lower` to `upper`, both included.
class Truncated final : public detail::ShapedHandle<Distribution> {
 public:
  explicit Truncated(const AnyDistribution& base,
                     double lower = -std::numeric_limits<double>::infinity(),
                     double upper = std::numeric_limits<double>::infinity());
};

/// The distribution of loc + scale * X, for a univariate X. The scale may be negative. A discrete X
/// must stay on neighbouring whole numbers, so it takes a whole loc and a scale of 1 or -1.
class Affine final : public detail::ShapedHandle<Distribution> {
 public:
  explicit Affine(const AnyDistribution& base, double loc = 0, double scale = 1);
};

}  // namespace relent
