// One pair for each way in which a divergence can hide from quadrature or from draws.
#include <doctest/doctest.h>

#include <cmath>
#include <relent/relent.hpp>

#include "support/reference_table.hpp"

namespace relent::test {

TEST_CASE("auto is within 1% and within its error bar on every hard pair") {
  const std::vector<ReferenceRow> rows = read_table(fixture_path("hard_pairs.tsv"));
  REQUIRE(rows.size() == 12);
  for (const ReferenceRow& row : rows) {
    INFO(row.describe());
    const double alpha = row.number("alpha");
    const Estimate got =
        estimate(Divergence::named(row.text("divergence"),
                                   std::isnan(alpha) ? std::nullopt : std::optional(alpha)),
                 parse_distribution(row.text("p")), parse_distribution(row.text("q")), {.seed = 1});
    const double expected = row.number("expected");
    if (std::isinf(expected)) {
      CHECK(got.value() == expected);
      continue;
    }
    CHECK(got.warnings().empty());
    CHECK(std::abs(got.value() - expected) <= 0.01 * expected);
    // A Student t of 15 degrees passes 6 once in 40,000 times, and the table has ten digits.
    CHECK(std::abs(got.value() - expected) <= 6 * got.std_error() + 1e-9 * expected);
  }
}

}  // namespace relent::test
