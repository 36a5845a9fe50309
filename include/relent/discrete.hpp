#pragma once

#include <vector>

#include "relent/any_distribution.hpp"

// The discrete univariate families. Counts and `loc` are whole numbers held in doubles.
namespace relent {

class Bernoulli final : public detail::Handle<DistributionDiscrete1D> {
 public:
  explicit Bernoulli(double p, double loc = 0);
};

class Binomial final : public detail::Handle<DistributionDiscrete1D> {
 public:
  Binomial(double n, double p, double loc = 0);
};

/// On 0, 1, ... The probabilities must sum to 1 within 1e-6, and are then rescaled.
class Categorical final : public detail::Handle<DistributionDiscrete1D> {
 public:
  explicit Categorical(std::vector<double> p);
};

/// The number of trials up to the first success, so it starts at loc + 1.
class Geometric final : public detail::Handle<DistributionDiscrete1D> {
 public:
  explicit Geometric(double p, double loc = 0);
};

/// The number of failures before success number n, which need not be whole.
class NegativeBinomial final : public detail::Handle<DistributionDiscrete1D> {
 public:
  NegativeBinomial(double n, double p, double loc = 0);
};

class Poisson final : public detail::Handle<DistributionDiscrete1D> {
 public:
  explicit Poisson(double mu, double loc = 0);
};

}  // namespace relent
