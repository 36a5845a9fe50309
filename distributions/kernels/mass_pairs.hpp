#pragma once

#include <span>
#include <vector>

// Divergences between lists of masses, as sums of terms of one sign, so that nothing cancels when
// the lists are nearly equal.
namespace relent::detail::inline kernels {

struct MassPair {
  double p = 0;
  double q = 0;
  /// p - q, which may be known better than either.
  double difference = p - q;
};

/// The shorter list is continued with zeros.
std::vector<MassPair> pair_masses(std::span<const double> p, std::span<const double> q);

/// p log(p / q) - p + q
double kl_term(const MassPair& pair);
/// alpha p + (1 - alpha) q - p^alpha q^(1 - alpha)
double affinity_gap(const MassPair& pair, double alpha);

/// Between the counts of independent trials. The masses of each side sum to 1.
double kl_of_trials(double trials, std::span<const MassPair> pairs);
double log_affinity_of_trials(double trials, std::span<const MassPair> pairs, double alpha);

}  // namespace relent::detail::inline kernels
