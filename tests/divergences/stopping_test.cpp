// Tolerances, progress and stopping early.
#include <doctest/doctest.h>

#include <cmath>
#include <relent/relent.hpp>
#include <vector>

#include "support/checks.hpp"

namespace relent::test {
namespace {

constexpr double right = 0.4383685700;  // Gamma(2.5) against Lognormal(0.8), to 1e-8.

double half_width(const Estimate& estimate) { return estimate.interval().upper - estimate.value(); }

TEST_CASE("sampling stops soon after a tolerance is met, with the same bits on any threads") {
  for (const Method method : {Method::mc, Method::cv, Method::qmc}) {
    INFO(to_string(method));
    const double rtol = method == Method::qmc ? 1e-6 : 3e-3;
    const auto run = [&](Index threads) {
      return kl_divergence(Gamma(2.5), Lognormal(0.8),
                           {.method = method, .seed = 3, .threads = threads, .rtol = rtol});
    };
    const Estimate one = run(1);
    CHECK(half_width(one) <= rtol * one.value());
    CHECK(one.n_samples() < 4'000'000);
    CHECK(std::abs(one.value() - right) < 7 * one.std_error() + 1e-8);
    CHECK(one.warnings().empty());
    for (const Index threads : {2, 7}) {
      const Estimate several = run(threads);
      CHECK(several.value() == one.value());
      CHECK(several.n_samples() == one.n_samples());
    }
  }
}

TEST_CASE("the looser of the two tolerances holds, and the cap comes before either") {
  EstimateOptions options{.method = Method::mc, .seed = 1, .rtol = 1e-9, .atol = 0.1};
  CHECK(kl_divergence(Gamma(2.5), Lognormal(0.8), options).n_samples() < 10'000);
  options.atol.reset();
  options.n_samples = 20'001;
  const Estimate capped = kl_divergence(Gamma(2.5), Lognormal(0.8), options);
  CHECK(capped.n_samples() == 20'001);
  CHECK(capped.warnings().at(0).code == "tolerance_not_met");
}

TEST_CASE("a tolerance must be positive and finite") {
  CHECK_REFUSES(kl_divergence(Normal(), Cauchy(), {.rtol = -1}), "rtol must be finite");
  CHECK_REFUSES(kl_divergence(Normal(), Cauchy(), {.atol = NAN}), "atol must be finite");
  CHECK_REFUSES(kl_divergence(Normal(), Cauchy(), {.rtol = 0}), "must be positive");
}

TEST_CASE("a callback stops work that would take hours, and gets the estimate so far") {
  const std::vector<Gamma> many(40, Gamma(2.5));
  for (const Method method : {Method::mc, Method::cv, Method::qmc}) {
    double fraction = -1;
    const auto stop = [&](const Progress& progress) {
      fraction = progress.fraction;
      return false;
    };
    const Estimate got = kl_divergence(many, Lognormal(0.8),
                                       {.method = method,
                                        .n_samples = limits::samples,
                                        .seed = 1,
                                        .reduction = Reduction::mean,
                                        .progress = stop});
    CHECK((fraction >= 0 && fraction < 0.01));
    CHECK(got.n_samples() < limits::samples);
    CHECK(std::abs(got.value() - right) < 6 * got.std_error());
    CHECK(got.warnings().front().code == "interrupted");
  }
}

TEST_CASE("a jump that no draw has met does not leave an error of zero") {
  const EstimateOptions options{.method = Method::mc, .n_samples = 1000, .seed = 1};
  const Estimate jump = estimate(Divergence::tv(), Uniform(0, 1), Uniform(0x1p-30, 1), options);
  CHECK(jump.interval().upper > 0x1p-30);
  CHECK(kl_divergence(Uniform(0, 1), Uniform(0, 2), options).std_error() == 0);
  CHECK(estimate(Divergence::js(), StudentT(3), StudentT(3), options).std_error() == 0);
}

}  // namespace
}  // namespace relent::test
