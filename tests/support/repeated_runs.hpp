#pragma once

#include <cstdint>
#include <relent/relent.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "support/reference_table.hpp"

// How a sampling method behaves over many independent runs.
namespace relent::test {

/// A pair whose divergence is known.
struct KnownPair {
  Divergence divergence;
  AnyDistribution p;
  AnyDistribution q;
  double value = 0;
  /// For the message of a failed check.
  std::string description{};
};

/// The rows of divergences.tsv that have this tag, of the named divergences or else of all.
std::vector<KnownPair> known_pairs(std::string_view tag,
                                   const std::vector<std::string>& divergences = {});

struct RunSummary {
  /// The share of the 95% intervals that hold the true value.
  double coverage = 0;
  double root_mean_square_error = 0;
  /// The share of the runs with the warning `heavy_tail`.
  double heavy_tail_rate = 0;
};

RunSummary repeat_runs(const KnownPair& pair, EstimateOptions options, Index runs);

/// Checks that at 4,096 samples, over the regular kl and js rows, the intervals cover 93% to 97% of
/// the time, and on no row under 85%.
void check_coverage(Method method, Index runs_per_row);

/// The error of mc over that of `method` at 65,536 samples, on each univariate regular kl row, in
/// increasing order.
std::vector<double> gains_over_mc(Method method, Index runs_per_row);

bool has_warning(const Estimate& estimate, std::string_view code);

/// The same distribution as a user's class that has nothing but draws and a density.
AnyDistribution hidden(const AnyDistribution& distribution);

}  // namespace relent::test
