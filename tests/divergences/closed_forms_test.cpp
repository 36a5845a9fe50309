#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <relent/relent.hpp>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "divergence/formula.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

using detail::Access;
using Numbers = std::vector<double>;

/// From the families alone. `estimate` would let a verdict on the tails answer first.
std::optional<double> closed_form(const Divergence& divergence, const AnyDistribution& p,
                                  const AnyDistribution& q) {
  return divergence.detail_formula().closed_form({Access::model(p), Access::model(q)});
}

class Draws {
 public:
  double between(double least, double most) {
    double u = 0;
    stream_.uniform({&u, 1});
    return least + (most - least) * u;
  }
  double size(double least, double most) {
    return std::exp(between(std::log(least), std::log(most)));
  }
  bool toss() { return between(0, 1) < 0.5; }

 private:
  RandomStream stream_{1};
};

/// Draws the parameters of p and then of q, which lie about `gap` apart in relative terms.
class PairDraws {
 public:
  PairDraws(Draws& draws, double gap) : draws_(&draws), gap_(gap) {}

  PairDraws& both(double in_p, double in_q) {
    p.push_back(in_p);
    q.push_back(in_q);
    return *this;
  }
  PairDraws& shared(double value) { return both(value, value); }
  /// Many closed forms need a shape or a scale in common, so one in three is.
  PairDraws& positive(double least, double most) {
    const double value = draws_->size(least, most);
    return both(value, draws_->between(0, 3) < 1 ? value : value * std::exp(step()));
  }
  PairDraws& placed() {
    positive(1e-6, 1e6);
    const double loc = draws_->toss() ? 0 : p.back() * draws_->between(-5, 5);
    q.insert(q.end() - 1, draws_->toss() ? loc : loc + p.back() * step());
    p.insert(p.end() - 1, loc);
    return *this;
  }
  PairDraws& probability() {
    const double odds = draws_->size(1e-6, 1e6);
    return both(1 / (1 + odds), 1 / (1 + odds * std::exp(step())));
  }
  PairDraws& interval() {
    const double a = draws_->between(-8, 8);
    const double b = a + draws_->size(1e-2, 1e2);
    return both(a, a - std::abs(step())).both(b, b + std::abs(step()));
  }
  /// Whole numbers over 2^40, so that each side sums to exactly 1.
  PairDraws& masses() {
    for (int i = 0; i < 5; ++i) {
      positive(1e-14, 1e-2);
    }
    for (Numbers* side : {&p, &q}) {
      double rest = 1;
      for (double& mass : *side) {
        mass = std::ldexp(std::round(std::ldexp(std::min(mass, 0.2), 40)), -40);
        rest -= mass;
      }
      side->push_back(std::max(rest, 0.0));
    }
    return *this;
  }

  Numbers p;
  Numbers q;

 private:
  double step() { return gap_ * draws_->between(-1, 1); }

  Draws* draws_;
  double gap_;
};

struct Recipe {
  std::string family;
  std::function<void(PairDraws&, Draws&)> fill;

  [[nodiscard]] AnyDistribution make(const Numbers& numbers) const {
    std::string list;
    for (const double number : numbers) {
      list += (list.empty() ? "" : ", ") + detail::format_number(number);
    }
    return parse_distribution(family + "(" + (family == "categorical" ? "[" + list + "]" : list) +
                              ")");
  }
};

/// Every univariate family but student_t and mixture, which have no closed form.
std::vector<Recipe> recipes() {
  std::vector<Recipe> all{
      {"beta", [](PairDraws& x, Draws&) { x.positive(2e-3, 1e5).positive(2e-3, 1e5); }},
      {"binomial",
       [](PairDraws& x, Draws& d) { x.shared(std::round(d.size(1, 1e6))).probability(); }},
      {"categorical", [](PairDraws& x, Draws&) { x.masses(); }},
      {"generalized_extreme", [](PairDraws& x, Draws&) { x.shared(0).placed(); }},
      {"poisson", [](PairDraws& x, Draws&) { x.positive(1e-6, 1e8); }},
      {"truncated_normal",
       [](PairDraws& x, Draws& d) { x.interval().shared(0).shared(d.size(1e-6, 1e6)); }}};
  for (const char* name : {"cauchy", "exponential", "laplace", "levy", "logistic", "maxwell",
                           "normal", "rayleigh", "uniform"}) {
    all.push_back({name, [](PairDraws& x, Draws&) { x.placed(); }});
  }
  for (const char* name : {"chi_square", "gamma", "inverse_gauss"}) {
    all.push_back({name, [](PairDraws& x, Draws&) { x.positive(2e-3, 1e5).placed(); }});
  }
  for (const char* name : {"lognormal", "pareto", "weibull"}) {
    all.push_back({name, [](PairDraws& x, Draws&) { x.positive(1e-2, 1e2).placed(); }});
  }
  return all;
}

