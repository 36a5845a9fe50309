// The method qmc on the univariate rows.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <relent/relent.hpp>
#include <vector>

#include "support/reference_table.hpp"

namespace relent::test {
namespace {

std::vector<ReferenceRow> univariate_rows() {
  std::vector<ReferenceRow> rows = read_reference_table("divergences.tsv");
  std::erase_if(rows, [](const ReferenceRow& row) {
    return row.has_tag("multivariate") || std::isinf(row.number("value"));
  });
  return rows;
}

/// Independent estimates of one row.
Estimate repeat(const ReferenceRow& row, Method method, Index n_samples, std::size_t times,
                std::uint64_t seed) {
  const double alpha = row.number("alpha");
  return estimate(
      Divergence::named(row.text("divergence"),
                        std::isnan(alpha) ? std::nullopt : std::optional(alpha)),
      std::vector(times, parse_distribution(row.text("p"))), parse_distribution(row.text("q")),
      {.method = method, .n_samples = n_samples, .seed = seed, .reduction = Reduction::none});
}

}  // namespace

TEST_CASE("qmc's intervals cover 95% of the time on the regular kl and js rows") {
  constexpr int times = 200;
  double total = 0;
  int rows = 0;
  for (const ReferenceRow& row : univariate_rows()) {
    const std::string& name = row.text("divergence");
    if (row.has_tag("regular") && (name == "kl" || name == "js")) {
      INFO(row.describe());
      const double truth = row.number("value");
      const std::vector<Interval> found = repeat(row, Method::qmc, 4096, times, ++rows).intervals();
      const auto covered = std::count_if(found.begin(), found.end(), [=](Interval interval) {
        return interval.lower <= truth && truth <= interval.upper;
      });
      CHECK(covered >= 0.85 * times);
      total += static_cast<double>(covered) / times;
    }
  }
  CHECK(total / rows > 0.93);
  CHECK(total / rows < 0.97);
}

TEST_CASE("qmc has hundreds of times less error than mc on the regular kl rows") {
  std::vector<double> gains;
  for (const ReferenceRow& row : univariate_rows()) {
    if (row.has_tag("regular") && row.text("divergence") == "kl") {
      INFO(row.describe());
      constexpr int times = 8;
      double mean_square = 0;
      for (const double value : repeat(row, Method::qmc, 65536, times, gains.size()).values()) {
        mean_square += std::pow(value - row.number("value"), 2) / times;
      }
      gains.push_back(repeat(row, Method::mc, 65536, 1, 1).std_errors()[0] /
                      std::sqrt(mean_square));
      CHECK(gains.back() > 3);
    }
  }
  REQUIRE(!gains.empty());
  std::sort(gains.begin(), gains.end());
  CHECK(gains[gains.size() / 2] > 500);
}

TEST_CASE("qmc is close and within its error bar on every finite row, without a warning") {
  std::uint64_t seed = 0;
  for (const ReferenceRow& row : univariate_rows()) {
    INFO(row.describe());
    const double truth = row.number("value");
    const Estimate got = repeat(row, Method::qmc, 65536, 1, ++seed);
    CHECK(got.method() == Method::qmc);
    CHECK(got.warnings().empty());
    // Student's t with 15 degrees of freedom passes 8 about once in a million times.
    CHECK(std::abs(got.values()[0] - truth) <= 8 * got.std_errors()[0]);
    CHECK(got.std_errors()[0] < 1e-3 * truth);
  }
  CHECK(seed > 0);
}

}  // namespace relent::test
