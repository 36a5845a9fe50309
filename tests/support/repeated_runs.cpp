#include "support/repeated_runs.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace relent::test {
namespace {

Divergence divergence_of(const ReferenceRow& row) {
  const std::string& name = row.text("divergence");
  const std::map<std::string, Divergence (*)(double)> with_alpha{
      {"js", Divergence::js},
      {"geometric-js", Divergence::geometric_js},
      {"renyi", Divergence::renyi}};
  const std::map<std::string, Divergence (*)()> without{{"kl", Divergence::kl},
                                                        {"tv", Divergence::tv},
                                                        {"hellinger2", Divergence::hellinger2},
                                                        {"chi2", Divergence::chi2}};
  return without.contains(name) ? without.at(name)() : with_alpha.at(name)(row.number("alpha"));
}

class Hidden final : public Distribution {
 public:
  explicit Hidden(const AnyDistribution& inner) : inner_(inner) {}

  [[nodiscard]] Index dimension() const override { return inner_.dimension(); }
  [[nodiscard]] Space space_of(Index coordinate) const override {
    return inner_.space_of(coordinate);
  }
  void draw(RandomStream& stream, Points& out) const override { inner_.draw(stream, out); }
  void log_density(const Points& points, std::span<double> out) const override {
    inner_.log_density(points, out);
  }

 private:
  AnyDistribution inner_;
};

}  // namespace

std::vector<KnownPair> known_pairs(std::string_view tag,
                                   const std::vector<std::string>& divergences) {
  std::vector<KnownPair> pairs;
  for (const ReferenceRow& row : read_reference_table("divergences.tsv")) {
    if (row.has_tag(tag) &&
        (divergences.empty() || std::ranges::count(divergences, row.text("divergence")) > 0)) {
      pairs.push_back({divergence_of(row), parse_distribution(row.text("p")),
                       parse_distribution(row.text("q")), row.number("value"), row.describe()});
    }
  }
  REQUIRE(!pairs.empty());
  return pairs;
}

RunSummary repeat_runs(const KnownPair& pair, EstimateOptions options, Index runs) {
  options.reduction = Reduction::none;
  const Estimate got =
      estimate(pair.divergence, std::vector<AnyDistribution>(runs, pair.p), pair.q, options);
  const auto share = [=](auto count) {
    return static_cast<double>(count) / static_cast<double>(runs);
  };
  double squares = 0;
  for (const double value : got.values()) {
    squares += (value - pair.value) * (value - pair.value);
  }
  const auto covers = [&](const Interval& interval) {
    return interval.lower <= pair.value && pair.value <= interval.upper;
  };
  return {share(std::ranges::count_if(got.intervals(), covers)), std::sqrt(share(squares)),
          share(std::ranges::count(got.warnings(), "heavy_tail", &Warning::code))};
}

void check_coverage(Method method, Index runs_per_row) {
  const std::vector<KnownPair> pairs = known_pairs("regular", {"kl", "js"});
  double overall = 0;
  std::uint64_t seed = 0;
  for (const KnownPair& pair : pairs) {
    INFO(pair.description);
    const double coverage =
        repeat_runs(pair, {.method = method, .n_samples = 4096, .seed = ++seed}, runs_per_row)
            .coverage;
    CHECK(coverage >= 0.85);
    overall += coverage / static_cast<double>(pairs.size());
  }
  CHECK(overall >= 0.93);
  CHECK(overall <= 0.97);
}

std::vector<double> gains_over_mc(Method method, Index runs_per_row) {
  std::vector<double> gains;
  std::uint64_t seed = 0;
  for (const KnownPair& pair : known_pairs("regular", {"kl"})) {
    const auto error_of = [&](Method used) {
      return repeat_runs(pair, {.method = used, .n_samples = 65'536, .seed = seed}, runs_per_row)
          .root_mean_square_error;
    };
    if (pair.p.dimension() == 1) {
      ++seed;
      gains.push_back(error_of(Method::mc) / error_of(method));
    }
  }
  std::sort(gains.begin(), gains.end());
  return gains;
}

bool has_warning(const Estimate& estimate, std::string_view code) {
  return std::ranges::count(estimate.warnings(), code, &Warning::code) > 0;
}

AnyDistribution hidden(const AnyDistribution& distribution) { return Hidden(distribution); }

}  // namespace relent::test
