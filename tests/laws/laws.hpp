#pragma once

#include <cstdint>
#include <map>
#include <relent/types.hpp>
#include <string>
#include <vector>

namespace relent::test {

/// What the laws of divergences showed on some random pairs.
struct LawReport {
  /// How often each event happened, such as "auto", "auto warned" or "mc missed".
  std::map<std::string, Index> counts{};
  /// Each refusal, NaN or unwarned breach of a law by `auto`, with the commands that repeat it.
  std::vector<std::string> breaches{};
  /// Each result of a named method that is over seven standard errors from `auto`'s, unwarned.
  std::vector<std::string> misses{};
  /// Each finite result of `auto` that has a warning.
  std::vector<std::string> warned{};

  /// The count of `event` over that of `base`.
  [[nodiscard]] double rate(const std::string& event, const std::string& base) const;
};

/// Takes the pair `random_pair(seed)` and a random divergence, and checks the laws that apply: the
/// range, symmetry, inequalities between divergences, and invariance. It then compares each method
/// with `auto`. A pair that `auto` must sample gets `n_samples` draws, as does a named method.
void check_laws(std::uint64_t seed, Index n_samples, LawReport& report);

}  // namespace relent::test
