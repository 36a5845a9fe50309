#include <doctest/doctest.h>

#include <cmath>
#include <optional>
#include <relent/relent.hpp>
#include <string>
#include <utility>
#include <vector>

#include "distributions/closed_forms/closed_forms.hpp"
#include "distributions/model/model.hpp"
#include "distributions/parameter_ranges.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"
#include "math/special/gamma_divergences.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

using namespace detail;

/// Its closed forms are NaN where there is none.
struct TwoMembers {
  TwoMembers(const std::string& p_spec, const std::string& q_spec)
      : p(parse_distribution(p_spec)), q(parse_distribution(q_spec)) {}

  [[nodiscard]] double kl() const {
    return detail::closed_form_kl(Access::model(p), Access::model(q)).value_or(not_a_number);
  }
  [[nodiscard]] double log_affinity(double alpha) const {
    return detail::closed_form_log_affinity(Access::model(p), Access::model(q), alpha)
        .value_or(not_a_number);
  }
  [[nodiscard]] TwoMembers swapped() const { return {q.spec(), p.spec()}; }
  [[nodiscard]] std::string describe() const { return p.spec() + " against " + q.spec(); }

  AnyDistribution p;
  AnyDistribution q;
};

/// Each has an affinity that is finite up to an alpha of 5, so that draws can check it.
std::vector<TwoMembers> ordinary_pairs() {
  return {
      {"normal(0, 1)", "normal(1, 2)"},           {"uniform(1, 1)", "uniform(0, 3)"},
      {"exponential(1, 2)", "exponential(0, 3)"}, {"exponential(1, 2)", "gamma(1.2, 1, 3)"},
      {"gamma(3, 2, 0.5)", "exponential(1, 2)"},  {"laplace(0, 1)", "laplace(1.5, 2)"},
      {"logistic(0, 2)", "logistic(1, 2)"},       {"logistic(0, 2)", "logistic(-5, 2)"},
      {"cauchy(0, 1)", "cauchy(1, 2)"},           {"gamma(0.5, -1, 2)", "gamma(0.6, -1, 3)"},
      {"beta(2, 5, 1, 3)", "beta(0.7, 3, 1, 3)"}, {"lognormal(0.5, 2, 1)", "lognormal(0.8, 2, 2)"}};
}

/// Checks a closed form against the mean of (q / p)^(1 - alpha) over draws from p.
void check_affinity_by_draws(const TwoMembers& pair, double alpha) {
  INFO(pair.describe(), " at ", alpha);
  constexpr Index batches = 1000;
  constexpr Index size = 128;
  RandomStream stream(1);
  PointBuffer buffer(1, size);
  std::vector<double> log_p(size);
  std::vector<double> log_q(size);
  const double affinity = std::exp(pair.log_affinity(alpha));
  double sum = 0;
  double squares = 0;
  for (Index batch = 0; batch < batches; ++batch) {
    Points points = buffer.first(size);
    Access::model(pair.p).draw(stream, points);
    Access::model(pair.p).log_density(points, log_p);
    Access::model(pair.q).log_density(points, log_q);
    for (Index i = 0; i < size; ++i) {
      const double error = std::exp((1 - alpha) * (log_q[i] - log_p[i])) / affinity - 1;
      sum += error;
      squares += square(error);
    }
  }
  CHECK(std::abs(sum) <= 6 * std::sqrt(squares) + 1e-14 * batches * size);
}

