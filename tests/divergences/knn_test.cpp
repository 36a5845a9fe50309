#include <algorithm>
#include <cmath>
#include <numbers>
#include <relent/relent.hpp>
#include <sstream>

#include "estimators/samples/ball_mass.hpp"
#include "estimators/samples/spline.hpp"
#include "support/checks.hpp"
#include "support/samples.hpp"

namespace relent::test {
namespace {

const EstimateOptions knn{.method = Method::knn, .seed = 1};
const EstimateOptions textbook{.method = Method::knn_textbook};
const char* const tilted = "multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]])";
const char* const level = "multivariate_normal([0.5, 0], 1.5)";

TEST_CASE("a sample holds whole rows of finite values") {
  CHECK(Sample({1, 2, 3, 4, 5, 6}, 2).size() == 3);
  CHECK_REFUSES(Sample({1, 2, 3}, 2), "3 values do not make whole rows of 2");
  CHECK_REFUSES(Sample({1, 2, 3, HUGE_VAL}, 2), "coordinate 1 of row 1");
  CHECK_REFUSES(Sample(std::vector<double>{}), "the number of values");
  CHECK_REFUSES(Sample({1, 2}, 0), "dimension");
}

TEST_CASE("the textbook estimators are the published formulas") {
  const Sample p({0, 1, 3, 7});
  const Sample q({0.5, 2.5, 4.5});
  const EstimateOptions nearest{.method = Method::knn_textbook, .neighbors = 1};
  const double own = std::log(1 * 1 * 2 * 4) / 4;
  const double other = std::log(0.5 * 0.5 * 0.5 * 2.5) / 4;
  CHECK(kl_divergence(p, q, nearest).value() == near(other - own + std::log(3.0 / 3), 1e-13));
  CHECK(entropy(p, nearest).value() == near(own + std::log(2 * 3) + std::numbers::egamma, 1e-13));
}

TEST_CASE("the mean of a normal over a ball agrees with its distribution function") {
  const Normal normal(0, 2);
  const detail::NormalMixture pilot{
      {.log_peak = normal.log_pdf(0),
       .mean = {0},
       .axes = {{4}, detail::SquareMatrix::of(1, [](Index, Index) { return 1; })}}};
  detail::BallMass ball(1);
  for (const double x : {0.0, -1.0, -5.0, -20.0}) {
    for (const double radius : {1e-3, 0.1, 0.5, 1.0}) {
      const double mean = (normal.cdf(x + radius) - normal.cdf(x - radius)) / (2 * radius);
      CHECK(std::abs(ball.log_centre_over_mean(pilot, &x, radius * radius) -
                     std::log(normal.pdf(x) / mean)) < 0.01);
    }
  }
}

TEST_CASE("knn finds each divergence that it offers, with a sample on either side or both") {
  const AnyDistribution p = parse_distribution(tilted);
  const AnyDistribution q = parse_distribution(level);
  const Sample of_p = drawn(tilted, 2000, 1);
  const Sample of_q = drawn(level, 3000, 2);
  for (const Divergence& divergence :
       {Divergence::kl(), Divergence::js(0.3), Divergence::hellinger2(), Divergence::renyi(0.7)}) {
    CAPTURE(divergence.name());
    const double truth = estimate(divergence, p, q, {.seed = 1}).value();
    check_finds(estimate(divergence, of_p, of_q, knn), truth, 0.2 * truth);
    check_finds(estimate(divergence, of_p, q, knn), truth, 0.2 * truth);
    check_finds(estimate(divergence, p, of_q, knn), truth, 0.2 * truth);
  }
  check_finds(estimate(Divergence::geometric_js(), drawn("normal", 3000, 1),
                       drawn("normal(0.7)", 3000, 2), knn),
              0.49 / 8, 0.02);
}

TEST_CASE("knn removes the textbook's bias in eight dimensions") {
  const Sample p = drawn("multivariate_normal([0, 0, 0, 0, 0, 0, 0, 0])", 1500, 1);
  const Sample q = drawn("multivariate_normal([0, 0, 0, 0, 0, 0, 0, 0], 2)", 1500, 2);
  const double truth = 4 * (std::log(2) - 0.5);
  const Estimate result = kl_divergence(p, q, knn);
  // Over 60 seeds the error ranged from 0.048 to 0.070.
  check_finds(result, truth, 0.08);
  CHECK(warns(result, "high_dimension"));
  CHECK(kl_divergence(p, q, textbook).value() > truth + 0.3);
}

TEST_CASE("knn learns the shape of each column, where the balls are too wide to see it") {
  const auto eightfold = [](const char* spec) {
    return JointIndependent(std::vector(8, parse_distribution(spec)));
  };
  for (const auto& [first, second] : {std::pair("weibull(2)", "gamma(2.5, scale=0.4)"),
                                      std::pair("laplace", "logistic(0.3, 0.8)")}) {
    const std::string name = first;
    CAPTURE(name);
    const AnyDistribution p = eightfold(first);
    const AnyDistribution q = eightfold(second);
    const Sample of_p(p.rvs(4000, 1), 8);
    const double truth = kl_divergence(p, q).value();
    check_finds(kl_divergence(of_p, Sample(q.rvs(4000, 2), 8), knn), truth, 0.04);
    check_finds(kl_divergence(of_p, q, knn), truth, 0.04);
  }
}

TEST_CASE("a spline's slope is its derivative, and its likelihood nears the entropy") {
  const detail::QuantileSketch outline = detail::outline_of(Laplace().rvs(20'000, 1));
  const detail::SplineFit fit =
      detail::normalising_spline(outline, 13).value_or(detail::SplineFit());
  // The best normal falls short by 0.07.
  CHECK(std::abs(fit.log_likelihood - std::log(2 * std::numbers::pi) / 2 + Laplace().entropy()) <
        0.03);
  for (const double x : {-30.0, -1.0, 0.1, 2.0, 30.0}) {
    double here = x;
    double beside = x + 1e-6;
    const double slope = std::exp(fit.spline.apply(here));
    fit.spline.apply(beside);
    CHECK((beside - here) / 1e-6 == near(slope, 1e-4));
  }
}

TEST_CASE("the entropy of a sample allows for edges, heavy tails and thin ridges") {
  for (const char* spec : {"uniform(3, 5)", "cauchy", "gamma(0.3)",
                           "joint_independent([uniform, exponential, uniform])",
                           "multivariate_normal([0, 0], [[1, 0.999999], [0.999999, 1]])"}) {
    CAPTURE(spec);
    check_finds(entropy(drawn(spec, 3000, 3)), parse_distribution(spec).entropy(), 0.08);
  }
  const Dirichlet simplex({2, 3, 4});
  check_finds(kl_divergence(drawn("dirichlet([2, 3, 4])", 2000, 1), simplex, knn), 0, 0.03);
}

TEST_CASE("a few absurd values do not spoil the fit to the rest") {
  std::vector<double> values = parse_distribution(tilted).rvs(1500, 1);
  values[0] = 1e300;
  values[2] = -1e300;
  const Sample plain = drawn(tilted, 1500, 2);
  check_finds(kl_divergence(plain, Sample(values, 2), knn), 0, 0.025);
  check_finds(estimate(Divergence::js(), plain, Sample(values, 2), knn), 0, 0.007);
  const Sample vast = changed(plain, [](double x, Index) { return 1e300 * x; });
  CHECK(estimate(Divergence::js(), vast, plain, knn).value() == near(std::log(2), 1e-3));
}

TEST_CASE("the standard error is of the size of the scatter") {
  for (const Method method : {Method::knn, Method::knn_textbook}) {
    const Study result = study(Divergence::kl(), Normal(), Normal(0.5, 1.3),
                               {.methods = {method}, .repeats = 60, .n_samples = 400, .seed = 1});
    CHECK(result.rows.back().coverage.value_or(0) > 0.8);
    const double error = kl_divergence(drawn("normal", 400, 1), drawn("normal(0.5, 1.3)", 400, 2),
                                       {.method = method})
                             .std_error();
    CHECK(error < 2.5 * result.rows.back().rmse);
  }
}

TEST_CASE("units, threads, the seed and the order of the rows change nothing") {
  const Sample p = drawn(tilted, 1500, 1);
  const Sample q = drawn(level, 1500, 2);
  for (const Method method : {Method::knn, Method::knn_textbook}) {
    const Estimate result = kl_divergence(p, q, {.method = method, .threads = 1});
    const Estimate threaded = kl_divergence(p, q, {.method = method, .threads = 3});
    CHECK(threaded.value() == result.value());
    CHECK(threaded.std_error() == result.std_error());
    const auto rescale = [](double x, Index column) {
      return column == 0 ? 1e300 * (x + 9) : 1e-300 * x;
    };
    CHECK(kl_divergence(changed(p, rescale), changed(q, rescale), {.method = method}).value() ==
          near(result.value(), 1e-6));
  }
  std::vector<double> values = Gamma(2).rvs(500, 1);
  const double unsorted = entropy(Sample(values)).value();
  std::sort(values.begin(), values.end());
  CHECK(entropy(Sample(values)).value() == unsorted);
}

TEST_CASE("rounded values are spread over their step") {
  const auto to_tenths = [](double x, Index) { return std::round(10 * x) / 10; };
  const Sample p = changed(drawn("normal", 4000, 1), to_tenths);
  for (const Method method : {Method::knn, Method::knn_textbook}) {
    const Estimate result = kl_divergence(p, drawn("normal(0.5)", 4000, 2), {.method = method});
    check_finds(result, 0.125, 0.03);
    CHECK(warns(result, "ties"));
  }
  check_finds(entropy(p), Normal().entropy(), 0.03);
  // Some of these round to 0, where the density is 0.
  check_finds(kl_divergence(changed(drawn("gamma(1.5)", 4000, 3), to_tenths), Gamma(1.5), knn), 0,
              0.03);
  const Sample at_edge = changed(drawn("exponential", 4000, 4), to_tenths);
  check_finds(kl_divergence(at_edge, Exponential(), knn), 0, 0.01);
  check_finds(kl_divergence(at_edge, drawn("exponential", 4000, 5), knn), 0, 0.01);
  CHECK(!warns(entropy(drawn("normal", 500, 1)), "ties"));
}

TEST_CASE("the repeated rows of a Markov chain count as weights") {
  for (const char* spec : {"normal", tilted}) {
    const AnyDistribution target = parse_distribution(spec);
    const Sample states = drawn(spec, 3000, 1);
    RandomStream stream(2);
    std::vector<double> chain;
    for (Index i = 0; i < states.size(); i += stream.uniform() < 0.25 ? 1 : 0) {
      const auto row = states.values().subspan(i * states.dimension(), states.dimension());
      chain.insert(chain.end(), row.begin(), row.end());
    }
    const Estimate result = entropy(Sample(chain, states.dimension()));
    check_finds(result, target.entropy(), 0.04);
    CHECK(warns(result, "ties"));
  }
}

TEST_CASE("a value on which both samples pile up is an atom") {
  const auto clip = [](double x, Index) { return std::max(x, 0.0); };
  const Sample p = changed(drawn("uniform(-1, 2)", 4000, 1), clip);
  const Sample q = changed(drawn("uniform(-0.25, 1.25)", 4000, 2), clip);
  check_finds(kl_divergence(p, q, knn), (std::log(0.5 / 0.2) + std::log(0.5 / 0.8)) / 2, 0.04);
}

TEST_CASE("a sample against itself gives 0, and shared rows are noticed") {
  const Sample p = drawn(tilted, 1000, 1);
  CHECK(kl_divergence(p, p, knn).value() == 0);
  CHECK(warns(kl_divergence(p, p, knn), "ties"));
  const Estimate part =
      kl_divergence(Sample({p.values().begin(), p.values().begin() + 1000}, 2), p, knn);
  check_finds(part, 0, 0.05);
  CHECK(warns(part, "ties"));
}

TEST_CASE("a column that says nothing is left out, unless the sides differ in it") {
  const Sample p = drawn(tilted, 300, 1);
  const Sample q = drawn(level, 300, 2);
  const auto constant = [](Values) { return 7; };
  const auto linear = [](Values row) { return 3 * row[0] - row[1] + 1; };
  const auto curved = [](Values row) { return row[0] * row[1]; };
  const double plain = kl_divergence(p, q, knn).value();
  CHECK(kl_divergence(extended(p, constant), extended(q, constant), knn).value() == plain);
  CHECK(kl_divergence(extended(p, linear), extended(q, linear), knn).value() == plain);
  CHECK(warns(kl_divergence(extended(p, curved), extended(q, constant), knn), "lower_bound"));
  CHECK(entropy(extended(p, linear)).value() == -HUGE_VAL);
}

TEST_CASE("mass where the other side has none is inf if that is known, and else a warning") {
  const Estimate outside = kl_divergence(drawn("normal", 200, 1), Exponential(), knn);
  CHECK(outside.value() == HUGE_VAL);
  CHECK(warns(outside, "support_mismatch"));
  for (const Method method : {Method::knn, Method::knn_textbook}) {
    const EstimateOptions options{.method = method, .seed = 1};
    CHECK(
        warns(kl_divergence(Normal(), drawn("uniform(-1, 2)", 2000, 1), options), "poor_overlap"));
    CHECK(!warns(kl_divergence(Normal(), drawn("normal", 2000, 1), options), "poor_overlap"));
    const Sample far = drawn("normal(1e9)", 500, 2);
    CHECK(warns(kl_divergence(drawn("normal", 500, 1), far, options), "poor_overlap"));
    CHECK(estimate(Divergence::js(), drawn("normal", 500, 1), far, options).value() ==
          near(std::log(2), 1e-3));
  }
}

TEST_CASE("a sample pairs with every item of a list") {
  const Sample p = drawn("normal", 500, 1);
  const Estimate each = kl_divergence(p, {Normal(), Normal(1)},
                                      {.method = Method::knn, .reduction = Reduction::none});
  CHECK(each.values()[1] == kl_divergence(p, Normal(1), knn).value());
  CHECK(kl_divergence(p, {Normal(), Normal(1)}, knn).std_error() ==
        near(each.std_errors()[0] + each.std_errors()[1], 1e-14));
  std::ostringstream text;
  text << each;
  CHECK(text.str().c_str() == doctest::Contains("leaves out bias"));
}

TEST_CASE("a stop gives a rough estimate") {
  const auto stop = [](const Progress&) { return false; };
  const Estimate result = kl_divergence(drawn(tilted, 150'000, 1), drawn(level, 150'000, 2),
                                        {.method = Method::knn, .progress = stop});
  CHECK(warns(result, "interrupted"));
  check_finds(result, kl_divergence(parse_distribution(tilted), parse_distribution(level)).value(),
              0.1);
}

TEST_CASE("what makes no sense for samples is refused by name") {
  const Sample p = drawn("normal", 100, 1);
  CHECK_REFUSES(kl_divergence(p, drawn(level, 100, 1)), "p has 1 and q has 2");
  CHECK_REFUSES(kl_divergence(p, Sample({0.1, 0.2, 0.4})), "at least 8 rows, but q has 3");
  CHECK_REFUSES(kl_divergence(p, Normal(), {.neighbors = 100}), "at least 101 rows");
  CHECK_REFUSES(kl_divergence(p, Normal(), {.neighbors = 0}), "neighbors");
  CHECK_REFUSES(kl_divergence(p, Normal(), {.n_samples = 10}), "n_samples");
  CHECK_REFUSES(kl_divergence(p, Normal(), {.rtol = 0.1}), "rtol");
  CHECK_REFUSES(kl_divergence(p, Normal(), {.method = Method::mc}), "mc needs two distributions");
  CHECK_REFUSES(kl_divergence(p, Normal(), {.method = Method::counts}), "continuous; use knn");
  CHECK_REFUSES(kl_divergence(Normal(), Normal(), textbook), "needs a sample");
  CHECK_REFUSES(kl_divergence(Normal(), Normal(), {.neighbors = 3}), "neighbors");
  CHECK_REFUSES(estimate(Divergence::chi2(), p, Normal(), knn), "cannot estimate chi2");
  CHECK_REFUSES(estimate(Divergence::tv(), p, Normal(), knn), "cannot estimate tv");
}

}  // namespace
}  // namespace relent::test
