#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "distributions/laws.hpp"
#include "relent/relent.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

using Names = std::vector<std::string>;
using Numbers = std::vector<double>;

const FitOptions all_free{.fixed = Names{}};

Numbers draws(const Distribution& distribution, Index n) {
  RandomStream stream(7);
  return distribution.rvs(n, stream);
}

double parameter(const Distribution& distribution, const std::string& name) {
  return distribution.get_parameters().at(name).number();
}

double log_likelihood(const Distribution& distribution, const Numbers& data) {
  double sum = 0;
  for (const double log_density : distribution.log_pdf(data)) {
    sum += log_density;
  }
  return sum;
}

/// Calls `body(truth, options)` for members of nine families, and each proper subset held.
template <class Body>
void for_each_subset(const Body& body) {
  for (const char* spec :
       {"normal(3, 2)", "uniform(3, 2)", "exponential(3, 2)", "laplace(3, 2)", "logistic(3, 2)",
        "cauchy(3, 2)", "gamma(3, 3, 2)", "lognormal(0.8, 3, 2)", "beta(2.5, 3, 3, 2)"}) {
    const AnyDistribution truth = parse_distribution(spec);
    const Parameters parameters = truth.get_parameters();
    for (unsigned subset = 0; subset + 1 < 1U << parameters.size(); ++subset) {
      Names fixed;
      std::string listed;
      unsigned bits = subset;
      for (const auto& [name, value] : parameters) {
        if (bits % 2 == 1) {
          fixed.push_back(name);
          listed += " " + name;
        }
        bits /= 2;
      }
      INFO(truth.spec(), " holding", listed);
      body(truth, fixed);
    }
  }
}

bool has(const Names& names, const std::string& name) {
  return std::count(names.begin(), names.end(), name) > 0;
}

TEST_CASE("with any parameters held, a fit is a maximum near the true parameters") {
  for_each_subset([](const AnyDistribution& truth, const Names& fixed) {
    const Numbers data = draws(truth, 4000);
    const AnyDistribution fitted = truth.fit(data, {.fixed = fixed});
    const double best = log_likelihood(fitted, data);
    CHECK(best >= log_likelihood(truth, data) - 1e-9);
    for (const auto& entry : fitted.get_parameters()) {
      const std::string& name = entry.first;
      const double value = entry.second.number();
      CAPTURE(name);
      if (has(fixed, name)) {
        CHECK(value == parameter(truth, name));
        continue;
      }
      CHECK(value == near(parameter(truth, name), 0.4));
      for (const double factor : {1 - 1e-6, 1 + 1e-6}) {
        CHECK(log_likelihood(fitted.with_parameters({{name, value * factor}}), data) <
              best + 1e-10);
      }
    }
  });
}

TEST_CASE("a fit depends neither on units and offset nor on the free parameters' old values") {
  for_each_subset([](const AnyDistribution& truth, const Names& fixed) {
    Numbers data = draws(truth, 500);
    const AnyDistribution plain = truth.fit(data, {.fixed = fixed});
    const double unit = fixed.size() % 2 == 0 ? 3e-200 : 7e250;
    const double offset = -1000;
    std::transform(data.begin(), data.end(), data.begin(),
                   [&](double x) { return (x + offset) * unit; });
    Parameters start{{"loc", (parameter(truth, "loc") + offset) * unit},
                     {"scale", parameter(truth, "scale") * unit}};
    for (const auto& [name, value] : truth.get_parameters()) {
      if (!has(fixed, name)) {
        start[name] = name == "loc" ? 0 : name == "scale" ? 50 * unit : 50;
      }
    }
    const AnyDistribution moved = truth.with_parameters(start).fit(data, {.fixed = fixed});
    for (const auto& [name, value] : moved.get_parameters()) {
      const double back = name == "loc"     ? value.number() / unit - offset
                          : name == "scale" ? value.number() / unit
                                            : value.number();
      CHECK(back == near(parameter(plain, name), 1e-7));
    }
  });
}

