#include <doctest/doctest.h>

#include <relent/relent.hpp>

#include "support/checks.hpp"

namespace relent::test {

TEST_CASE("get_parameters has every parameter by name") {
  const Parameters parameters = Gamma(2.5, 1, 3).get_parameters();
  CHECK(parameters.size() == 3);
  CHECK(parameters.at("a").number() == 2.5);
  CHECK(parameters.at("loc").number() == 1);
  CHECK(parameters.at("scale").number() == 3);
  CHECK_REFUSES(parameters.at("a").vector(), "is a number, and not a list of numbers");
}

TEST_CASE("with_parameters changes a copy, and checks it") {
  const Gamma gamma(2);
  CHECK(gamma.with_parameters({{"scale", 3}}).spec() == "gamma(a=2, loc=0, scale=3)");
  CHECK(gamma.with_parameters({{"a", 0.5}, {"loc", 0}}).spec() == "gamma(a=0.5, loc=0, scale=1)");
  CHECK(gamma.spec() == "gamma(a=2, loc=0, scale=1)");
  CHECK_REFUSES(gamma.with_parameters({{"scael", 3}}), "did you mean 'scale'");
  CHECK_REFUSES(gamma.with_parameters({{"a", -1}}), "a must be positive");
  CHECK_REFUSES(gamma.with_parameters({{"a", {1, 2}}}), "a must be a number, but it is a list");
}

}  // namespace relent::test