TEST_CASE("closed forms keep their digits for nearly equal and for extreme parameters") {
  struct Row {
    std::string p;
    std::string q;
    double kl;
    double alpha;
    double log_affinity;
  };
  // From the textbook formulas, by mpmath with 800 digits.
  const std::vector<Row> rows{
      {"normal(0, 1)", "normal(1e-9, 1.000000001)", 1.5000001628140818e-18, 0.3,
       -3.150000345339572e-19},
      {"uniform(0, 1)", "uniform(0, 1.000000001)", 1.000000082240371e-09, 3, 2.000000164480742e-09},
      {"uniform(1e-19, 1)", "uniform(0, 2)", 0.6931471805599453, 0.3, -0.4852030263919617},
      {"uniform(0, 1)", "uniform(1e-12, 1)", infinity, 0.3, -1.0000000000005e-12},
      {"uniform(0, 3)", "uniform(1, 1)", infinity, 0.3, -0.3295836866004329},
      {"uniform(2, 3)", "uniform(0, 2.5)", infinity, 0.7, -1.7370630021898685},
      {"exponential(0, 1)", "exponential(0, 1.000000001)", 5.000000820737076e-19, 2,
       1.0000001634807484e-18},
      {"exponential(1e-19, 1)", "exponential(0, 1.000000001)", 6.000000819737076e-19, 0.3,
       -1.750000172144786e-19},
      {"exponential(0, 2)", "exponential(1, 3)", infinity, 0.3, -0.16812240994270938},
      {"exponential(0, 1e-300)", "exponential(0, 1e300)", 1380.5510557964274, 0.5,
       -690.0823807176538},
      {"exponential(0, 1)", "exponential(0, 0.5000000001)", 0.3068528192400547, 2,
       20.946409305920252},
      {"laplace(0, 1)", "laplace(1e-9, 1)", 4.999999998333334e-19, 0.5, -1.2499999995833336e-19},
      {"laplace(0, 1)", "laplace(1e-9, 1.000000001)", 1.000000081407041e-18, 3,
       6.000000484442245e-18},
      {"laplace(1, 2)", "laplace(-40, 3)", 13.072131775608266, 4, 41.11778303565638},
      {"laplace(0, 1)", "laplace(1e06, 2)", 499999.69314718054, 1e-09, -0.000999998306852815},
      {"laplace(-1e308, 1e300)", "laplace(1e308, 1e301)", 20000001.30258509, 0.3,
       -14000000.351854125},
      {"logistic(0, 1)", "logistic(1e-9, 1)", 1.666666666666667e-19, 0.3, -3.5000000000000006e-20},
      {"logistic(0, 1)", "logistic(1.9, 1)", 0.5683205322532715, 1.25, 0.17196168973436685},
      {"logistic(0, 2)", "logistic(7, 2)", 1.7179636148045985, 0.5, -0.46657431524917237},
      {"logistic(0, 1)", "logistic(5000, 1)", 4998.0, 0.999999, -0.004997999998143718},
      {"logistic(0, 1)", "logistic(0.1, 1)", 0.001666388955009925, 40, 1.882349796294233},
      {"cauchy(0, 1)", "cauchy(1e-9, 1.000000001)", 5.000000408701871e-19, 0.5,
       -1.2500001021754678e-19},
      {"cauchy(0, 1)", "cauchy(1e-9, 1.000000001)", 5.000000408701871e-19, 2,
       1.0000000817403742e-18},
      {"cauchy(1, 2)", "cauchy(-3, 0.1)", 3.2391685281359632, 7, 26.14442128570412},
      {"cauchy(0, 1e-300)", "cauchy(1e300, 1e-300)", 2761.715817231735, 0.5, -1374.078027629851},
      {"gamma(2, 0, 1)", "gamma(2.000000002, 0, 1)", 1.289868346605979e-18, 0.3,
       -2.7087235270804926e-19},
      {"gamma(0.002, 0, 1)", "gamma(0.002000000001, 0, 1.000000001)", 1.2700081927116506e-19, 2,
       2.540016386233301e-19},
      {"gamma(1e14, 0, 1)", "gamma(100000000000001, 0, 1)", 5.000000000000009e-15, 0.5, -1.25e-15},
      {"gamma(1e14, 0, 3)", "gamma(3e14, 0, 1.0000001)", 1.95069365741757, 0.3,
       -0.18447005795262753},
      {"gamma(100000000000001, 0, 0.99999999999999)", "gamma(1e14, 0, 1)", 3.1942253313874444e-21,
       3, 1.9165351988324284e-20},
      {"gamma(0.002, 0, 1)", "gamma(1e14, 0, 1e-9)", 5.1108685608132344e+16, 0.999999,
       -99964.415221805},
      {"gamma(1e14, 0, 1)", "gamma(0.002, 0, 5)", 20000000000020.85, 1e-09, -1911393.8208056886},
      {"gamma(1, 0, 1)", "gamma(1.999999999999, 0, 1)", 0.5772156649005328, 2, 27.63093221929663},
      {"gamma(15.5, 0, 1)", "gamma(17, 0, 0.9)", 0.003686207118686127, 1.000000001,
       3.686207427668883e-12},
      {"gamma(1e-300, 0, 1)", "gamma(1e300, 0, 1e-300)", infinity, 0.5, -517.775603066778},
      {"beta(2, 5)", "beta(2.000000002, 5)", 9.827779399011358e-19, 0.3, -2.0638336730464417e-19},
      {"beta(0.002, 0.002)", "beta(0.002000000001, 0.002)", 9.375000159907614e-20, 2,
       1.8750000327106893e-19},
      {"beta(1e14, 3e14)", "beta(100000000000001, 300000000000003)", 2.4999999999999924e-29, 0.5,
       -6.24999999999996e-30},
      {"beta(1e14, 3e14)", "beta(2e14, 600000010000000)", 0.1742597449341482, 0.3,
       -0.02528614195859656},
      {"beta(1e14, 0.002)", "beta(100000100000000.0, 0.002)", 9.999993333338433e-16, 3,
       6.00000400000906e-15},
      {"beta(0.002, 1e14)", "beta(1e14, 0.002)", 5.3281012189827e+16, 0.7, -61086430205509.92},
      {"beta(1, 3)", "beta(1.999999999999, 2)", 0.8068528194390546, 2, 28.036397327404796},
      {"lognormal(1, 0, 1e200)", "lognormal(1.000000001, 0, 1.000000001e200)",
       1.500000260780894e-18, 0.3, -3.150000551069878e-19},
      {"lognormal(30, 0, 1e-300)", "lognormal(40, 0, 1e300)", 596.5324695012715, 2,
       829.968542270052},
  };
  for (const Row& row : rows) {
    const TwoMembers pair(row.p, row.q);
    INFO(pair.describe());
    if (std::isinf(row.kl)) {
      CHECK(pair.kl() == row.kl);
    } else {
      CHECK(pair.kl() == near(row.kl, 1e-14));
    }
    CHECK(pair.log_affinity(row.alpha) == near(row.log_affinity, 1e-14));
  }
}

