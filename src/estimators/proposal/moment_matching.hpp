#pragma once

#include <optional>
#include <vector>

#include "estimators/proposal/sampler.hpp"
#include "estimators/proposal/target.hpp"

namespace relent::detail::inline proposal {

/// A normal distribution on unconstrained vectors, fitted to one part of a target.
struct NormalFit {
  std::vector<double> mean{};
  Matrix covariance{};
  /// The log of the target's mass that the normal covers. It is inf if the target grew without
  /// bound.
  double log_mass = 0;
};

/// The mixture of the normals with these weights. Each has a wider copy, to thicken its tails.
AnyDistribution mixture_of_fits(std::span<const NormalFit> fits, std::span<const double> weights);

/// Moves a normal onto the target by iterated importance sampling, and matches its moments there.
/// With `rest`, it takes only the mass that this density covers less well than it does.
NormalFit match_moments(const Pair& pair, const CommonSupport& space, const Target& target,
                        NormalFit start, const AnyDistribution* rest, RandomStream& stream);

/// log(sum(exp(x)))
double log_sum_exp(std::span<const double> x);

}  // namespace relent::detail::inline proposal