TEST_CASE("fits agree with roots of the likelihood equations found by mpmath") {
  const Numbers data{0.11, 0.21, 0.27, 0.3, 0.34, 0.36, 0.39, 0.45, 0.52, 0.6, 0.78};
  const auto check = [](const AnyDistribution& fitted, const Parameters& expected) {
    INFO(fitted.spec());
    for (const auto& [name, value] : expected) {
      CHECK(parameter(fitted, name) == near(value.number(), 1e-8));
    }
  };
  check(Cauchy().fit(data), {{"loc", 0.3541410268903}, {"scale", 0.09438632393532}});
  check(Logistic().fit(data), {{"loc", 0.3805070561863}, {"scale", 0.1012369164399}});
  check(Gamma(1).fit(data), {{"a", 4.458741702765}, {"scale", 0.08828418192341}});
  check(Gamma(1).fit(data, all_free),
        {{"a", 6.23909799688}, {"loc", -0.06038082216855}, {"scale", 0.07276968337923}});
  check(Lognormal(1).fit(data, all_free),
        {{"s", 0.2607265545615}, {"loc", -0.2903441917663}, {"scale", 0.6612326033427}});
  check(Beta(1, 1).fit(data), {{"a", 2.635441422833}, {"b", 4.005830194497}});
}

TEST_CASE("what is usually known is held") {
  const Numbers data{0.25, 0.5, 0.75};
  CHECK(Exponential().fit(data).spec() == "exponential(loc=0, scale=0.5)");
  CHECK(Exponential().fit(data, all_free).spec() == "exponential(loc=0.25, scale=0.25)");
  CHECK(Uniform().fit(data).spec() == "uniform(loc=0.25, scale=0.5)");
  CHECK(Beta(1, 1).fit(data).spec().ends_with("loc=0, scale=1)"));
}

TEST_CASE("a maximum on an edge is found, and keeps every point inside") {
  const Numbers data{0.1, 0.7, 0.3, 1e-3};
  CHECK(parameter(Gamma(1).fit(data, {.fixed = Names{"a"}}), "loc") == 1e-3);
  CHECK(parameter(Beta(1, 1).fit(data, {.fixed = Names{"a", "b"}}), "scale") == near(0.699, 1e-11));
  RandomStream stream(3);
  for (int i = 0; i < 200; ++i) {
    const Numbers few = Cauchy().rvs(3, stream);
    CHECK(std::isfinite(log_likelihood(Uniform().fit(few), few)));
  }
}

TEST_CASE("a maximum in loc is found when it is narrow or next to an edge") {
  const auto check = [](const AnyDistribution& truth, const Names& fixed) {
    INFO(truth.spec());
    const Numbers data = draws(truth, 400);
    CHECK(log_likelihood(truth.fit(data, {.fixed = fixed}), data) >= log_likelihood(truth, data));
  };
  check(Lognormal(0.01, 3, 2), {"scale"});
  check(Lognormal(6), {"s"});
  check(Beta(300, 2, 3, 2), {"a"});
  check(Beta(300, 2, 3, 2), {"b", "scale"});
  check(Beta(3, 1, 3, 2), {"a", "b", "scale"});
}

TEST_CASE("tails no heavier than a normal's give a Student t as likely as that limit") {
  const Numbers data = draws(Uniform(5, 3), 50);
  CHECK(log_likelihood(StudentT(1).fit(data), data) ==
        near(log_likelihood(Normal().fit(data), data), 1e-11));
}

TEST_CASE("a rise in loc that ends at an unbounded edge is named as that") {
  const Numbers data{0.9, 0.97, 0.99, 0.997, 0.999, 0.9995};
  CHECK_REFUSES(Beta(300, 2).fit(data, {.fixed = Names{"a"}}), "unbounded, since the density");
}