/// Returns whether there was a closed form to check.
bool check_against_quadrature(const Divergence& divergence, const AnyDistribution& p,
                              const AnyDistribution& q) {
  const std::optional<double> exact = closed_form(divergence, p, q);
  if (!exact) {
    return false;
  }
  const Estimate got = estimate(divergence, p, q, {.method = Method::quadrature, .threads = 1});
  const bool agree = std::isinf(*exact) || std::isinf(got.value())
                         ? got.value() == *exact
                         : std::abs(got.value() - *exact) <=
                               std::max(1e-8 * *exact, got.interval().upper - got.value());
  using detail::format_number;
  const std::string alpha =
      divergence.alpha() ? " --alpha " + format_number(*divergence.alpha()) : "";
  const std::string report = std::string(divergence.name()) + " '" + p.spec() + "' '" + q.spec() +
                             "'" + alpha + " is " + format_number(*exact) + ", and by quadrature " +
                             format_number(got.value()) + " ± " + format_number(got.std_error());
  CHECK_MESSAGE(agree, report);
  CHECK_MESSAGE(estimate(divergence, p, q, {.method = Method::exact}).value() == *exact, report);
  return true;
}

TEST_CASE("betas with lopsided shapes match mpmath") {
  struct Lopsided {
    Beta p, q;
    double kl, renyi;
  };
  const std::vector<Lopsided> rows{
      {Beta(1e-15, 1), Beta(1e-15, 3), 1.789868133696451e-15, 4.999999999999996e-16},
      {Beta(1e-40, 1e-20), Beta(1e-40, 1.5e-20), 1.666666666666668e-21, 6.666666666666671e-22},
      {Beta(1e-12, 5), Beta(1e-12, 5.000001), 2.4394862558067506e-26, 1.2197430386207798e-26},
  };
  for (const Lopsided& row : rows) {
    INFO(row.q.spec());
    CHECK(std::abs(estimate(Divergence::kl(), row.p, row.q).value() / row.kl - 1) < 1e-12);
    CHECK(std::abs(estimate(Divergence::renyi(0.5), row.p, row.q).value() / row.renyi - 1) < 1e-12);
  }
}

TEST_CASE("every closed form agrees with quadrature, and on what is infinite") {
  Draws draws;
  for (const Recipe& recipe : recipes()) {
    int checked = 0;
    for (int trial = 0; trial < 60; ++trial) {
      PairDraws pair(draws, draws.toss() ? draws.size(1e-4, 1) : draws.between(1, 6));
      recipe.fill(pair, draws);
      const AnyDistribution p = recipe.make(pair.p);
      const AnyDistribution q = recipe.make(pair.q);
      for (const Divergence& divergence :
           {Divergence::kl(), Divergence::hellinger2(), Divergence::chi2(), Divergence::tv(),
            Divergence::renyi(draws.between(0, 1)), Divergence::renyi(draws.size(1, 8)),
            Divergence::geometric_js(draws.between(0, 1))}) {
        checked += check_against_quadrature(divergence, p, q) && pair.p != pair.q ? 1 : 0;
      }
    }
    CHECK_MESSAGE(checked >= 10, recipe.family);
  }
}

