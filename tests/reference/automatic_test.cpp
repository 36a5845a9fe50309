// The default method on the tables of divergences.
#include <doctest/doctest.h>

#include <cmath>
#include <relent/relent.hpp>

#include "support/checks.hpp"
#include "support/reference_table.hpp"

namespace relent::test {
namespace {

Estimate estimate_row(const ReferenceRow& row, Method method) {
  const double alpha = row.number("alpha");
  return estimate(Divergence::named(row.text("divergence"),
                                    std::isnan(alpha) ? std::nullopt : std::optional(alpha)),
                  parse_distribution(row.text("p")), parse_distribution(row.text("q")),
                  {.method = method, .seed = 1});
}

/// Whether the row is a continuous multivariate pair with no closed form, which does not split into
/// its marginals either.
bool needs_sampling(const ReferenceRow& row) {
  const std::string& name = row.text("divergence");
  return row.has_tag("multivariate") && !row.has_tag("discrete") &&
         (name == "js" || name == "tv" || row.text("p").starts_with("joint_copula") ||
          row.text("q").starts_with("joint_copula"));
}

void check_row(const ReferenceRow& row, Method method) {
  INFO(row.describe());
  const Estimate got = estimate_row(row, method);
  const double right = row.number("value");
  if (std::isinf(right)) {
    CHECK(got.value() == right);
    REQUIRE(got.warnings().size() == 1);
    CHECK(got.warnings()[0].code ==
          (row.has_tag("infinite_support") ? "support_mismatch" : "divergent_tail"));
    return;
  }
  const bool is_hard = row.has_tag("near") || row.has_tag("heavy") || row.has_tag("singular");
  CHECK(got.value() == near(right, needs_sampling(row) ? 1e-3 : is_hard ? 1e-6 : 1e-9));
  // Some rows are good to ten digits only.
  CHECK(std::abs(got.value() - right) <= 6 * got.std_error() + 1e-10 * right);
  CHECK(got.warnings().empty());
}

TEST_CASE("auto has the digits of every row of divergences.tsv") {
  for (const ReferenceRow& row : read_reference_table("divergences.tsv")) {
    check_row(row, Method::automatic);
  }
}

TEST_CASE("so has quadrature, on the univariate rows") {
  for (const ReferenceRow& row : read_reference_table("divergences.tsv")) {
    if (!row.has_tag("multivariate")) {
      check_row(row, Method::quadrature);
    }
  }
}

TEST_CASE("auto has the divergences of reported.tsv to a relative 1e-6") {
  for (const ReferenceRow& row : read_reference_table("reported.tsv")) {
    const std::string& name = row.text("command");
    if (name == "log_pdf" || name == "cdf" || name == "icdf") {
      continue;
    }
    INFO(row.describe());
    const double right = row.number("expected");
    const double got = estimate(Divergence::named(name), parse_distribution(row.text("p")),
                                parse_distribution(row.text("q")), {.seed = 1})
                           .value();
    CHECK((got == right || got == near(right, 1e-6)));
  }
}

}  // namespace
}  // namespace relent::test
