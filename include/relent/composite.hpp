#pragma once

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

/// Two continuous univariate marginals, each with a cdf and a quantile.
class JointCopula final : public detail::ShapedHandle<DistributionND> {
 public:
  JointCopula(std::vector<AnyDistribution> marginals, const Copula& copula);
};

}  // namespace relent
