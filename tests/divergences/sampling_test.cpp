#include <doctest/doctest.h>

#include <cmath>
#include <relent/relent.hpp>
#include <vector>

#include "math/tail_index.hpp"
#include "support/checks.hpp"
#include "support/repeated_runs.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

KnownPair kl_pair(const char* p, const char* q) {
  KnownPair pair{Divergence::kl(), parse_distribution(p), parse_distribution(q)};
  pair.value = kl_divergence(pair.p, pair.q).value();
  return pair;
}

void check_close(const Estimate& got, double truth) {
  INFO(got);
  CHECK(std::abs(got.value() - truth) <= 5 * got.std_error());
}

}  // namespace

TEST_CASE("cv without a valid control is mc") {
  const AnyDistribution p = hidden(Normal(0, 1));
  const AnyDistribution q = hidden(Normal(1, 2));
  const Estimate cv = kl_divergence(p, q, {.method = Method::cv, .n_samples = 5000, .seed = 1});
  const Estimate mc = kl_divergence(p, q, {.method = Method::mc, .n_samples = 5000, .seed = 1});
  CHECK(cv.method() == Method::cv);
  CHECK(cv.value() == mc.value());
  CHECK(cv.std_error() == mc.std_error());
}

TEST_CASE("the interval of cv covers the truth when the fit is perfect, or seems to be") {
  for (const KnownPair& pair :
       {kl_pair("normal(0, 1)", "normal(1, 2)"), kl_pair("normal(0, 1)", "laplace(4, 1)"),
        kl_pair("categorical([0.3, 0.7])", "categorical([0.6, 0.4])"),
        kl_pair("categorical([0.3, 0.6998, 0.0002])", "categorical([0.6, 0.399, 0.001])")}) {
    INFO(pair.p, pair.q);
    const RunSummary runs =
        repeat_runs(pair, {.method = Method::cv, .n_samples = 4096, .seed = 2}, 200);
    CHECK(runs.coverage >= 0.9);
    CHECK(runs.root_mean_square_error < 1e-3);
  }
}

TEST_CASE("cv finds the divergence of a near pair") {
  const KnownPair pair = kl_pair("gamma(3)", "gamma(3, scale=1.00001)");
  for_each_target([&] {
    const Estimate got = kl_divergence(pair.p, pair.q, {.method = Method::cv, .seed = 3});
    check_close(got, pair.value);
    CHECK(got.std_error() < 0.01 * pair.value);
  });
}

TEST_CASE("cv and importance take any count or a tolerance, on any number of threads") {
  const KnownPair pair = kl_pair("gamma(2.5)", "lognormal(0.8)");
  for (EstimateOptions options : {EstimateOptions{.method = Method::cv, .seed = 4},
                                  EstimateOptions{.seed = 4, .proposal = Gamma(2)}}) {
    for (const Index n_samples : {1, 2, 3, 255, 256, 513, 4097}) {
      options.n_samples = n_samples;
      const Estimate got = kl_divergence(pair.p, pair.q, options);
      CHECK(got.n_samples() == n_samples);
      CHECK(std::isfinite(got.value()));
      CHECK(got.std_error() > 0);
    }
    options.n_samples.reset();
    options.rtol = 2e-3;
    options.threads = 1;
    const Estimate got = kl_divergence(pair.p, pair.q, options);
    check_close(got, pair.value);
    CHECK(got.interval().upper - got.value() <= 2e-3 * got.value());
    options.threads = 3;
    CHECK(kl_divergence(pair.p, pair.q, options).value() == got.value());
  }
}

TEST_CASE("a proposal goes with the method importance and no other") {
  const Normal p(0, 1);
  const Normal q(1, 2);
  CHECK(kl_divergence(p, q, {.n_samples = 100, .proposal = q}).method() == Method::importance);
  CHECK_REFUSES(kl_divergence(p, q, {.method = Method::importance}), "needs a proposal");
  CHECK_REFUSES(kl_divergence(p, q, {.method = Method::mc, .proposal = q}), "the method is mc");
}

TEST_CASE("a proposal must be on the same space, and cover what the integrand needs") {
  const Uniform p(0, 1);
  const Uniform q(0, 2);
  CHECK_REFUSES(kl_divergence(p, q, {.proposal = Poisson(2)}), "the proposal is discrete");
  CHECK_REFUSES(kl_divergence(p, q, {.proposal = Uniform(0, 0.5)}), "no mass from 0.5 to 1");
  CHECK_REFUSES(estimate(Divergence::tv(), p, q, {.proposal = p}), "must cover q");
  CHECK(kl_divergence(p, q, {.n_samples = 100, .proposal = p}).value() == near(std::log(2), 1e-14));
  check_close(kl_divergence(p, q, {.seed = 5, .proposal = Normal(0, 2)}), std::log(2));
}

TEST_CASE("a wide proposal tames a heavy tail, even where the ratio overflows") {
  const Normal p(0, 1.3);
  const Normal q(0, 1);
  for (const Divergence& divergence : {Divergence::chi2(), Divergence::renyi(2)}) {
    const Estimate got =
        estimate(divergence, p, q, {.n_samples = 65'536, .seed = 6, .proposal = Cauchy(0, 2)});
    check_close(got, estimate(divergence, p, q).value());
    CHECK(got.std_error() < 0.02 * got.value());
    CHECK(got.warnings().empty());
  }
}

TEST_CASE("importance warns of a proposal that is too narrow or too far") {
  for (const AnyDistribution& proposal : std::vector<AnyDistribution>{
           Normal(0, 0.5), hidden(Normal(0, 0.5)), Normal(100, 2), hidden(Uniform(0, 9))}) {
    CHECK(has_warning(kl_divergence(Normal(0, 1), Normal(1, 2),
                                    {.n_samples = 65'536, .seed = 7, .proposal = proposal}),
                      "heavy_tail"));
  }
}

TEST_CASE("the error allows for the rounding of huge log densities") {
  for (const KnownPair& pair :
       {kl_pair("gamma(1e-20)", "gamma(2e-20)"),
        kl_pair("dirichlet([1e-20, 1e-20])", "dirichlet([3e-20, 1e-20])")}) {
    for (const Method method : {Method::mc, Method::cv}) {
      check_close(kl_divergence(pair.p, pair.q, {.method = method, .n_samples = 65'536, .seed = 8}),
                  pair.value);
    }
  }
}

TEST_CASE("the tail index is that of a generalized Pareto sample") {
  for (const double shape : {-0.5, 0.1, 0.5, 1.5}) {
    std::vector<double> values = Uniform(0, 1).rvs(100'000, 9);
    for (double& value : values) {
      value = (std::pow(value, -shape) - 1) / shape;
    }
    const detail::TailIndex tail = detail::fit_tail_index(values).value_or(detail::TailIndex{});
    REQUIRE(tail.points == 948);
    CHECK(std::abs(tail.shape - shape) < 5 * (1 + std::abs(shape)) / std::sqrt(948));
  }
  CHECK(!detail::fit_tail_index(std::vector<double>(1000, 2.0)));
  CHECK(!detail::fit_tail_index({1, 2, 3}));
}

}  // namespace relent::test
