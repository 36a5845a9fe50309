#include <doctest/doctest.h>

#include <relent/relent.hpp>

namespace {

using namespace relent;

TEST_CASE("a density known up to a constant") {
  const Unnormalized::LogDensity function = [](Values x) { return Normal(1).log_pdf(x); };
  const Unnormalized target(function, Normal(0, 3),
                            UnnormalizedOptions{.batch_size = 100, .thread_safe = false});
  CHECK(target.start().dimension() == 1);
  CHECK(Side(target).unnormalized().has_value());
  CHECK(log_normalizer(target, {.n_samples = 4000, .seed = 1}).method() == Method::smc);
  CHECK(kl_divergence(target, Normal()).value() == doctest::Approx(0.5).epsilon(0.1));
  const SampleWithWarnings draws = draw(target, 10, {.seed = 1});
  CHECK(Sample(draws).size() == 10);
  CHECK(draws.warnings().empty());
  CHECK(kl_divergence(draws, Normal(1)).note().find("leaves out") != std::string_view::npos);
  const Approximation found = approximate(
      target, "normal",
      ApproximateOptions{
          .divergence = Divergence::kl(), .direction = Direction::reverse, .estimate = {}});
  CHECK(found.distribution.dimension() == 1);
  CHECK(found.estimate.value() < 0.1);
  CHECK(ApproximateOptions().direction == Direction::forward);
}

}  // namespace