TEST_CASE("closed forms agree with Monte Carlo") {
  for (const TwoMembers& pair : ordinary_pairs()) {
    INFO(pair.describe());
    const Estimate got =
        estimate(Divergence::kl(), pair.p, pair.q, {.method = Method::mc, .seed = 1});
    CHECK(std::abs(got.value() - pair.kl()) <= 6 * got.std_error() + 1e-14);
    check_affinity_by_draws(pair, 0.5);
    check_affinity_by_draws(pair, 2);
  }
  check_affinity_by_draws({"cauchy(0, 1)", "cauchy(1, 2)"}, 4);
  check_affinity_by_draws({"uniform(0, 2)", "uniform(1, 5)"}, 0.7);
  check_affinity_by_draws({"exponential(0, 2)", "gamma(2, 1, 1)"}, 0.7);
}

TEST_CASE("the log affinity tends to kl, is symmetric, and is 0 between equals") {
  for (const TwoMembers& pair : ordinary_pairs()) {
    INFO(pair.describe());
    const TwoMembers same(pair.p.spec(), pair.p.spec());
    CHECK(same.kl() == 0);
    CHECK(same.log_affinity(0.5) == 0);
    CHECK(same.log_affinity(3) == 0);
    if (pair.p.spec().starts_with("cauchy")) {
      continue;
    }
    for (const double step : {-0x1p-45, 0x1p-45}) {
      CHECK(pair.log_affinity(1 + step) / step == near(pair.kl(), 1e-12));
    }
    CHECK(pair.log_affinity(0.25) == near(pair.swapped().log_affinity(0.75), 1e-14));
  }
}

TEST_CASE("an integral that diverges gives inf, from the very alpha where it starts to") {
  for (const TwoMembers& pair : std::vector<TwoMembers>{{"exponential(0, 6)", "exponential(0, 4)"},
                                                        {"laplace(0, 6)", "laplace(1, 4)"},
                                                        {"gamma(2, 0, 6)", "gamma(2, 0, 4)"},
                                                        {"gamma(2)", "gamma(3)"},
                                                        {"beta(2, 1)", "beta(3, 1)"},
                                                        {"beta(1, 2)", "beta(1, 3)"}}) {
    INFO(pair.describe());
    CHECK(std::isfinite(pair.log_affinity(std::nextafter(3, 0))));
    CHECK(pair.log_affinity(3) == infinity);
    CHECK(pair.log_affinity(1e300) == infinity);
  }
  CHECK(TwoMembers("lognormal(2)", "lognormal(1)").log_affinity(2) == infinity);
}

