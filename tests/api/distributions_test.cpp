#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <relent/relent.hpp>
#include <sstream>

namespace {

using namespace relent;
using doctest::Approx;
using Numbers = std::vector<double>;

/// Uniform on [0, 2], with every hook.
class Flat : public DistributionContinuous1D {
 public:
  void draw(RandomStream& stream, Points& out) const override {
    for (double& x : out.values()) {
      x = 2 * stream.uniform();
    }
  }
  void log_density(const Points& points, std::span<double> out) const override {
    std::ranges::transform(points.values(), out.begin(),
                           [](double x) { return std::log(x >= 0 && x <= 2 ? 0.5 : 0.0); });
  }
  bool cumulative(const Points& points, std::span<double> out) const override {
    std::ranges::transform(points.values(), out.begin(),
                           [](double x) { return std::clamp(x / 2, 0.0, 1.0); });
    return true;
  }
  bool quantile(std::span<const double> probabilities, Points& out) const override {
    std::ranges::transform(probabilities, out.values().begin(), [](double p) { return 2 * p; });
    return true;
  }
  bool log_density_slope(const Points& /*points*/, std::span<double> out) const override {
    std::ranges::fill(out, 0);
    return true;
  }
  std::optional<Interval> support_of(Index /*coordinate*/) const override {
    return Interval{.lower = 0, .upper = 2};
  }
  std::optional<Moments> moments_of(Index /*coordinate*/) const override {
    return Moments{.mean = 1, .variance = 1.0 / 3, .skewness = 0, .excess_kurtosis = -1.2};
  }
  std::optional<double> known_entropy() const override { return std::numbers::ln2; }
  std::optional<double> closed_form(const Divergence& /*divergence*/, const Distribution& p,
                                    const Distribution& q) const override {
    return p.spec() == q.spec() ? std::optional(0.0) : std::nullopt;
  }
  std::string spec() const override { return "flat"; }
};

class Coin : public DistributionDiscrete1D {
 public:
  void draw(RandomStream& stream, Points& out) const override {
    for (double& x : out.values()) {
      x = std::uniform_int_distribution(0, 1)(stream);
    }
  }
  void log_density(const Points& points, std::span<double> out) const override {
    std::ranges::transform(points.values(), out.begin(),
                           [](double x) { return std::log(x == 0 || x == 1 ? 0.5 : 0.0); });
  }
};

class FlatAndCoin : public DistributionND {
 public:
  Index dimension() const override { return 2; }
  Space space_of(Index coordinate) const override {
    return coordinate == 0 ? Space::continuous : Space::discrete;
  }
  void draw(RandomStream& stream, Points& out) const override {
    for (Index i = 0; i < out.size(); ++i) {
      out.values(0)[i] = Flat().rvs(1, stream)[0];
      out.values(out.dimension() - 1)[i] = Coin().rvs(1, stream)[0];
    }
  }
  void log_density(const Points& points, std::span<double> out) const override {
    for (Index i = 0; i < points.size(); ++i) {
      out[i] = Flat().log_pdf(points.values(0)[i]) + Coin().log_pmf(points.values(1)[i]);
    }
  }
};

TEST_CASE("each family's parameters, in order, and their defaults") {
  const std::vector<std::pair<AnyDistribution, std::string>> cases{
      {Beta(2, 3), "beta(a=2, b=3, loc=0, scale=1)"},
      {Beta(2, 3, 4, 5), "beta(a=2, b=3, loc=4, scale=5)"},
      {TruncatedNormal(2, 3), "truncated_normal(a=2, b=3, loc=0, scale=1)"},
      {TruncatedNormal(2, 3, 4, 5), "truncated_normal(a=2, b=3, loc=4, scale=5)"},
      {Binomial(4, 0.5), "binomial(n=4, p=0.5, loc=0)"},
      {Binomial(4, 0.5, 1), "binomial(n=4, p=0.5, loc=1)"},
      {Poisson(2), "poisson(mu=2, loc=0)"},
      {Poisson(2, 1), "poisson(mu=2, loc=1)"},
      {Categorical({0.25, 0.75}), "categorical(p=[0.25, 0.75])"},
      {Dirichlet({2, 3}), "dirichlet(alpha=[2, 3])"},
      {Multinomial(3, {0.25, 0.75}), "multinomial(n=3, p=[0.25, 0.75])"},
      {MultivariateNormal({1, 2}), "multivariate_normal(mean=[1, 2], cov=1)"},
      {MultivariateNormal({1, 2}, {3, 4}), "multivariate_normal(mean=[1, 2], cov=[3, 4])"},
      {MultivariateNormal({1, 2}, {{3, 1}, {1, 4}}),
       "multivariate_normal([1, 2], [[3, 1], [1, 4]])"},
      {Mixture({0.25, 0.75}, {Normal(), Levy()}),
       "mixture(weights=[0.25, 0.75], components=[normal, levy])"},
      {JointIndependent({Normal(), Levy()}), "joint_independent(marginals=[normal, levy])"},
      {JointCopula({Normal(), Levy()}, Frank(2)),
       "joint_copula(marginals=[normal, levy], copula=frank(theta=2))"}};
  for (const auto& each : cases) {
    CHECK(each.first.spec() == parse_distribution(each.second).spec());
  }

  const auto check = []<class Family>(const Family& standard, const std::string& start,
                                      auto... shape) {
    CHECK(standard.spec() == start + "loc=0, scale=1)");
    CHECK(Family(shape..., 3, 4).spec() == start + "loc=3, scale=4)");
  };
  check(Cauchy(), "cauchy(");
  check(Exponential(), "exponential(");
  check(Laplace(), "laplace(");
  check(Levy(), "levy(");
  check(Logistic(), "logistic(");
  check(Maxwell(), "maxwell(");
  check(Normal(), "normal(");
  check(Rayleigh(), "rayleigh(");
  check(Uniform(), "uniform(");
  check(ChiSquare(2), "chi_square(df=2, ", 2);
  check(Gamma(2), "gamma(a=2, ", 2);
  check(GeneralizedExtreme(2), "generalized_extreme(c=2, ", 2);
  check(InverseGauss(2), "inverse_gauss(mu=2, ", 2);
  check(Lognormal(2), "lognormal(s=2, ", 2);
  check(Pareto(2), "pareto(b=2, ", 2);
  check(StudentT(2), "student_t(df=2, ", 2);
  check(Weibull(2), "weibull(c=2, ", 2);
}

TEST_CASE("a user's class answers as the built-in one does") {
  const auto check = [](const Distribution1D& flat) {
    CHECK(flat.dimension() == 1);
    CHECK(flat.space() == Space::continuous);
    CHECK(flat.support() == Interval{0, 2});
    CHECK(flat.pdf(1) == Approx(0.5));
    CHECK(flat.pdf({1, 3})[1] == 0);
    CHECK(flat.log_pdf(1) == Approx(-flat.entropy()));
    CHECK(flat.log_pdf(Numbers{1})[0] == Approx(-std::numbers::ln2));
    CHECK(flat.cdf(0.5) == Approx(0.25));
    CHECK(flat.cdf(std::array{0.5, 1.0})[1] == Approx(0.5));
    CHECK(flat.icdf(0.25) == Approx(0.5));
    CHECK(flat.icdf(Values{0.25, 0.5})[1] == Approx(1));
    CHECK(flat.log_pdf_slope(1) == 0);
    CHECK(flat.log_pdf_slope({1, 1.5}) == Numbers{0, 0});
    CHECK(flat.moments().excess_kurtosis == Approx(-1.2));
    CHECK(flat.rvs(3).size() == 3);
    CHECK(flat.rvs(3, 7) == flat.rvs(3, 7));
    CHECK(kl_divergence(flat, flat, {.method = Method::exact}).value() == 0);
  };
  check(Flat());
  check(Uniform(0, 2));
  CHECK(Coin().pmf(1) == Approx(Binomial(1, 0.5).pmf({0, 1})[1]));
  CHECK(Coin().log_pmf({0, 1})[0] == Approx(-std::numbers::ln2));
  CHECK(FlatAndCoin().space(1) == Space::discrete);
  CHECK(FlatAndCoin().pdf(FlatAndCoin().rvs(1))[0] == Approx(0.25));
  CHECK(Dirichlet({1, 3}).space() == Space::simplex);
  CHECK(Dirichlet({1, 3}).moments(1).mean == Approx(0.75));
  CHECK(JointIndependent({Normal(), Flat()}).support(1).upper == 2);
  std::ostringstream text;
  text << AnyDistribution(Flat());
  CHECK(text.str() == "flat");
}

TEST_CASE("parameters") {
  const Parameters changes{{"scale", 3}};
  CHECK(Gamma(2).with_parameters(changes).get_parameters().at("scale").number() == 3);
  using Kind = ParameterValue::Kind;
  CHECK(ParameterValue().kind() == Kind::number);
  CHECK(ParameterValue(0.5).spec() == "0.5");
  const ParameterValue list(Numbers{1, 2});
  CHECK(list.kind() == Kind::vector);
  CHECK(list.vector() == Numbers{1, 2});
  const ParameterValue rows(Matrix{{1, 2}, {3, 4}});
  CHECK(rows.kind() == Kind::matrix);
  CHECK(rows.matrix()[1][0] == 3);
  const ParameterValue parts(std::vector<AnyDistribution>{Flat()});
  CHECK(parts.kind() == Kind::distributions);
  CHECK(parts.distributions()[0].spec() == "flat");
  const ParameterValue link(Gumbel(2));
  CHECK(link.kind() == Kind::copula);
  CHECK(link.copula().spec() == "gumbel(theta=2)");
}

TEST_CASE("copulas") {
  const Copula copula = Clayton(2).with_parameters({{"theta", 1}});
  CHECK(copula.cdf({0.5, 0.5})[0] == Approx(1.0 / 3));
  CHECK(copula.pdf({0.5, 0.5})[0] == Approx(32.0 / 27));
  CHECK(copula.log_pdf({0.5, 0.5})[0] == Approx(std::log(32.0 / 27)));
  CHECK(copula.rvs(3).size() == 6);
  CHECK(std::abs(copula.fit(copula.rvs(4000, 1)).get_parameters().at("theta").number() - 1) < 0.3);
}

TEST_CASE("fits") {
  const Sample data({1, 7});
  CHECK(Normal().fit(data.values()).moments().variance == Approx(9));
  const FitOptions options{.fixed = std::vector<std::string>{"loc"}};
  CHECK(Normal().fit({1, 7}, options).moments().variance == Approx(25));
  const FitPlan plan = parse_fit("normal(0, ?)", data);
  CHECK(plan.start.fit(data.values(), plan.options).moments().variance == Approx(25));
  CHECK(FitPlan{.start = Normal(), .options = options, .n_free = 1}.n_free == plan.n_free);
}

TEST_CASE("the list of families") {
  const FamilyDescription wanted{
      .name = "normal", .signature = "normal(loc=0, scale=1)", .aliases = {"norm"}};
  const std::vector<FamilyDescription> all = families();
  const auto found = std::ranges::find(all, wanted.name, &FamilyDescription::name);
  REQUIRE(found != all.end());
  CHECK(found->signature == wanted.signature);
  CHECK(std::ranges::count(found->aliases, wanted.aliases[0]) == 1);
}

TEST_CASE("random streams") {
  static_assert(std::uniform_random_bit_generator<RandomStream>);
  static_assert(RandomStream::min() == 0 && RandomStream::max() == ~RandomStream::result_type{0});
  CHECK(fresh_seed() < std::uint64_t{1} << 53U);
  RandomStream stream(7);
  Numbers draws(100);
  stream.uniform(draws);
  CHECK(std::ranges::min(draws) > 0);
  stream.normal(draws);
  CHECK(std::ranges::min(draws) < 0);
  CHECK(stream.child(1)() == RandomStream(7).child(1)());
  CHECK(stream.child(1)() != stream.child(2)());
}

TEST_CASE("the version, and limits that may only rise") {
  CHECK(std::ranges::count(version(), '.') == 2);
  static_assert(limits::spec_nesting >= 32 && limits::spec_bytes >= 64 << 20);
  static_assert(limits::dimension >= 10'000 && limits::samples >= 10'000'000'000'000);
  static_assert(limits::threads >= 1024 && limits::repeats >= 1'000'000);
  static_assert(limits::sample_values >= 1 << 28 && limits::tensor_elements >= Index{1} << 34);
  static_assert(limits::checkpoint_header_bytes >= 16 << 20 && limits::checkpoint_axes >= 64);
  CHECK_THROWS_AS(Dirichlet(Numbers(limits::dimension + 1, 1)), std::invalid_argument);
}

}  // namespace
