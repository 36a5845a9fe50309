#include <algorithm>
#include <cmath>
#include <numbers>
#include <relent/relent.hpp>
#include <set>

#include "support/checks.hpp"
#include "support/samples.hpp"

namespace relent::test {
namespace {

const char* const tilted = "multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]])";
const char* const level = "multivariate_normal([0.5, 0], 1.5)";
const Divergence js = Divergence::js();

TEST_CASE("classifier finds each divergence, with a sample on either side or both") {
  const AnyDistribution p = parse_distribution(tilted);
  const AnyDistribution q = parse_distribution(level);
  const Sample of_p = drawn(tilted, 2000, 1);
  const Sample of_q = drawn(level, 3000, 2);
  for (const Divergence& divergence : {Divergence::kl(), Divergence::js(0.3), Divergence::tv(),
                                       Divergence::hellinger2(), Divergence::renyi(0.7)}) {
    CAPTURE(divergence.name());
    const double truth = estimate(divergence, p, q, {.seed = 1}).value();
    const Estimate both = estimate(divergence, of_p, of_q);
    CHECK(both.method() == Method::classifier);
    check_finds(both, truth, 0.2 * truth);
    check_finds(estimate(divergence, of_p, q, {.seed = 1}), truth, 0.2 * truth);
    check_finds(estimate(divergence, p, of_q, {.seed = 1}), truth, 0.2 * truth);
  }
  CHECK(warns(estimate(Divergence::chi2(), of_p, of_q), "lower_bound"));
}

TEST_CASE("its intervals cover, and are of the size of the scatter") {
  const Study result =
      study(js, Normal(), Normal(0.8, 1.3),
            {.methods = {Method::classifier}, .repeats = 60, .n_samples = 400, .seed = 1});
  CHECK(result.rows.back().coverage.value_or(0) > 0.8);
  CHECK(estimate(js, drawn("normal", 400, 1), drawn("normal(0.8, 1.3)", 400, 2)).std_error() <
        2.5 * result.rows.back().rmse);
}

TEST_CASE("two samples of one untidy law are not told apart, by any method") {
  using Change = Sample (*)(const Sample&);
  const std::vector<std::pair<std::string, Change>> kinds{
      {"mostly whole",
       [](const Sample& s) {
         return changed(s, [](double x, Index) {
           return std::fmod(std::abs(x) * 1e4, 1) < 0.8 ? std::round(3 * x) : 3 * x;
         });
       }},
      {"six values",
       [](const Sample& s) {
         return changed(s,
                        [](double x, Index) { return std::clamp(std::round(x), -2.0, 3.0) / 7; });
       }},
      {"derived",
       [](const Sample& s) {
         return extended(s, [](Values row) { return row[0] * row[0] + row[1] * row[1]; });
       }},
      {"constant", [](const Sample& s) { return extended(s, [](Values) { return 7; }); }},
      {"rare flag",
       [](const Sample& s) { return extended(s, [](Values row) { return row[0] > 3 ? 1 : 0; }); }},
      {"zeros", [](const Sample& s) {
         return changed(s, [](double x, Index) { return std::max(x, 0.0); });
       }}};
  for (const auto& kind : kinds) {
    CAPTURE(kind.first);
    for (const Method method : {Method::automatic, Method::knn}) {
      check_finds(estimate(js, kind.second(drawn(tilted, 500, 1)),
                           kind.second(drawn(tilted, 1500, 2)), {.method = method}),
                  0, 0.03);
    }
  }
  check_finds(estimate(js, drawn(tilted, 30, 1), drawn(tilted, 30, 2)), 0, 0.1);
}

TEST_CASE("precision alone is no difference") {
  const auto to_tenths = [](double x, Index) { return std::round(10 * x) / 10; };
  const Sample tenths = changed(drawn(tilted, 1500, 1), to_tenths);
  check_finds(
      kl_divergence(tenths, changed(tenths, [](double x, Index) { return static_cast<float>(x); })),
      0, 0.01);
  const Estimate against_unrounded = kl_divergence(tenths, drawn(tilted, 1500, 2));
  check_finds(against_unrounded, 0, 0.01);
  CHECK(warns(against_unrounded, "ties"));
  check_finds(kl_divergence(tenths, parse_distribution(tilted), {.seed = 1}), 0, 0.01);
}

TEST_CASE("a difference in one column of a hundred is found") {
  std::vector<AnyDistribution> columns(100, Normal());
  const Sample p(JointIndependent(columns).rvs(600, 1), 100);
  columns[37] = Normal(2);
  const Estimate result = estimate(js, p, Sample(JointIndependent(columns).rvs(600, 2), 100));
  check_finds(result, estimate(js, Normal(), Normal(2)).value(), 0.04);
}

TEST_CASE("a tail that outlasts the other side's rows widens the error, or brings a warning") {
  const StudentT heavy(5);
  const double truth = kl_divergence(heavy, Normal()).value();
  int honest = 0;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    const Estimate found =
        kl_divergence(Sample(heavy.rvs(5000, seed)), Sample(Normal().rvs(5000, 100 + seed)),
                      {.method = Method::classifier, .seed = seed});
    honest += static_cast<int>(found.interval().upper > truth || warns(found, "lower_bound"));
  }
  // The chance is about 0.95 for each. With the sampling error alone it is 0.3.
  CHECK(honest >= 10);
}

TEST_CASE("a curved posterior is compared with a normal either way round") {
  // The bend has a Jacobian of 1, and E(y²) = 1 + 2 / 4, E(x² - 1)² = 2.
  std::vector<double> values = Normal().rvs(10'000, 1);
  for (std::size_t i = 0; i < values.size(); i += 2) {
    values[i + 1] += (values[i] * values[i] - 1) / 2;
  }
  const MultivariateNormal normal({0, 0});
  check_finds(kl_divergence(Sample(values, 2), normal, {.seed = 1}), 0.25, 0.04);
  const Estimate reverse = kl_divergence(normal, Sample(values, 2), {.seed = 1});
  CHECK((std::abs(reverse.value() - 0.25) < 4 * reverse.std_error() ||
         warns(reverse, "lower_bound")));
  CHECK(reverse.value() > 0.15);
}

TEST_CASE("what has no density is infinitely far from a density, or says that it may be") {
  const Sample zeros =
      changed(drawn("normal", 1000, 1), [](double x, Index) { return std::max(x, 0.0); });
  const Estimate atom = kl_divergence(zeros, Gamma(2));
  CHECK(atom.value() == HUGE_VAL);
  CHECK(warns(atom, "point_mass"));
  std::vector<double> circle;
  for (const double angle : Uniform(0, 2 * std::numbers::pi).rvs(2000, 1)) {
    circle.insert(circle.end(), {std::cos(angle), std::sin(angle)});
  }
  CHECK(warns(kl_divergence(Sample(circle, 2), MultivariateNormal({0, 0}), {.seed = 1}),
              "lower_bound"));
  CHECK(warns(kl_divergence(drawn("normal", 500, 1), drawn("normal(50)", 500, 2)), "lower_bound"));
}

Sample chain(double mean, double correlation, std::uint64_t seed) {
  std::vector<double> values = Normal().rvs(10'000, seed);
  for (std::size_t i = 1; i < values.size(); ++i) {
    values[i] = correlation * values[i - 1] + std::sqrt(1 - correlation * correlation) * values[i];
  }
  return changed(Sample(values), [&](double x, Index) { return x + mean; });
}

TEST_CASE("the error bar of a Markov chain is that of the independent rows that it is worth") {
  for (const Method method : {Method::automatic, Method::knn}) {
    const Estimate slow = kl_divergence(chain(0, 0.95, 1), chain(0.5, 0.95, 2), {.method = method});
    const Estimate quick = kl_divergence(chain(0, 0, 1), chain(0.5, 0, 2), {.method = method});
    check_finds(slow, 0.125, 0.15);
    CHECK(slow.std_error() > 2.5 * quick.std_error());
    CHECK(warns(slow, "autocorrelation"));
    CHECK(!warns(quick, "autocorrelation"));
  }
  CHECK(warns(kl_divergence(chain(0, 0.998, 1), Normal(), {.seed = 1}), "few_effective_rows"));
}

/// Draws of a wide normal, with the importance weights that make them a sample of `target`.
Sample reweighted(const Normal& target, double scale) {
  const Normal wide(0, 2);
  const std::vector<double> values = wide.rvs(4000, 1);
  SampleOptions options;
  for (const double x : values) {
    options.weights.push_back(scale * target.pdf(x) / wide.pdf(x));
  }
  return {values, 1, options};
}

TEST_CASE("weights count, at any scale") {
  const Sample p = reweighted(Normal(1), 1);
  for (const Method method : {Method::automatic, Method::knn}) {
    const EstimateOptions options{.method = method, .seed = 1};
    check_finds(kl_divergence(p, drawn("normal", 4000, 2), options), 0.5, 0.07);
    check_finds(kl_divergence(p, Normal(), options), 0.5, 0.07);
  }
  check_finds(entropy(p), Normal().entropy(), 0.05);
  CHECK(estimate(js, reweighted(Normal(1), 0x1p900), Normal(), {.seed = 1}).value() ==
        near(estimate(js, p, Normal(), {.seed = 1}).value(), 1e-6));
  CHECK(warns(estimate(js, reweighted(Normal(1, 0.005), 1), Normal(), {.seed = 1}),
              "few_effective_rows"));
  CHECK_REFUSES(Sample({1, 2}, 1, {.weights = {1, -1}}), "weight");
  CHECK_REFUSES(Sample({1, 2}, 1, {.weights = {0, 0}}), "weight");
  CHECK_REFUSES(Sample({1, 2}, 1, {.weights = {1}}), "weight");
}

TEST_CASE("categories are matched by label, alone or beside numbers") {
  const auto table = [](const char* spec, std::vector<std::string> labels, std::uint64_t seed) {
    const Sample rows = drawn(spec, 2000, seed);
    SampleOptions options{.names = {"colour", "load"}, .categories = {std::move(labels), {}}};
    options.names.resize(rows.dimension());
    options.categories.resize(rows.dimension());
    return Sample({rows.values().begin(), rows.values().end()}, rows.dimension(), options);
  };
  const double truth = estimate(js, Binomial(1, 0.2), Binomial(1, 0.8)).value();
  const Estimate alone = estimate(js, table("binomial(1, 0.2)", {"red", "blue"}, 1),
                                  table("binomial(1, 0.2)", {"blue", "red"}, 2));
  CHECK(alone.method() == Method::counts);
  check_finds(alone, truth, 0.02);
  const char* const mixed = "joint_independent([binomial(1, 0.2), normal])";
  const Sample p = table(mixed, {"red", "blue"}, 1);
  check_finds(estimate(js, p, table(mixed, {"blue", "red"}, 2)), truth, 0.02);
  CHECK_REFUSES(estimate(js, p, drawn(mixed, 100, 1)), "'colour' holds text in p and numbers in q");
  CHECK_REFUSES(estimate(js, p, p, {.method = Method::knn}), "'colour'");
}

TEST_CASE("threads, units and the order of the rows change nothing") {
  const Sample p = drawn(tilted, 1500, 1);
  const Sample q = drawn(level, 1500, 2);
  const Estimate result = kl_divergence(p, q, {.threads = 1});
  const Estimate threaded = kl_divergence(p, q, {.threads = 3});
  CHECK(threaded.value() == result.value());
  CHECK(threaded.std_error() == result.std_error());
  const auto rescale = [](double x, Index column) {
    return std::ldexp(x, column == 0 ? 900 : -900);
  };
  CHECK(kl_divergence(changed(p, rescale), changed(q, rescale)).value() ==
        near(result.value(), 1e-6));
  std::vector<double> values = Gamma(2).rvs(500, 1);
  const double unsorted = estimate(js, Sample(values), drawn("gamma(3)", 500, 2)).value();
  std::ranges::sort(values);
  CHECK(estimate(js, Sample(values), drawn("gamma(3)", 500, 2)).value() == near(unsorted, 1e-9));
}

/// It is right about every row that it was fitted to, and knows nothing of any other.
struct Memoriser : LogRatioEstimator {
  [[nodiscard]] LogRatio fit(const Sample& p, const Sample& /*q*/,
                             std::uint64_t /*seed*/) const override {
    return [seen = std::set(p.values().begin(), p.values().end())](Values rows) {
      std::vector<double> ratios;
      for (const double x : rows) {
        ratios.push_back(seen.contains(x) ? 10 : -10);
      }
      return ratios;
    };
  }
};

TEST_CASE("no row is scored by a model that has seen it, or a copy of it") {
  const EstimateOptions options{.log_ratio_estimators = {std::make_shared<Memoriser>()}};
  const auto twice = [](std::uint64_t seed) {
    std::vector<double> values = Normal().rvs(500, seed);
    const std::vector<double> again = values;
    values.insert(values.end(), again.begin(), again.end());
    return Sample(values);
  };
  check_finds(estimate(js, drawn("normal", 500, 1), drawn("normal(3)", 500, 2), options), 0, 0.01);
  check_finds(estimate(js, twice(1), twice(2), options), 0, 0.01);
  CHECK_REFUSES(kl_divergence(Normal(), Normal(1), options), "log_ratio_estimators");
}

TEST_CASE("a stopped classifier gives a rough estimate") {
  const Estimate result = kl_divergence(drawn("normal", 100'000, 1), drawn("normal(1)", 100'000, 2),
                                        {.progress = [](const Progress&) { return false; }});
  CHECK(warns(result, "interrupted"));
  check_finds(result, 0.5, 0.1);
}

}  // namespace
}  // namespace relent::test
