#include <doctest/doctest.h>

#include <cmath>
#include <string>

#include "relent/spec.hpp"
#include "support/reference_table.hpp"

namespace relent::test {
namespace {

void check_moment(const ReferenceRow& row, const std::string& name, double value) {
  const double right = row.number(name);
  INFO(row.describe(), "got the ", name, " ", value, ", off by ", value - right);
  if (std::isfinite(right)) {
    CHECK(std::abs(value - right) <= 1e-9 * std::abs(right));
  } else {
    CHECK(!std::isfinite(value));
  }
}

TEST_CASE("moments match moments.tsv to a relative 1e-9") {
  int rows_run = 0;
  for (const ReferenceRow& row : read_reference_table("moments.tsv")) {
    const Moments moments = parse_distribution(row.text("spec")).moments();
    check_moment(row, "mean", moments.mean);
    check_moment(row, "variance", moments.variance);
    check_moment(row, "skewness", moments.skewness);
    check_moment(row, "excess_kurtosis", moments.excess_kurtosis);
    ++rows_run;
  }
  CHECK(rows_run > 0);
}

}  // namespace
}  // namespace relent::test
