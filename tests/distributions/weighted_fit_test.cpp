#include <numeric>
#include <relent/relent.hpp>

#include "support/checks.hpp"

namespace relent::test {
namespace {

TEST_CASE("a whole weight fits as that many copies of the row, at any scale") {
  for (const std::string spec :
       {"normal(1, 2)", "laplace(1, 2)", "cauchy(1, 2)", "logistic(1, 2)", "uniform(1, 2)",
        "exponential(0, 2)", "gamma(3)", "beta(2, 3)", "weibull(2)", "lognormal(0.5)",
        "student_t(4)", "genextreme(0.1)", "poisson(3)", "binomial(1, 0.3)",
        "categorical([0.2, 0.3, 0.5])", "dirichlet([2, 3, 4])",
        "multivariate_normal([0, 1], [[1, 0.5], [0.5, 2]])"}) {
    CAPTURE(spec);
    const AnyDistribution source = parse_distribution(spec);
    const Index dimension = source.dimension();
    const std::vector<double> rows = source.rvs(200, 1);
    std::vector<double> copies;
    std::vector<double> weights;
    for (Index row = 0; row < 200; ++row) {
      weights.push_back(1e-200 * static_cast<double>(row % 4));
      for (Index copy = 0; copy < row % 4; ++copy) {
        std::copy_n(&rows[row * dimension], dimension, std::back_inserter(copies));
      }
    }
    const auto log_likelihood = [&](const AnyDistribution& fitted) {
      const std::vector<double> logs = fitted.log_pdf(copies);
      return std::accumulate(logs.begin(), logs.end(), 0.0);
    };
    CHECK(log_likelihood(source.fit(rows, {.weights = weights})) ==
          near(log_likelihood(source.fit(copies)), 1e-8));
  }
}

TEST_CASE("weights that do not suit the data are refused") {
  const std::vector<double> values{1, 2, 4};
  CHECK_REFUSES(Normal().fit(values, {.weights = {1, 2}}), "weight");
  CHECK_REFUSES(Normal().fit(values, {.weights = {1, 2, -1}}), "weight");
  CHECK_REFUSES(Normal().fit(values, {.weights = {0, 0, 0}}), "weight");
}

}  // namespace
}  // namespace relent::test
