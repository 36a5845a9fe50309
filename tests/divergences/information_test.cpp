#include <cmath>
#include <numeric>
#include <relent/relent.hpp>

#include "api/columns.hpp"
#include "support/checks.hpp"
#include "support/samples.hpp"

namespace relent::test {
namespace {

/// A Markov chain 0 - 1 - 2, whose links have the correlation 0.8.
const char* const linked =
    "multivariate_normal([0, 0, 0], [[1, 0.8, 0.64], [0.8, 1, 0.8], [0.64, 0.8, 1]])";

double of_correlation(double r) { return -std::log1p(-r * r) / 2; }

Sample part(const Sample& sample, const std::vector<Index>& columns) {
  return detail::columns_of(sample, columns);
}

TEST_CASE("a distribution's mutual information is exact where its parts are known") {
  const AnyDistribution normal = parse_distribution(linked);
  const Estimate ends = mutual_information(normal, {{2}, {0}});
  CHECK(ends.method() == Method::exact);
  CHECK(ends.value() == near(of_correlation(0.64), 1e-12));
  CHECK(mutual_information(normal, {{0}, {2, 1}}).value() == near(of_correlation(0.8), 1e-12));
  CHECK(std::abs(mutual_information(normal, {{0}, {2}, {1}}).value()) < 1e-12);
  // Clayton's is log(1 + θ) - θ / (1 + θ).
  const AnyDistribution nested = parse_distribution(
      "joint_independent([laplace, joint_copula([gamma(2), normal], clayton(2))])");
  CHECK(mutual_information(nested, {{2}, {0, 1}}).value() == near(std::log(3) - 2.0 / 3, 1e-10));
  CHECK(mutual_information(nested, {{0}, {1, 2}}).value() < 1e-12);
  CHECK_REFUSES(mutual_information(normal, {{0}, {0}}), "given twice");
  CHECK_REFUSES(mutual_information(normal, {{0}, {3}}), "limit of 2");
}

TEST_CASE("otherwise it is sampled, or estimated from draws") {
  const AnyDistribution apart = parse_distribution(
      "mixture([0.5, 0.5], [multivariate_normal([0, 0]), multivariate_normal([50, 50])])");
  CHECK(mutual_information(apart, {{0}, {1}}, {.estimate = {.seed = 1}}).value() ==
        near(std::log(2), 1e-3));
  CHECK(mutual_information(apart, {{0}, {1}},
                           {.divergence = Divergence::tv(), .estimate = {.seed = 1}})
            .value() == near(0.5, 1e-3));
  check_finds(entropy(apart, {.seed = 1}), std::log(2) + 2 * Normal().entropy(), 0.002);
  // Two parts of a Dirichlet are the first two of one with three.
  const Estimate parts = mutual_information(Dirichlet({2, 3, 1, 1}), {{0}, {1}},
                                            {.estimate = {.n_samples = 4000, .seed = 1}});
  CHECK(parts.method() == Method::classifier);
  check_finds(parts, Beta(2, 5).entropy() + Beta(3, 4).entropy() - Dirichlet({2, 3, 2}).entropy(),
              0.03);
}

TEST_CASE("a sample's mutual information is found by each method, and with a column given") {
  const Sample rows = drawn(linked, 1500, 1);
  for (const Method method : {Method::automatic, Method::knn, Method::knn_textbook}) {
    const EstimateWithPValue result =
        mutual_information(part(rows, {0}), part(rows, {1}), {.estimate = {.method = method}});
    check_finds(result, of_correlation(0.8), 0.07);
    CHECK(result.p_value() < 1e-9);
  }
  const EstimateWithPValue screened =
      mutual_information(part(rows, {0}), part(rows, {2}), {.given = part(rows, {1})});
  check_finds(screened, 0, 0.05);
  CHECK(screened.p_value() > 1e-3);
  check_finds(mutual_information(part(rows, {0}), part(rows, {1}), {.given = part(rows, {2})}),
              of_correlation(0.8) - of_correlation(0.64), 0.04);
  CHECK_REFUSES(mutual_information(rows, drawn("normal", 10, 1)), "x has 1500 and y has 10");
  CHECK_REFUSES(mutual_information(rows, rows, {.divergence = Divergence::tv(), .given = rows}),
                "kl alone");
}

TEST_CASE("one bent column among thirty is found, with the same bits on any number of threads") {
  const Sample x(Normal().rvs(45'000, 1), 30);
  std::vector<double> y = Normal().rvs(1500, 2);
  for (Index row = 0; row < 1500; ++row) {
    // The magnitude of a normal is made normal again, so no correlation is left to find.
    y[row] =
        0.6 * y[row] + 0.8 * Normal().icdf(2 * Normal().cdf(-std::abs(x.values()[30 * row + 17])));
  }
  const Estimate result = mutual_information(x, Sample(y), {.estimate = {.threads = 1}});
  check_finds(result, of_correlation(0.8), 0.04);
  CHECK(mutual_information(x, Sample(y), {.estimate = {.threads = 3}}).value() == result.value());
}

TEST_CASE("categories, constants and copies have the information that they should") {
  const std::vector<double> codes = Categorical({0.25, 0.25, 0.25, 0.25}).rvs(1000, 1);
  const Sample colours(codes, 1, {.categories = {{"red", "green", "blue", "grey"}}});
  const Sample parity =
      changed(Sample(codes), [](double code, Index) { return std::fmod(code, 2); });
  check_finds(mutual_information(colours, parity), std::log(2), 0.03);
  const EstimateWithPValue constant = mutual_information(colours, Sample(std::vector(1000, 7.0)));
  CHECK(constant.value() == 0);
  CHECK(constant.p_value() == 1);
  const Sample continuous = drawn("normal", 1000, 1);
  CHECK(warns(mutual_information(continuous, continuous), "lower_bound"));
}

TEST_CASE("tv is not biased where there is no difference") {
  double between = 0;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    between +=
        estimate(Divergence::tv(), drawn("normal", 20'000, seed), drawn("normal", 20'000, seed + 8))
            .value() /
        8;
  }
  // Each value has a standard deviation of at most 0.005.
  CHECK(std::abs(between) < 0.01);
}

TEST_CASE("independent chains are not taken for dependent") {
  const auto chain = [](std::uint64_t seed) {
    std::vector<double> x = Normal().rvs(2000, seed);
    std::partial_sum(x.begin(), x.end(), x.begin(),
                     [](double last, double z) { return 0.95 * last + z; });
    return Sample(x);
  };
  int rejected = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const EstimateWithPValue result = mutual_information(chain(2 * seed), chain(2 * seed + 1));
    CHECK(warns(result, "autocorrelation"));
    check_finds(result, 0, 0.2);
    rejected += result.p_value() <= 0.05 ? 1 : 0;
  }
  // A test that took the rows for independent would reject nearly all.
  CHECK(rejected <= 7);
}

TEST_CASE("a study measures estimators of mutual information") {
  const Study result = study_mutual_information(parse_distribution(linked), {{0}, {1}},
                                                {.repeats = 12, .n_samples = 256, .seed = 1});
  CHECK(result.reference.value() == near(of_correlation(0.8), 1e-3));
  CHECK(result.rates.size() == 3);
  for (const StudyRow& row : result.rows) {
    CHECK(row.rmse < (row.n_samples == 64 ? 0.4 : 0.15));
  }
}

}  // namespace
}  // namespace relent::test
