// The statistical test for a heavy tail, on random pairs. Its thresholds were set on other pairs.
#include <doctest/doctest.h>

#include <array>
#include <relent/relent.hpp>

#include "laws/random_pairs.hpp"
#include "support/repeated_runs.hpp"

namespace relent::test {
namespace {

/// The mean rate of warnings over some pairs.
struct MeanRate {
  double sum = 0;
  double pairs = 0;

  void add(double rate) {
    sum += rate;
    ++pairs;
  }
  [[nodiscard]] double mean() const { return sum / pairs; }
};

TEST_CASE("heavy_tail spares sound error bars, and finds most infinite variances that spoil one") {
  constexpr Index n_samples = 4096;
  constexpr Index runs = 16;
  MeanRate sound;
  MeanRate infinite;
  MeanRate spoilt;
  for (std::uint64_t seed = 7'000'000; seed < 7'012'000; ++seed) {
    const RandomPair specs = random_pair(seed);
    const std::array divergences{Divergence::kl(), Divergence::chi2(), Divergence::renyi(1.5)};
    const Divergence& divergence = divergences[seed % divergences.size()];
    const AnyDistribution p = parse_distribution(specs.p);
    const AnyDistribution q = parse_distribution(specs.q);
    if (p.dimension() > 1) {
      continue;
    }
    // The families' tails say whether the variance is infinite, and hiding them leaves the test.
    const bool is_infinite = has_warning(
        estimate(divergence, p, q, {.method = Method::mc, .n_samples = 2, .seed = seed}),
        "heavy_tail");
    // Most pairs have a finite variance, so a share of those is enough.
    if (!is_infinite && seed % 16 != 0) {
      continue;
    }
    const Estimate right = estimate(divergence, p, q);
    if (!right.warnings().empty()) {
      continue;
    }
    const RunSummary summary =
        repeat_runs({divergence, hidden(p), hidden(q), right.value()},
                    {.method = Method::mc, .n_samples = n_samples, .seed = seed}, runs);
    const bool covers = summary.coverage >= 14.0 / runs;
    if (is_infinite) {
      infinite.add(summary.heavy_tail_rate);
    }
    if (is_infinite != covers) {
      (is_infinite ? spoilt : sound).add(summary.heavy_tail_rate);
    }
  }
  // The rates are about 0.03, 0.65 and 0.86, each at least three standard errors from its bound.
  CHECK(sound.mean() < 0.06);
  CHECK(infinite.mean() > 0.5);
  CHECK(spoilt.mean() > 0.7);
}

}  // namespace
}  // namespace relent::test
