#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <random>

#include "refusal.hpp"
#include "relent/continuous.hpp"

namespace relent::test {
namespace {

std::string canonical(std::string_view text) { return parse_distribution(text).spec(); }

TEST_CASE("arguments bind by position, by name and by default") {
  CHECK(canonical("gamma(2.5, scale=2)") == "gamma(a=2.5, loc=0, scale=2)");
  CHECK(canonical("beta(scale=4, b=2, loc=3, a=1)") == Beta(1, 2, 3, 4).spec());
  CHECK(canonical("normal") == Normal().spec());
  CHECK(canonical("normal()") == Normal().spec());
}

TEST_CASE("case and underscores do not matter, and SciPy's names work") {
  CHECK(canonical("Log_Normal(S=0.8, SCALE_=2)") == Lognormal(0.8, 0, 2).spec());
  CHECK(canonical("lognorm(0.8)") == Lognormal(0.8).spec());
  CHECK(canonical("NORM(1, 2)") == Normal(1, 2).spec());
  CHECK(canonical("expon") == Exponential().spec());
}

TEST_CASE("every name and alias reaches its own family") {
  REQUIRE(families().size() >= 9);
  for (const FamilyDescription& family : families()) {
    std::vector<std::string> names = family.aliases;
    names.push_back(family.name);
    for (const std::string& name : names) {
      CHECK(refusal(name + "(zzz=1)").starts_with(family.name + ": unknown parameter 'zzz'"));
    }
  }
}

TEST_CASE("a distribution prints as a spec that parses back to the same bits") {
  std::mt19937_64 random(std::uint64_t{1});
  const auto positive = [&] { return std::exp(std::uniform_real_distribution(-20., 20.)(random)); };
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const double a = positive();
    const double b = positive();
    const double loc = positive() - positive();
    const double scale = positive();
    for (const AnyDistribution& original : std::vector<AnyDistribution>{
             Beta(a, b, loc, scale), Cauchy(loc, scale), Exponential(loc, scale),
             Gamma(a, loc, scale), Laplace(loc, scale), Logistic(loc, scale),
             Lognormal(a, loc, scale), Normal(loc, scale), Uniform(loc, scale)}) {
      const AnyDistribution parsed = parse_distribution(original.spec());
      REQUIRE(parsed.spec() == original.spec());
      REQUIRE(parsed.rvs(4, seed) == original.rvs(4, seed));
    }
  }
}

TEST_CASE("a side is lone or a list") {
  CHECK_FALSE(parse_side("normal").is_list());
  CHECK_FALSE(parse_side("(normal)").is_list());
  CHECK(parse_side("[normal]").is_list());
  const Side side = parse_side("(normal(1), gamma(2),)");
  REQUIRE(side.distributions().size() == 2);
  CHECK(side.distributions()[0].spec() == Normal(1).spec());
  CHECK(side.distributions()[1].spec() == Gamma(2).spec());
  CHECK(parse_side("cauchy(3)").distributions().at(0).spec() == Cauchy(3).spec());
}

TEST_CASE("a call that does not fit its family says why and where") {
  CHECK(refusal("gama(2)") == "unknown family 'gama'; did you mean 'gamma'? (column 1)");
  CHECK(refusal("gamma(2, scael=1)") ==
        "gamma: unknown parameter 'scael'; did you mean 'scale'? (column 10)");
  CHECK(refusal("gamma(2, a=3)") == "gamma: a is given more than once (column 10)");
  CHECK(refusal("normal(loc=1, LOC=1)") == "normal: loc is given more than once (column 15)");
  CHECK(refusal("gamma") == "gamma: a is missing; write gamma(a, loc=0, scale=1) (column 1)");
  CHECK(refusal("normal(1, 2, 3, 4)") ==
        "too many arguments: normal(loc=0, scale=1) takes 2, but has 4 (column 14)");
  CHECK(refusal("normal([0])") == "normal: loc must be a number, but it is a list (column 8)");
  CHECK(refusal("normal(0, pi)") ==
        "normal: scale must be a number, but it is the name 'pi' (column 11)");
  CHECK(refusal("gamma(nan)") == "gamma: a must be positive and finite, but it is nan (column 1)");
}

TEST_CASE("a fault in a list names the item") {
  CHECK(refusal("[normal(0, 1), gamma(-1), normal]") ==
        "gamma: a must be positive and finite, but it is -1 (item 2 of the list, column 16)");
  const std::string not_a_call = "a spec must be a distribution such as normal(0, 1), but it is ";
  CHECK(refusal("([normal, normal, 3])") ==
        not_a_call + "the number '3' (item 3 of the list, column 19)");
  CHECK(refusal("[[normal]]") == not_a_call + "a list (item 1 of the list, column 2)");
  CHECK(refusal("[normal]", parse_distribution) == not_a_call + "a list (column 1)");
  CHECK(refusal("[]") == "the list is empty (column 1)");
}

}  // namespace
}  // namespace relent::test
