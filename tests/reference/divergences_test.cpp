#include <doctest/doctest.h>

#include <cmath>
#include <relent/relent.hpp>

#include "support/reference_table.hpp"

namespace relent::test {

TEST_CASE("mc is within five standard errors on the regular and singular rows") {
  int checked = 0;
  for (const ReferenceRow& row : read_reference_table("divergences.tsv")) {
    const std::string& name = row.text("divergence");
    if ((name != "kl" && name != "js") || !(row.has_tag("regular") || row.has_tag("singular"))) {
      continue;
    }
    INFO(row.describe());
    const Estimate got =
        estimate(name == "kl" ? Divergence::kl() : Divergence::js(row.number("alpha")),
                 parse_distribution(row.text("p")), parse_distribution(row.text("q")),
                 {.method = Method::mc, .seed = ++checked});
    CHECK(std::abs(got.value() - row.number("value")) <= 5 * got.std_error());
    CHECK(got.std_error() < 0.02 * row.number("value"));
  }
  CHECK(checked > 0);
}

}  // namespace relent::test
