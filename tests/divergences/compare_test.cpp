#include <algorithm>
#include <cmath>
#include <numeric>
#include <relent/relent.hpp>
#include <sstream>

#include "estimators/significance/association.hpp"
#include "estimators/significance/p_values.hpp"
#include "support/checks.hpp"
#include "support/samples.hpp"

namespace relent::test {
namespace {

const char* const three = "multivariate_normal([0, 0, 0])";

TEST_CASE("compare names the column that differs, and lists it first") {
  const Sample p = drawn(three, 400, 1);
  const Sample q = drawn("multivariate_normal([0, 0.8, 0])", 400, 2);
  const Comparison result = compare(p, q, {.estimate = {.threads = 1}});
  CHECK(result.joint.p_value() < 1e-6);
  CHECK(result.joint.value() == estimate(Divergence::js(), p, q).value());
  CHECK(result.columns[1].name == "2");
  CHECK(result.columns[1].adjusted_p_value < 1e-6);
  CHECK(std::min(result.columns[0].adjusted_p_value, result.columns[2].adjusted_p_value) > 1e-4);
  check_finds(result.columns[1].estimate, estimate(Divergence::js(), Normal(), Normal(0.8)).value(),
              0.03);
  std::ostringstream text;
  text << result;
  const std::string table = text.str().substr(text.str().find("column\n") + 7);
  CHECK(table.substr(0, table.find('\n')).find("  2", 50) == 50);
  CHECK(compare(p, q, {.estimate = {.threads = 3}}).joint.p_value() == result.joint.p_value());
}

TEST_CASE("compare finds a change of dependence alone, against a sample or a distribution") {
  const char* const tilted =
      "multivariate_normal([0, 0, 0], [[1, 0, 0.7], [0, 1, 0], [0.7, 0, 1]])";
  for (const Side& q : {Side(drawn(three, 400, 2)), Side(parse_distribution(three))}) {
    const Comparison result = compare(drawn(tilted, 400, 1), q, {.estimate = {.seed = 1}});
    CHECK(result.joint.p_value() < 1e-4);
    CHECK(std::ranges::min(result.columns, {}, &ColumnEstimate::adjusted_p_value).adjusted_p_value >
          1e-4);
  }
  CHECK_REFUSES(compare(Normal(), Normal()), "two samples, or a sample and one distribution");
}

TEST_CASE("the tests of a column keep their level with ties, rare values, chains and weights") {
  using Draw = Sample (*)(Index, std::uint64_t);
  const std::vector<std::pair<std::string, Draw>> kinds{
      {"plain", [](Index n, std::uint64_t seed) { return drawn("cauchy", n, seed); }},
      {"ties", [](Index n, std::uint64_t seed) { return drawn("poisson(1)", n, seed); }},
      {"rare", [](Index n, std::uint64_t seed) { return drawn("binomial(1, 0.01)", n, seed); }},
      {"chain",
       [](Index n, std::uint64_t seed) {
         std::vector<double> x = Normal().rvs(20 * n, seed);
         std::partial_sum(x.begin(), x.end(), x.begin(),
                          [](double last, double z) { return 0.9 * last + z; });
         return Sample(x);
       }},
      {"weights", [](Index n, std::uint64_t seed) {
         const Normal wide(0, n < 100 ? 1.5 : 3);
         const std::vector<double> x = wide.rvs(10 * n, seed);
         SampleOptions options;
         std::ranges::for_each(
             x, [&](double z) { options.weights.push_back(Normal().pdf(z) / wide.pdf(z)); });
         return Sample(x, 1, options);
       }}};
  for (const auto& kind : kinds) {
    CAPTURE(kind.first);
    int rejected = 0;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      const double p_value = detail::p_value_of_equal_columns(
          {kind.second(50, 2 * seed), kind.second(300, 2 * seed + 1)});
      rejected += p_value <= 0.05 ? 1 : 0;
    }
    // At a true level of 5%, more than this has a chance of under 1e-5.
    CHECK(rejected <= 34);
  }
}

TEST_CASE("a few rare rows are not taken for strong evidence") {
  std::vector<double> side(200);
  std::fill_n(side.begin(), 100, 1);
  std::vector<double> flag(200);
  std::fill_n(flag.begin(), 6, 1);
  // By Fisher's exact test it is 0.029.
  const double p_value =
      detail::association_p_value(detail::binned(flag, false), detail::binned(side, false));
  CHECK(p_value > 0.02);
  CHECK(p_value < 0.06);
}

TEST_CASE("Holm's adjustment multiplies by the tests that are left, and keeps the order") {
  CHECK(detail::holm_adjusted({0.75, 0.0625, 0.078125, 0.625}) ==
        std::vector{1.0, 0.25, 0.25, 1.0});
}

}  // namespace
}  // namespace relent::test
