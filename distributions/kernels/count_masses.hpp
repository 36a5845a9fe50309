#pragma once

#include <functional>

#include "relent/types.hpp"

// Log masses in the saddle-point form of Loader (2000), whose terms do not cancel at any size.
// Each takes at most `batch_size` counts, and gives -inf for one that is negative or not whole.
namespace relent::detail::inline kernels {

/// A Poisson mean to twice a double's precision, as the unevaluated sum rate + rest. Rounding n p
/// alone would cost a log mass sqrt(n) ulps.
struct Rate {
  double rate = 0;  ///< The mean, rounded to a double.
  double rest = 0;  ///< The rounding error: the exact mean minus `rate`.
};

/// The exact product `trials` times p.
Rate rate_of(double trials, double p);

/// Writes log P(X = counts[i]) for X ~ Poisson(mean). `out` must not be `counts`.
void poisson_log_masses(Rate mean, Index n, const double* counts, double* out);
double poisson_log_mass(double mean, double count);
void binomial_log_masses(double trials, double p, Index n, const double* counts, double* out);

/// A function that writes log P(X = counts[i]) for n counts.
using LogMasses = std::function<void(Index n, const double* counts, double* out)>;

/// The mean of -log q under p, a Poisson or binomial law of the given mean and variance.
double count_cross_entropy(double mean, double variance, const LogMasses& p, const LogMasses& q);

}  // namespace relent::detail::inline kernels
