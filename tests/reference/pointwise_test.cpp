#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "relent/spec.hpp"
#include "support/checks.hpp"
#include "support/reference_table.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

/// `x` is one point, with a number for each coordinate.
double evaluate(const std::string& spec, const std::string& function,
                const std::vector<double>& x) {
  const AnyDistribution distribution = parse_distribution(spec);
  REQUIRE(std::ssize(x) == distribution.dimension());
  using Method = std::vector<double> (Distribution::*)(Values) const;
  const std::map<std::string, Method> methods{
      {"log_pdf", &Distribution::log_pdf}, {"cdf", &Distribution::cdf},
      {"icdf", &Distribution::icdf},       {"sf", &Distribution::sf},
      {"log_cdf", &Distribution::log_cdf}, {"log_sf", &Distribution::log_sf},
      {"isf", &Distribution::isf}};
  return (distribution.*methods.at(function))(x).at(0);
}

void check_rows(const std::vector<ReferenceRow>& rows) {
  REQUIRE(!rows.empty());
  for_each_target([&] {
    for (const ReferenceRow& row : rows) {
      const double value = evaluate(row.text("spec"), row.text("function"), row.numbers("x"));
      const double right = row.number("value");
      INFO(row.describe(), "got ", value, ", off by ", value - right);
      CHECK((value == right || std::abs(value - right) <= row.number("tolerance")));
    }
  });
}

TEST_CASE("log_pdf, cdf and icdf are within the tolerances of pointwise.tsv") {
  check_rows(read_reference_table("pointwise.tsv"));
}

TEST_CASE("both tails are within the tolerances of tails.tsv") {
  check_rows(read_table(fixture_path("tails.tsv")));
}

TEST_CASE("the densities, cdfs and quantiles of reported.tsv are right to a relative 1e-12") {
  for (const ReferenceRow& row : read_reference_table("reported.tsv")) {
    const std::string& function = row.text("command");
    if (function == "log_pdf" || function == "cdf" || function == "icdf") {
      INFO(row.describe());
      for_each_target([&] {
        CHECK(evaluate(row.text("p"), function, row.numbers("q")) ==
              near(row.number("expected"), 1e-12));
      });
    }
  }
}

}  // namespace
}  // namespace relent::test
