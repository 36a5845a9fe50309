#include <doctest/doctest.h>

#include <relent/relent.hpp>

namespace {

using namespace relent;
using doctest::Approx;

TEST_CASE("a sample with weights, names and categories") {
  const SampleOptions options{
      .weights = {1, 3}, .names = {"load", "colour"}, .categories = {{}, {"red", "blue"}}};
  const Sample sample({2.5, 0, 4.5, 1}, 2, options);
  CHECK(sample.weights()[1] == 3 * sample.weights()[0]);
  CHECK(sample.names()[0] == "load");
  CHECK(sample.categories(0).empty());
  CHECK(sample.categories(1)[1] == "blue");

  const std::vector<double> loads{2.5, 4.5};
  CHECK(Normal().fit(loads, {.weights = options.weights}).moments().mean == Approx(4));
  const FitPlan plan = parse_fit("normal", Sample(loads, 1, {.weights = options.weights}));
  CHECK(plan.options.weights.size() == 2);
  CHECK(plan.warnings.empty());
}

struct Identity : LogRatioEstimator {
  [[nodiscard]] LogRatio fit(const Sample& /*p*/, const Sample& /*q*/,
                             std::uint64_t /*seed*/) const override {
    return [](Values rows) { return std::vector<double>(rows.begin(), rows.end()); };
  }
  [[nodiscard]] Features features() const override { return Features::standardized; }
};

TEST_CASE("an estimator of the log ratio, alone or beside the built-in ones") {
  const Sample p(Normal(1).rvs(4000, 1));
  const Sample q(Normal().rvs(4000, 2));
  const auto own = std::make_shared<Identity>();
  CHECK(own->LogRatioEstimator::features() == LogRatioEstimator::Features::normal_scores);
  LogRatioEstimators all = default_log_ratio_estimators();
  all.push_back(own);
  for (const LogRatioEstimators& estimators : {LogRatioEstimators{own}, all}) {
    const Estimate result =
        kl_divergence(p, q, {.method = Method::classifier, .log_ratio_estimators = estimators});
    CHECK(result.value() == Approx(0.5).epsilon(0.1));
  }
}

}  // namespace