TEST_CASE("a maximum is found on a thin ridge") {
  const auto check = [](const AnyDistribution& truth, const Names& fixed) {
    INFO(truth.spec(), " holding ", fixed.size());
    const Numbers data = draws(truth, 1000);
    const AnyDistribution fitted = truth.fit(data, {.fixed = fixed});
    const double gain = log_likelihood(fitted, data) - log_likelihood(truth, data);
    CHECK(gain > -1e-6);
    CHECK(gain < 25);
  };
  for (const double c : {0.7, -0.7, -3.5, -9.0}) {
    check(GeneralizedExtreme(c, 0, 250), {});
    check(GeneralizedExtreme(c, 0, 250), {"c"});
  }
  for (const char* spec : {"truncated_normal(-inf, -2e4, 0, 6e-12)", "truncated_normal(300, inf)",
                           "truncated_normal(-5e-10, 2e-4, 0, 1.75)", "truncated_normal(-1, 2)"}) {
    for (const Names& fixed : {Names{"a", "b"}, {"a", "b", "loc"}, {"a", "b", "scale"}}) {
      check(parse_distribution(spec), fixed);
    }
  }
}

TEST_CASE("awkward data are fitted") {
  CHECK(parameter(Normal().fit({-1.5e308, 1.5e308}), "scale") == near(1.5e308, 1e-15));
  CHECK(parameter(Normal(1, 1).fit({4.0}, {.fixed = Names{"loc"}}), "scale") == 3);
  CHECK(parameter(Gamma(3).fit({5.0}, {.fixed = Names{"a", "scale"}}), "loc") == near(3, 1e-8));
  CHECK(parameter(Logistic().fit({0, 1, 2, 3, 1e200}), "scale") > 1e199);
  const FitOptions scale_held{.fixed = Names{"scale"}};
  CHECK(parameter(Cauchy(0, 0.01).fit({0, 0.001, 0.002, 5, 9, 14, 20}, scale_held), "loc") < 0.002);
  CHECK(parameter(Logistic(0, 1e-3).fit({0, 1, 2, 7}, scale_held), "loc") == near(1.5, 0.33));
}

TEST_CASE("a fit that does not exist says why") {
  CHECK_REFUSES(Normal().fit({2.0}), "cannot fit normal: there is only one point, 2");
  CHECK_REFUSES(Gamma(1).fit({0.1, 0.1, 0.1}), "all the points equal 0.1");
  CHECK_REFUSES(Lognormal(1).fit({0.1, 0.1, 0.1}), "all the points equal 0.1");
  CHECK_REFUSES(Beta(1, 1).fit({0.3, 0.3}), "all the points equal 0.3");
  CHECK_REFUSES(Gamma(1).fit({-1, 2, 3}), "the point -1 is outside the support");
  CHECK_REFUSES(Beta(1, 1).fit({0.5, 1.5}), "the point 1.5 is outside the support");
  CHECK_REFUSES(Uniform().fit({0, 3}, {.fixed = Names{"scale"}}), "wider than the support");
  CHECK_REFUSES(Gamma(1).fit({0, 2, 3}), "the point 0 is on the fixed edge");
  CHECK_REFUSES(Lognormal(1).fit({0, 2, 3}), "the point 0 is on the fixed edge");
  CHECK_REFUSES(Beta(1, 1).fit({0.2, 0.5, 1}), "the point 1 is on the fixed edge");
  CHECK_REFUSES(Gamma(1).fit(draws(Gamma(0.5), 200), all_free), "unbounded as loc rises");
  CHECK_REFUSES(Beta(1, 1).fit(draws(Beta(0.6, 0.6), 50), all_free), "unbounded");
  CHECK_REFUSES(Beta(1, 1).fit(draws(Beta(2, 0.6), 50), {.fixed = Names{"loc"}}), "unbounded");
  CHECK_REFUSES(GeneralizedExtreme(0).fit(draws(GeneralizedExtreme(2), 500)), "unbounded");
  CHECK_REFUSES(Cauchy().fit({1, 1, 1, 1, 2, 5}), "rising as scale falls");
  CHECK_REFUSES(Lognormal(1).fit(draws(Beta(9, 2), 500), all_free), "rising as loc falls");
}

TEST_CASE("a fit keeps an edge that is a few roundings from the outermost point") {
  RandomStream stream(1);
  for (const GeneralizedExtreme& truth :
       {GeneralizedExtreme(-16, 17, 0.75), GeneralizedExtreme(-12, 3e4, 1)}) {
    for (int repeat = 0; repeat < 30; ++repeat) {
      a_fit_recovers_the_member(detail::Access::model(truth), stream);
    }
  }
}

}  // namespace
}  // namespace relent::test
