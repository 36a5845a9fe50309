#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "relent/spec.hpp"
#include "support/reference_table.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

double evaluate(const ReferenceRow& row) {
  const AnyDistribution distribution = parse_distribution(row.text("spec"));
  const std::vector<double> x = row.numbers("x");
  const std::string& function = row.text("function");
  if (function == "log_pdf") {
    return distribution.log_pdf(x).at(0);
  }
  if (function == "cdf") {
    return distribution.cdf(x).at(0);
  }
  REQUIRE(function == "icdf");
  return distribution.icdf(x).at(0);
}

TEST_CASE("log_pdf, cdf and icdf are within the tolerances of pointwise.tsv") {
  std::vector<ReferenceRow> rows = read_reference_table("pointwise.tsv");
  std::erase_if(rows, [](const auto& row) { return !names_only_built_families(row.text("spec")); });
  REQUIRE(!rows.empty());
  for_each_target([&] {
    for (const ReferenceRow& row : rows) {
      const double value = evaluate(row);
      const double right = row.number("value");
      INFO(row.describe(), "got ", value, ", off by ", value - right);
      CHECK((value == right || std::abs(value - right) <= row.number("tolerance")));
    }
  });
}

}  // namespace
}  // namespace relent::test