TEST_CASE("total variation keeps its digits for nearly equal and for extreme parameters") {
  struct Row {
    const char* p;
    const char* q;
    double tv;
  };
  // From the distribution functions at the crossings, by mpmath with 700 digits.
  const std::vector<Row> rows{
      {"normal(0, 1)", "normal(1, 2)", 0.39006566012105565},
      {"normal(0, 1)", "normal(1e-19, 1)", 3.9894228040143265e-20},
      {"normal(0, 1)", "normal(0, 1.000000001)", 4.839414888378109e-10},
      {"normal(0, 1)", "normal(1e-9, 0.999999999)", 5.998716614956344e-10},
      {"normal(0, 1)", "normal(0.0009, 1.0005)", 0.00041263676511697653},
      {"normal(0, 1)", "normal(3, 1.000000000000001)", 0.8663855974622836},
      {"normal(5, 1e-3)", "normal(-2, 4)", 0.9997994731747456},
      {"normal(-1e308, 1e308)", "normal(1e308, 1.5e308)", 0.5901137036612475},
      {"normal(0, 1e-300)", "normal(1, 1e300)", 1.0},
      {"lognormal(1, 2, 1e200)", "lognormal(1.000000001, 2, 1.000000001e200)",
       5.998717245987138e-10},
      {"lognormal(0.5, 0, 1)", "lognormal(3, 0, 7)", 0.7425545579504941},
      {"laplace(0, 1)", "laplace(1e-19, 1)", 5e-20},
      {"laplace(0, 1)", "laplace(1e-9, 1.000000003)", 1.1655213930540537e-09},
      {"laplace(0, 1)", "laplace(3e-9, 1.000000001)", 1.5091578207206739e-09},
      {"laplace(1, 2)", "laplace(-4, 3)", 0.6399530292019232},
      {"laplace(0, 1)", "laplace(0.5, 9)", 0.6767290870031611},
      {"laplace(0, 1e-300)", "laplace(1, 1e300)", 1.0},
      {"exponential(0, 1)", "exponential(1e-19, 1)", 1e-19},
      {"exponential(0, 1)", "exponential(1e-9, 1.000000003)", 1.540251363747044e-09},
      {"exponential(0, 1)", "exponential(3e-9, 1.000000001)", 2.9999999955e-09},
      {"exponential(0, 1)", "exponential(1e-9, 0.999999997)", 1.7907914242334377e-09},
      {"exponential(0, 2)", "exponential(1, 0.3)", 0.7311886735881076},
      {"exponential(0, 1e-300)", "exponential(0, 1e300)", 1.0},
      {"uniform(0, 1)", "uniform(1e-19, 1)", 1e-19},
      {"uniform(0, 1)", "uniform(0, 1.000000001)", 1.0000000817403708e-09},
      {"uniform(0, 3)", "uniform(1, 1)", 0.6666666666666666},
      {"uniform(2, 3)", "uniform(0, 2.5)", 0.8333333333333334},
      {"uniform(0, 1)", "uniform(5, 2)", 1.0},
      {"cauchy(0, 1)", "cauchy(1e-9, 1.000000001)", 4.5015817647660085e-10},
      {"cauchy(1, 2)", "cauchy(-3, 0.1)", 0.8731231379496605},
      {"cauchy(0, 1)", "cauchy(1e-200, 1)", 3.1830988618379067e-201},
      {"categorical([0.5, 0.5])", "categorical([0.25, 0, 0.75])", 0.75},
      {"categorical([0.5, 0.5])", "categorical([0.5000000000009095, 0.4999999999990905])",
       9.094947017729282e-13},
      {"multivariate_normal([0, 0], [[2, 0.6], [0.6, 1]])",
       "multivariate_normal([1, -2], [[2, 0.6], [0.6, 1]])", 0.8125827962832948},
      {"multivariate_normal([0, 0], [[2, 0.6], [0.6, 1]])",
       "multivariate_normal([1e-200, 3e-200], [[2, 0.6], [0.6, 1]])", 1.2224989709245976e-200},
      {"multivariate_normal([0, 0], [[4, 0], [0, 0.5]])",
       "multivariate_normal([1, -2], [[4, 0], [0, 0.5]])", 0.849037680239748},
      {"multivariate_normal([0], 2)", "multivariate_normal([0], 2.000000001)",
       1.2098537223969908e-10},
  };
  const auto exact_tv = [](const AnyDistribution& p, const AnyDistribution& q) {
    return estimate(Divergence::tv(), p, q, {.method = Method::exact}).value();
  };
  for (const Row& row : rows) {
    const AnyDistribution first = parse_distribution(row.p);
    const AnyDistribution second = parse_distribution(row.q);
    INFO(first.spec(), " against ", second.spec());
    CHECK(exact_tv(first, second) == near(row.tv, 1e-14));
    CHECK(exact_tv(second, first) == near(row.tv, 1e-14));
    CHECK(closed_form(Divergence::tv(), first, first).value_or(1) == 0);
  }
}

TEST_CASE("total variation has no closed form for unequal covariances or edges") {
  const auto has_one = [](const char* p, const char* q) {
    return closed_form(Divergence::tv(), parse_distribution(p), parse_distribution(q)).has_value();
  };
  const char* correlated = "multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]])";
  CHECK_FALSE(has_one(correlated, "multivariate_normal([0, 0], [[1, 0.4], [0.4, 1]])"));
  CHECK_FALSE(has_one("multivariate_normal([0, 0], 1)", correlated));
  CHECK_FALSE(has_one("multivariate_normal([0, 0], 1)", "multivariate_normal([0, 0], [1, 2])"));
  CHECK_FALSE(has_one("lognormal(1, 0)", "lognormal(1, 1)"));
}

}  // namespace
}  // namespace relent::test