TEST_CASE("mass outside the other's support gives inf, and no overlap an affinity of 0") {
  const TwoMembers touching("uniform(0, 1)", "uniform(1, 1)");
  for (const TwoMembers& pair :
       {touching, {"uniform(0, 2)", "uniform(0, 1)"}, {"exponential(0)", "exponential(1e-300)"}}) {
    CHECK(pair.kl() == infinity);
    CHECK(pair.log_affinity(1.5) == infinity);
  }
  CHECK(touching.log_affinity(0.5) == -infinity);
  // The sum of the two doubles is just over 1, but the support is reported to end at 1.
  CHECK(TwoMembers("uniform(0.1, 0.9)", "uniform(0, 1)").kl() == near(-std::log(0.9), 1e-15));
}

TEST_CASE("a pair with no closed form is given none") {
  for (const auto& [p, q] :
       std::vector<std::pair<std::string, std::string>>{{"normal(0, 1)", "laplace(0, 1)"},
                                                        {"logistic(0, 1)", "logistic(0, 2)"},
                                                        {"gamma(2, 1)", "gamma(2, 0)"},
                                                        {"exponential(1)", "gamma(2, 0)"},
                                                        {"beta(2, 3, 0, 1)", "beta(2, 3, 0, 2)"},
                                                        {"beta(2, 3, 0, 1)", "beta(2, 3, 0.5, 1)"},
                                                        {"lognormal(1, 1)", "lognormal(1, 0)"}}) {
    const AnyDistribution first = parse_distribution(p);
    const AnyDistribution second = parse_distribution(q);
    CHECK_FALSE(detail::closed_form_kl(Access::model(first), Access::model(second)).has_value());
    CHECK_FALSE(detail::closed_form_log_affinity(Access::model(first), Access::model(second), 0.5)
                    .has_value());
  }
}

TEST_CASE("any two gammas or betas give numbers of the right sign") {
  RandomStream stream(1);
  const auto any_change = [&] {
    return Change{square(log_uniform(1e-150, 1e150, stream)),
                  square(log_uniform(1e-150, 1e150, stream))};
  };
  for (int trial = 0; trial < 300; ++trial) {
    const std::vector<Change> two{any_change(), any_change()};
    CHECK(gamma_kl(two[0], two[1]) >= 0);
    CHECK(gamma_log_affinity(two[0], two[1], 0.3) <= 0);
    CHECK(gamma_log_affinity(two[0], two[1], 3) >= 0);
    CHECK(dirichlet_kl(two) >= 0);
    CHECK(dirichlet_log_affinity(two, 0.3) <= 0);
    CHECK(dirichlet_log_affinity(two, 3) >= 0);
  }
}

TEST_CASE("a scale raised to a power keeps the digits of its change") {
  // Between Rayleighs, kl is r^2 - 1 - 2 log r for the ratio r = 1 + d of their scales.
  const double d = 0x1p-40;
  const double scale = 1001;
  CHECK(gamma_kl({1, 1}, Change{scale * (1 + d), scale}.raised_to(2)) ==
        near(2 * d * d * (1 - d / 3), 1e-15));
}

TEST_CASE("a Dirichlet is a beta, and an independent Dirichlet within the rest") {
  const std::vector<Change> three{{2, 3}, {0.5, 1.5}, {7, 6}};
  const std::vector<Change> outer{{2, 3}, {7.5, 7.5}};
  const std::vector<Change> inner{{0.5, 1.5}, {7, 6}};
  CHECK(dirichlet_kl(three) == near(dirichlet_kl(outer) + dirichlet_kl(inner), 1e-15));
  CHECK(dirichlet_log_affinity(three, 0.3) ==
        near(dirichlet_log_affinity(outer, 0.3) + dirichlet_log_affinity(inner, 0.3), 1e-15));
}

}  // namespace
}  // namespace relent::test
