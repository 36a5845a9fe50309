#include <doctest/doctest.h>

#include <cmath>
#include <relent/nn/divergences.hpp>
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

TEST_CASE("closed forms on tensors match the values and derivatives of gaussian.tsv") {
  const std::vector<ReferenceRow> rows = read_reference_table("gaussian.tsv");
  for_each_target([&] {
    for (const ReferenceRow& row : rows) {
      INFO(row.describe());
      const auto scalar = [&](const std::string& column) {
        return full({}, row.number(column), DType::float64);
      };
      const Parameter mu(scalar("posterior_mu"));
      const Parameter sigma(scalar("posterior_sigma"));
      const auto check_cell = [&](const Tensor& got, const std::string& column) {
        INFO(column);
        CHECK(std::abs(got.item() - row.number(column)) <= 1e-10 * std::abs(row.number(column)));
      };
      const auto check = [&](const Tensor& got, const std::string& name) {
        const Gradients gradients = backward(got);
        check_cell(got, name);
        check_cell(gradients[mu], "d" + name + "_dmu");
        check_cell(gradients[sigma], "d" + name + "_dsigma");
      };
      check(gaussian_kullback_leibler_divergence(mu, sigma, scalar("prior_mu"),
                                                 scalar("prior_sigma")),
            "kl");
      check(geometric_jensen_shannon_divergence(mu, sigma, scalar("prior_mu"),
                                                scalar("prior_sigma"), row.number("alpha")),
            "geometric_js");
    }
  });
}

}  // namespace relent::test
