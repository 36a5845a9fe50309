#pragma once

#include <vector>

#include "divergence/formula.hpp"

namespace relent::detail::inline proposal {

/// An interval of one coordinate, in which a target has a local maximum of its mass.
struct MarginalPeak {
  Index coordinate = 0;
  Interval interval;
  double log_mass = 0;
};

/// A function g of the two densities, whose mass a proposal must cover for a divergence to be
/// estimated well. It is own^power other^(1 - power), or with a power of 1 it is
/// own (1 + max(0, log(own / other))), where `own` is the density of `source`.
struct Target {
  Source source = Source::p;
  double power = 1;
  /// Where the marginals show mass of g that draws from `source` would seldom meet, greatest first.
  std::vector<MarginalPeak> peaks{};

  /// log g. It is inf only where `other` is 0 and `own` is not negligible.
  [[nodiscard]] double log_value(double log_p, double log_q) const;
  /// Sets `peaks` from a grid of each continuous marginal. With a power of 1, a peak counts only if
  /// its log ratio is far above `typical_log_ratio`.
  void find_peaks(const Pair& pair, double typical_log_ratio);
};

}  // namespace relent::detail::inline proposal
