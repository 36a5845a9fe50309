#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "distributions/laws.hpp"
#include "relent/spec.hpp"

namespace relent::test {

using namespace detail;

void masses_sum_to_the_tails(const Model& model, RandomStream& /*stream*/) {
  for (const Tail tail : {Tail::lower, Tail::upper}) {
    for (const double p : {1e-100, 1e-9, 0.01, 0.5}) {
      const double first = model.tail_quantile(p, tail).x();
      double sum = 0;
      for (int i = 0; i < 50; ++i) {
        sum += model.pmf(first + i);
      }
      const double before = model.tail_probability(exactly(first - 1), tail);
      const double after = model.tail_probability(exactly(first + 49), tail);
      CAPTURE(first);
      CHECK(std::abs(std::abs(after - before) - sum) <= 1e-11 * (before + after));
      CHECK(model.pmf(first + 0.5) == 0);
    }
  }
}

void quantiles_are_the_least_points_that_reach(const Model& model, RandomStream& stream) {
  for (const double p : {1e-300, 1e-30, 1e-5, 0.5 * stream.uniform(), 0.5}) {
    CAPTURE(p);
    const double low = model.tail_quantile(p, Tail::lower).x();
    CHECK(model.cdf(low) >= p * (1 - 1e-11));
    CHECK(model.cdf(low - 1) < p);
    const double high = model.tail_quantile(p, Tail::upper).x();
    CHECK(model.tail_probability(exactly(high), Tail::upper) <= p * (1 + 1e-11));
    CHECK(model.tail_probability(exactly(high - 1), Tail::upper) > p);
  }
  const double x = model.icdf(stream.uniform());
  CHECK((model.cdf(x) > 1 - 1e-12 || model.icdf(model.cdf(x)) == x));
}

// Twice the gain in log likelihood is about chi-squared, with at most 30 degrees of freedom here.
void a_fit_recovers_the_parameters(const Model& model, RandomStream& stream) {
  constexpr Index n = 4000;
  const AnyDistribution truth = parse_distribution(model.spec());
  const std::vector<double> data = truth.rvs(n, stream);
  const std::vector<double> before = truth.log_pdf(data);
  const std::vector<double> after = truth.fit(data).log_pdf(data);
  double gain = 0;
  for (Index i = 0; i < n; ++i) {
    gain += after[i] - before[i];
  }
  CHECK(gain >= -1e-6);
  CHECK(gain <= 60);
}

}  // namespace relent::test
