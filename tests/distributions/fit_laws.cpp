#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/compensated_sum.hpp"
#include "distributions/laws.hpp"
#include "distributions/model/model.hpp"

namespace relent::test {

using namespace detail;

namespace {

constexpr Index sample_size = 1000;

double log_likelihood(const AnyDistribution& distribution, const std::vector<double>& data) {
  CompensatedSum sum;
  for (const double log_density : distribution.log_pdf(data)) {
    sum.add(log_density);
  }
  return sum.value();
}

/// Whether rounding has left the draws apart from each other and from the edges. If not, they are
/// no longer a sample of this distribution.
bool survive_rounding(const Model& model, std::vector<double> draws) {
  std::sort(draws.begin(), draws.end());
  const Interval support = model.support_of(0).value();
  const auto distinct = std::unique(draws.begin(), draws.end());
  return draws.front() > support.lower && *(distinct - 1) < support.upper &&
         draws.end() - distinct < sample_size / 50;
}

/// Whether a sample of this member may have no maximum, for the reason that the refusal gives.
bool may_have_no_maximum(const Model& member, std::string_view refusal) {
  const double shape = member.argument(0).number();
  const std::string_view name = member.family().name;
  // A sample that looks half-normal is best fitted by an infinite a (Azzalini 1985), and below
  // c = -1 a generalized Pareto's density is infinite at its upper edge.
  if ((name == "skew_normal" && std::abs(shape) > 20) ||
      (name == "generalized_pareto" && shape < -0.8)) {
    return refusal.find("the likelihood") != std::string_view::npos;
  }
  // Beyond c = 1 the density is infinite at the edge, which can be put on a point (Smith 1985).
  return name == "generalized_extreme" && shape > 0.8 &&
         refusal.find("the likelihood is unbounded") != std::string_view::npos;
}

}  // namespace

void a_fit_recovers_the_member(const Model& model, RandomStream& stream) {
  const AnyDistribution truth = model.family().make(model.arguments());
  const std::vector<double> data = truth.rvs(sample_size, stream);
  if (!survive_rounding(model, data)) {
    return;
  }
  AnyDistribution fitted = truth;
  try {
    fitted = truth.fit(data);
  } catch (const std::invalid_argument& error) {
    CHECK_MESSAGE(may_have_no_maximum(model, error.what()), std::string(error.what()));
    return;
  }
  INFO("fitted: ", fitted.spec());
  // Twice the gain is about chi-square, with at most 4 degrees of freedom (Wilks 1938).
  const double gain = log_likelihood(fitted, data) - log_likelihood(truth, data);
  CHECK(gain > -1e-6);
  CHECK(gain < 25);
  for (const double probability : {0.05, 0.25, 0.5}) {
    for (const Tail tail : {Tail::lower, Tail::upper}) {
      const Point point = model.tail_quantile(probability, tail);
      const double error = Access::model(fitted).tail_probability(point, tail) - probability;
      CHECK(std::abs(error) < 7 * std::sqrt(probability * (1 - probability) / sample_size));
    }
  }
}

}  // namespace relent::test
