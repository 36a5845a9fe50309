#include <cmath>
#include <relent/relent.hpp>

#include "support/checks.hpp"
#include "support/samples.hpp"

namespace relent::test {
namespace {

TEST_CASE("counts finds every divergence, with a sample on either side or both") {
  for (const auto& [p, q] :
       {std::pair("binomial(6, 0.4)", "binomial(6, 0.5)"),
        std::pair("multinomial(3, [0.2, 0.3, 0.5])", "multinomial(3, [0.3, 0.3, 0.4])")}) {
    const Sample of_p = drawn(p, 5000, 1);
    const Sample of_q = drawn(q, 8000, 2);
    for (const char* name : {"kl", "js", "geometric-js", "hellinger2", "tv", "chi2", "renyi"}) {
      CAPTURE(name);
      const Divergence divergence = Divergence::named(name);
      const double truth =
          estimate(divergence, parse_distribution(p), parse_distribution(q), {.seed = 1}).value();
      const Estimate both = estimate(divergence, of_p, of_q);
      CHECK(both.method() == Method::counts);
      check_finds(both, truth, 0.15 * truth);
      check_finds(estimate(divergence, of_p, parse_distribution(q), {.seed = 1}), truth,
                  0.15 * truth);
      check_finds(estimate(divergence, parse_distribution(p), of_q, {.seed = 1}), truth,
                  0.15 * truth);
    }
  }
}

TEST_CASE("counts removes the bias of the plain frequencies") {
  // With 50 values and 256 rows a side, theirs is about 0.05 for js and 0.2 or inf for kl.
  const Categorical level(std::vector(50, 0.02));
  for (const Divergence& divergence : {Divergence::kl(), Divergence::js(), Divergence::chi2()}) {
    const Study result =
        study(divergence, level, level,
              {.methods = {Method::counts}, .repeats = 200, .n_samples = 256, .seed = 1});
    CHECK(std::abs(result.rows.back().bias) < 0.005 + result.rows.back().rmse / 2);
    CHECK(result.rows.back().coverage.value_or(0) > 0.85);
  }
  CHECK_REFUSES(study(Divergence::kl(), Normal(), Normal(), {.methods = {Method::counts}}),
                "discrete");
}

TEST_CASE("the entropy of counts is a sum of harmonic numbers") {
  const double expected = 0.75 * (1.0 / 3) + 0.25 * (1 + 1.0 / 2 + 1.0 / 3);
  CHECK(entropy(Sample({5, 5, 2.5, 5}), {.method = Method::counts}).value() ==
        near(expected, 1e-13));
  CHECK(entropy(Sample({3, 3, 3})).value() == 0);
  check_finds(entropy(drawn("poisson(30)", 3000, 1)), Poisson(30).entropy(), 0.02);
}

TEST_CASE("auto takes counts for whole numbers that repeat, or a discrete distribution") {
  CHECK(entropy(drawn("poisson(4)", 200, 1)).method() == Method::counts);
  CHECK(entropy(drawn("poisson(4)", 200, 1), {.neighbors = 4}).method() == Method::knn);
  const Sample sparse = drawn("poisson(1e6)", 500, 1);
  CHECK(entropy(sparse).method() == Method::knn);
  check_finds(entropy(sparse), Poisson(1e6).entropy(), 0.06);
  CHECK(warns(kl_divergence(sparse, Poisson(1e6)), "sparse_counts"));
  CHECK(kl_divergence(drawn("poisson(40)", 500, 1), Normal(40, 6)).method() == Method::classifier);
}

TEST_CASE(
    "a value that the other side lacks is inf for a distribution, and a warning for a sample") {
  const Sample p = drawn("poisson(3)", 1000, 1);
  const Estimate outside = kl_divergence(p, Binomial(3, 0.5));
  CHECK(outside.value() == HUGE_VAL);
  CHECK(warns(outside, "support_mismatch"));
  CHECK(std::isfinite(estimate(Divergence::js(), p, Binomial(3, 0.5)).value()));
  for (const Side& side : {Side(p), Side(Poisson(3))}) {
    const Estimate unseen = kl_divergence(side, drawn("binomial(3, 0.5)", 1000, 2), {.seed = 1});
    CHECK(std::isfinite(unseen.value()));
    CHECK(warns(unseen, "poor_overlap"));
  }
  CHECK(kl_divergence(p, p).value() == 0);
  CHECK_REFUSES(kl_divergence(Sample({1.0}), Poisson(3)), "too few rows");
}

}  // namespace
}  // namespace relent::test
