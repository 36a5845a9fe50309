#pragma once

#include "relent/any_distribution.hpp"

// The continuous univariate families. Parameters are SciPy's, and are checked on construction.
namespace relent {

/// On loc to loc + scale.
class Beta final : public detail::Handle<DistributionContinuous1D> {
 public:
  Beta(double a, double b, double loc = 0, double scale = 1);
};

class Cauchy final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Cauchy(double loc = 0, double scale = 1);
};

class ChiSquare final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit ChiSquare(double df, double loc = 0, double scale = 1);
};

/// `scale` is the reciprocal of the rate.
class Exponential final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Exponential(double loc = 0, double scale = 1);
};

/// `scale` is the reciprocal of the rate.
class Gamma final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Gamma(double a, double loc = 0, double scale = 1);
};

/// With SciPy's sign: a positive c gives an upper edge, and 0 the Gumbel distribution.
class GeneralizedExtreme final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit GeneralizedExtreme(double c, double loc = 0, double scale = 1);
};

/// From loc upwards. A negative c gives an upper edge, and 0 the exponential distribution.
class GeneralizedPareto final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit GeneralizedPareto(double c, double loc = 0, double scale = 1);
};

/// The Gumbel distribution of minima. `Gumbel` is the copula.
class GumbelL final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit GumbelL(double loc = 0, double scale = 1);
};

/// The Gumbel distribution of maxima.
class GumbelR final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit GumbelR(double loc = 0, double scale = 1);
};

class HalfNormal final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit HalfNormal(double loc = 0, double scale = 1);
};

/// scale / (x - loc) has a gamma distribution of shape a.
class InverseGamma final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit InverseGamma(double a, double loc = 0, double scale = 1);
};

/// The mean is loc + mu * scale.
class InverseGauss final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit InverseGauss(double mu, double loc = 0, double scale = 1);
};

class Laplace final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Laplace(double loc = 0, double scale = 1);
};

class Levy final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Levy(double loc = 0, double scale = 1);
};

class Logistic final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Logistic(double loc = 0, double scale = 1);
};

/// log(x - loc) is normal with mean log(scale) and deviation s.
class Lognormal final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Lognormal(double s, double loc = 0, double scale = 1);
};

/// On loc + a * scale to loc + b * scale, for 0 < a < b.
class LogUniform final : public detail::Handle<DistributionContinuous1D> {
 public:
  LogUniform(double a, double b, double loc = 0, double scale = 1);
};

class Maxwell final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Maxwell(double loc = 0, double scale = 1);
};

class Normal final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Normal(double loc = 0, double scale = 1);
};

/// From loc + scale upwards.
class Pareto final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Pareto(double b, double loc = 0, double scale = 1);
};

class Rayleigh final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Rayleigh(double loc = 0, double scale = 1);
};

/// A positive a gives a long upper tail, and 0 the normal distribution.
class SkewNormal final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit SkewNormal(double a, double loc = 0, double scale = 1);
};

/// An infinite df gives the normal distribution.
class StudentT final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit StudentT(double df, double loc = 0, double scale = 1);
};

/// On loc to loc + scale, with its mode at loc + c * scale.
class Triangular final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Triangular(double c, double loc = 0, double scale = 1);
};

/// On loc + a * scale to loc + b * scale. Either bound may be infinite.
class TruncatedNormal final : public detail::Handle<DistributionContinuous1D> {
 public:
  TruncatedNormal(double a, double b, double loc = 0, double scale = 1);
};

/// On loc to loc + scale.
class Uniform final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Uniform(double loc = 0, double scale = 1);
};

class Weibull final : public detail::Handle<DistributionContinuous1D> {
 public:
  explicit Weibull(double c, double loc = 0, double scale = 1);
};

}  // namespace relent
