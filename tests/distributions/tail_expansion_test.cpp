#include <doctest/doctest.h>

#include <cstddef>
#include <vector>

#include "distributions/laws.hpp"
#include "distributions/parameter_ranges.hpp"
#include "math/constants.hpp"
#include "relent/continuous.hpp"
#include "relent/spec.hpp"
#include "spec/bind_family.hpp"

namespace relent::test {
namespace {

using namespace detail;

void check_that_only_the_true_decay_passes(const Model& model, double edge, Tail end) {
  CAPTURE(edge);
  const TailExpansion decay = model.tail_expansion(edge, end).value_or(TailExpansion{});
  CHECK(leaves_a_bounded_remainder(model, end, decay));
  for (std::size_t term = 0; term < decay.size(); ++term) {
    for (const double factor : {0.0, -1.0, 1.01}) {
      CAPTURE(term);
      CAPTURE(factor);
      TailExpansion wrong = decay;
      wrong[term].coefficient *= factor;
      CHECK_FALSE(leaves_a_bounded_remainder(model, end, wrong));
    }
  }
  TailExpansion longer = decay;
  longer.push_back(power_law(0.01));
  CHECK_FALSE(leaves_a_bounded_remainder(model, end, longer));
}

TEST_CASE("a missing, wrong or extra term breaks the law of decay") {
  for (const char* spec : {"normal(0.7, 2)", "uniform(-1, 3)", "exponential(1, 0.3)",
                           "laplace(-2, 5)", "logistic(3, 0.1)", "cauchy(1, 2)", "gamma(2.5, 1, 3)",
                           "gamma(0.2, -4, 1)", "beta(0.4, 7, 1, 2)", "lognormal(0.8, -1, 3)"}) {
    INFO(doctest::String(spec));
    const AnyDistribution member = parse_distribution(spec);
    const Model& model = Access::model(member);
    const Interval support = model.support_of(0).value_or(Interval{});
    check_that_only_the_true_decay_passes(model, support.lower, Tail::lower);
    check_that_only_the_true_decay_passes(model, support.upper, Tail::upper);
  }
}

// The law lets a member say that it does not know.
TEST_CASE("every univariate family knows its decay at ordinary parameters") {
  for (const Family* family : all_families()) {
    RandomStream stream(1);
    const AnyDistribution member = family->make(valid_arguments(*family, stream).front());
    const Model& model = Access::model(member);
    if (model.dimension() == 1) {
      INFO(member.spec());
      const Interval support = model.support_of(0).value_or(Interval{});
      CHECK(model.tail_expansion(support.lower, Tail::lower).has_value());
      CHECK(model.tail_expansion(support.upper, Tail::upper).has_value());
    }
  }
}

TEST_CASE("a density with a positive limit at an edge has no terms there") {
  for (const char* spec : {"uniform(0, 1)", "exponential(0, 2)", "gamma(1)", "beta(1, 3)"}) {
    const AnyDistribution member = parse_distribution(spec);
    CHECK(Access::model(member).tail_expansion(0, Tail::lower).value_or(TailExpansion(1)).empty());
  }
}

TEST_CASE("a shifted Weibull gives its unbounded terms, at any shape") {
  const auto upper = [](const Weibull& p) {
    return Access::model(p).tail_expansion(infinity, Tail::upper);
  };
  // Up to its constant, -(t + 1)^20 at t = 1.
  long double sum = 0;
  for (const TailTerm& term : upper(Weibull(20, -1)).value_or(TailExpansion{})) {
    sum += term.power > 0 ? term.coefficient : 0;
  }
  CHECK(sum == 1 - 0x1p20L);
  CHECK(upper(Weibull(100.5, 1)).value_or(TailExpansion{}).size() == 103);
  CHECK(upper(Weibull(1e6)).has_value());
  CHECK(upper(Weibull(1e6, 1)).has_value());
}

TEST_CASE("a Laplace has a kink at its centre, and a logistic has none") {
  CHECK(Access::model(Laplace(-3, 2)).kinks() == std::vector{-3.0});
  CHECK(Access::model(Logistic(-3, 2)).kinks().empty());
}

}  // namespace
}  // namespace relent::test
