#include <doctest/doctest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "program.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

constexpr const char* loads = "<a&b>,count\n1,0\n2,1\n3,1\n6,2\n";

TEST_CASE("fits are ranked by AIC, and their specs can be pasted") {
  ScratchFolder folder;
  const auto fits =
      nlohmann::json::parse(output_of({"fit", folder.write("a.csv", loads), "normal", "exponential",
                                       "normal(?, 2)", "--columns", "1", "--json"}));
  REQUIRE(fits.size() == 3);
  CHECK(fits[0]["spec"] == "normal(loc=3, scale=2)");
  CHECK(fits[1]["spec"] == "exponential(loc=0, scale=3)");
  CHECK(fits[1]["log_likelihood"].get<double>() == near(-4 * std::log(3) - 4, 1e-14));
  CHECK(fits[1]["aic"].get<double>() == near(8 * std::log(3) + 10, 1e-14));
  CHECK(fits[2]["aic"].get<double>() == near(4 * std::log(7 * std::numbers::pi) + 8, 1e-14));
  double total = 0;
  for (const double value :
       numbers_in(output_of({"eval", fits[2]["spec"], "log_pdf", "1", "2", "3", "6"}))) {
    total += value;
  }
  CHECK(fits[2]["log_likelihood"].get<double>() == near(total, 1e-14));
}

TEST_CASE("a family that fails loses no other, and unlike spaces get a warning") {
  ScratchFolder folder;
  const std::string path = folder.write("a.csv", loads);
  const Outcome outcome =
      Program({"fit", path, "beta", "poisson", "normal", "--columns", "count"}).finish();
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.out, "  1  poisson(mu=1, loc=0)\n"));
  CHECK(contains(outcome.err, "FAMILY 'beta': cannot fit beta: the point 2 is outside"));
  CHECK(contains(outcome.err, "not comparable"));
  CHECK(contains(output_of({"fit", path, "multivariate_normal"}), "(mean=[3, 1], cov=[[3.5, "));
}

TEST_CASE("bad arguments of a fit") {
  ScratchFolder folder;
  const std::string path = folder.write("a.csv", loads);
  check_refused({"fit", path}, "FAMILY is missing");
  check_refused({"fit", path, "normal"}, "choose with --columns");
  check_refused({"fit", path, "normal", "gama", "--columns", "1"}, "did you mean 'gamma'");
  check_refused({"fit", path, "beta", "uniform(0, 1)", "--columns", "1"}, "none of the families");
  check_refused({"fit", path, "binomial(9, 0)", "--columns", "1"}, "is 0 at a point");
  check_refused({"fit", path, "multivariate_normal", "--plot", folder.path("a.svg")}, "--plot: ");
  check_refused({"fit", folder.path("absent.csv"), "normal"}, "FILE: ");
  CHECK(folder.count_files() == 1);
}

TEST_CASE("a fit's plot keeps names as text") {
  ScratchFolder folder;
  output_of({"fit", folder.write("a.csv", loads), "gamma", "--columns", "1", "--plot",
             folder.path("a.svg")});
  CHECK(contains(folder.read("a.svg"), ">&lt;a&amp;b&gt;<"));
  CHECK(contains(folder.read("a.svg"), ">gamma<"));
}

TEST_CASE("a divergence plots its sides, or refuses before it starts") {
  ScratchFolder folder;
  const std::string path = folder.path("a.svg");
  CHECK(contains(output_of({"kl", "normal", "normal(1)", "--plot", path}), "0.5"));
  const std::string svg = folder.read("a.svg");
  CHECK(contains(svg, ">Q: normal(1)<"));
  check_refused({"kl", "[normal]", "laplace", "--samples", "1e13", "--plot", path}, "is a list");
  check_refused({"kl", "dirichlet([1,2])", "dirichlet([2,2])", "--plot", path}, "one dimension");
  check_refused({"kl", "normal", "poisson(1)", "--plot", path}, "discrete");
  CHECK(folder.read("a.svg") == svg);
  CHECK(folder.count_files() == 1);
}

}  // namespace
}  // namespace relent::test
