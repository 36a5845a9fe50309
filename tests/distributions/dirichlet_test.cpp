#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "distributions/closed_forms/closed_forms.hpp"
#include "distributions/model/model.hpp"
#include "distributions/parameter_ranges.hpp"
#include "math/constants.hpp"
#include "relent/multivariate.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

using detail::Access;
using detail::infinity;
using Vector = std::vector<double>;

TEST_CASE("a Dirichlet's density keeps its digits, and is 0 off the simplex") {
  // By mpmath.
  CHECK(Dirichlet({1e15, 1e15, 2e15}).log_pdf({0.25 + 0x1p-26, 0.25, 0.5 - 0x1p-26})[0] ==
        near(33.155526405057955, 1e-13));
  CHECK(Dirichlet({1e12, 0.5, 3}).log_pdf({1 - 0x1p-39, 0x1p-40, 0x1p-40})[0] ==
        near(52.035241545127235, 1e-13));
  const Dirichlet mixed({0.5, 1, 2});
  CHECK(mixed.log_pdf({0.5, 0.5, 0.5, -0.5, 0.5, 1, 0.5, 0.5, 0, 0, 1, 0}) == Vector(4, -infinity));
  CHECK(mixed.log_pdf({0, 0.5, 0.5})[0] == infinity);
  CHECK(mixed.pdf({0.25, 0, 0.75})[0] == near(2.8125, 1e-14));
}

TEST_CASE("the smallest alphas put every draw at a vertex") {
  const Vector draws = Dirichlet({1e-320, 3e-320}).rvs(4000, 1);
  CHECK(std::count(draws.begin(), draws.end(), 1.0) == 4000);
  double firsts = 0;
  for (std::size_t i = 0; i < draws.size(); i += 2) {
    firsts += draws[i];
  }
  CHECK(firsts == near(1000, 0.15));
}

TEST_CASE("closed forms of Dirichlets agree with mpmath") {
  struct Case {
    Vector p;
    Vector q;
    double kl;
    double affinity_at_quarter;
    double affinity_at_three;
  };
  const std::vector<Case> cases{
      {{2, 3, 0.5}, {1, 7, 0.6}, 1.8342757205242777, -0.2889613337916468, infinity},
      {{2, 3, 0.5},
       {2.000000001, 3, 0.5},
       2.22795876736971e-19,
       -4.177422687963898e-20,
       1.3367752611508359e-18},
      {{1e+15, 2e+15, 3e+15},
       {1.25e+15, 2.5e+15, 3.75e+15},
       0.026856448685790252,
       -0.0044925934410019065,
       0.24686007793152587},
      {{1e-08, 2e-08},
       {1.2e-08, 1e-08},
       0.16733736212881786,
       -0.043404886040246275,
       0.6464638489572875},
      {{1e+06, 40, 0.01},
       {1000001, 40, 0.01},
       2.000420629990588e-11,
       -3.750786805875801e-12,
       1.2002539783019106e-10},
      {{1e-05, 100000}, {100000, 1e-05}, 10001209010.967943, -56249.02780993244, infinity},
  };
  for (const Case& each : cases) {
    const AnyDistribution p = Dirichlet(each.p);
    const AnyDistribution q = Dirichlet(each.q);
    INFO(p.spec());
    const auto affinity = [&](double alpha) {
      return detail::closed_form_log_affinity(Access::model(p), Access::model(q), alpha)
          .value_or(0);
    };
    CHECK(detail::closed_form_kl(Access::model(p), Access::model(q)).value_or(0) ==
          near(each.kl, 1e-11));
    CHECK(affinity(0.25) == near(each.affinity_at_quarter, 1e-11));
    CHECK((affinity(3) == each.affinity_at_three ||
           affinity(3) == near(each.affinity_at_three, 1e-11)));
  }
}

TEST_CASE("a fit recovers a Dirichlet's alphas") {
  for (const Vector& alpha : {Vector{2, 5, 0.7}, Vector{0.05, 0.1}, Vector{1e14, 3e14, 2}}) {
    const Vector data = Dirichlet(alpha).rvs(4000, 1);
    const AnyDistribution fitted = Dirichlet(Vector(alpha.size(), 1)).fit(data);
    const Vector found = fitted.get_parameters().at("alpha").vector();
    for (std::size_t i = 0; i < alpha.size(); ++i) {
      CHECK(found[i] == near(alpha[i], 0.15));
    }
  }
  // The root of the likelihood equations, by mpmath.
  const Dirichlet flat({1, 1});
  CHECK(flat.fit({0.25, 0.75, 0.5, 0.5}).get_parameters().at("alpha").vector()[0] ==
        near(5.576191142751123, 1e-12));
  CHECK_REFUSES(flat.fit({0.3, 0.7, 0.3, 0.7}), "all the same");
  CHECK_REFUSES(flat.fit({0.3, 0.7, 0, 1}), "must be positive");
  CHECK_REFUSES(flat.fit({0.3, 0.7, 0.5, 1}), "sum of point 1");
}

TEST_CASE("bad alphas are refused by name") {
  CHECK_REFUSES(Dirichlet({1, 0}), "alpha[1] must be positive and finite, but it is 0");
  CHECK_REFUSES(Dirichlet({1}), "length of alpha must be at least 2");
  CHECK_REFUSES(Dirichlet({1e308, 1e308}), "sum of alpha must be finite");
}

}  // namespace

std::vector<detail::Arguments> dirichlet_arguments(RandomStream& stream) {
  std::vector<detail::Arguments> sets{{Vector{2, 3, 1.5}},      {Vector{1e-3, 1e-3}},
                                      {Vector{1e-100, 1e-100}}, {Vector{1e40, 3e40, 7e39}},
                                      {Vector{1e20, 0.01, 50}}, {Vector{1e15, 1}}};
  for (const Index size : {2, 3, 6, 20}) {
    Vector alpha(size);
    std::generate(alpha.begin(), alpha.end(),
                  [&] { return log_uniform(1e-3, size == 20 ? 10 : 1e9, stream); });
    sets.push_back({alpha});
  }
  return sets;
}

}  // namespace relent::test
