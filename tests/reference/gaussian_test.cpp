#include <doctest/doctest.h>

#include <cmath>
#include <relent/relent.hpp>

#include "support/reference_table.hpp"
#include "support/targets.hpp"

namespace relent::test {

TEST_CASE("closed forms between normals match gaussian.tsv") {
  const std::vector<ReferenceRow> rows = read_reference_table("gaussian.tsv");
  REQUIRE(!rows.empty());
  for_each_target([&] {
    for (const ReferenceRow& row : rows) {
      INFO(row.describe());
      const double mu = row.number("posterior_mu");
      const double sigma = row.number("posterior_sigma");
      const double prior_mu = row.number("prior_mu");
      const double prior_sigma = row.number("prior_sigma");
      const double alpha = row.number("alpha");
      const auto check = [&](const Estimate& got, const std::string& column) {
        INFO(column);
        CHECK(std::abs(got.value() - row.number(column)) <= 1e-10 * row.number(column));
      };
      check(gaussian_kullback_leibler_divergence({mu}, {sigma}, {prior_mu}, {prior_sigma}), "kl");
      check(geometric_jensen_shannon_divergence({mu}, {sigma}, {prior_mu}, {prior_sigma}, alpha),
            "geometric_js");
      const Normal p(mu, sigma);
      const Normal q(prior_mu, prior_sigma);
      check(kl_divergence(p, q), "kl");
      check(estimate(Divergence::geometric_js(alpha), p, q), "geometric_js");
    }
  });
}

}  // namespace relent::test
