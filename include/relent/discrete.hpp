#pragma once

#include <vector>

#include "relent/any_distribution.hpp"

// The discrete univariate families. Counts and `loc` are whole numbers held in doubles.
namespace relent {

class Binomial final : public detail::Handle<DistributionDiscrete1D> {
 public:
  Binomial(double n, double p, double loc = 0);
};

/// On 0, 1, ... The probabilities must sum to 1 within 1e-6, and are then rescaled.
class Categorical final : public detail::Handle<DistributionDiscrete1D> {
 public:
  explicit Categorical(std::vector<double> p);
};

class Poisson final : public detail::Handle<DistributionDiscrete1D> {
 public:
  explicit Poisson(double mu, double loc = 0);
};

}  // namespace relent
