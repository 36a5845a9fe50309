#include "relent/composite.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "distributions/closed_forms/closed_forms.hpp"
#include "distributions/laws.hpp"
#include "distributions/model/model.hpp"
#include "distributions/parameter_ranges.hpp"
#include "math/constants.hpp"
#include "relent/relent.hpp"
#include "support/checks.hpp"

namespace relent::test {

using detail::Access;
using detail::Arguments;
using detail::infinity;
using detail::Tail;
using Parts = std::vector<AnyDistribution>;
using Names = std::vector<std::string>;

std::vector<Arguments> mixture_arguments(RandomStream& stream) {
  const double scale = log_uniform(1e-12, 1e12, stream);
  const double loc = scale * log_uniform(1, 1e9, stream);
  return {
      {random_probabilities(2, 0.1, stream), Parts{Normal(1, 2), Logistic(1, 0.5)}},
      {random_probabilities(2, 1e-3, stream), Parts{Laplace(loc, scale), Normal(loc, 9 * scale)}}};
}

std::vector<Arguments> joint_independent_arguments(RandomStream& stream) {
  const Gamma gamma(log_uniform(0.1, 10, stream));
  return {{Parts{gamma, Mixture({0.1, 0.9}, {Normal(), gamma})}}, {Parts{gamma}}};
}

namespace {

class UnitBox final : public DistributionContinuous1D {
 public:
  void draw(RandomStream& stream, Points& out) const override { stream.uniform(out.values()); }
  void log_density(const Points& points, std::span<double> out) const override {
    for (Index i = 0; i < points.size(); ++i) {
      out[i] = points.values()[i] >= 0 && points.values()[i] <= 1 ? 0 : -infinity;
    }
  }
};

double parameter(const AnyDistribution& whole, const char* list, int k, const char* name) {
  return whole.get_parameters().at(list).distributions()[k].get_parameters().at(name).number();
}

TEST_CASE("mixtures of unlike and distant parts keep the laws") {
  RandomStream stream(1);
  for (const AnyDistribution& mixture :
       Parts{Mixture({0.3, 0.7}, {Normal(-3, 0.1), Normal(1e9, 1e-9)}),
             Mixture({0.4, 0.3, 0.3}, {Gamma(0.001), Beta(0.002, 0.002), Normal(4)}),
             Mixture({0.6, 0.4}, {Mixture({0.5, 0.5}, {Cauchy(), Uniform(3)}), Laplace(-9)})}) {
    INFO(mixture.spec());
    draws_follow_the_cdf(Access::model(mixture), stream);
    quantiles_invert_the_tails(Access::model(mixture), stream);
  }
}

TEST_CASE("neighbouring draws pick their components independently") {
  const std::vector<double> x = Mixture({0.5, 0.5}, {UnitBox(), Uniform(-2)}).rvs(40'001, 1);
  int changes = 0;
  for (std::size_t i = 1; i < x.size(); ++i) {
    changes += (x[i] > 0) != (x[i - 1] > 0) ? 1 : 0;
  }
  CHECK(std::abs(changes - 20'000) < 600);
}

TEST_CASE("support, kinks and decay come from the components that have mass") {
  const AnyDistribution gapped = Mixture({0.5, 0, 0.5}, {Uniform(), Cauchy(), Uniform(2)});
  CHECK(Access::model(gapped).support_set(0) == detail::SupportSet{{0, 1}, {2, 3}});
  CHECK(Access::model(gapped).kinks() == std::vector<double>{1, 2});
  CHECK(gapped.icdf(0.5) == near(1, 1e-15));
  const AnyDistribution gammas = Mixture({0.5, 0.5}, {Gamma(3, 0, 2), Gamma(0.5)});
  const auto coefficient = [&](double at, Tail direction, double power) {
    long double sum = 0;
    for (const detail::TailTerm& term :
         Access::model(gammas).tail_expansion(at, direction).value_or(detail::TailExpansion{})) {
      sum += term.power == power ? term.coefficient : 0;
    }
    return static_cast<double>(sum);
  };
  CHECK(coefficient(infinity, Tail::upper, 1) == -0.5);
  CHECK(coefficient(0, Tail::lower, 0) == 0.5);
}

TEST_CASE("parts that do not overlap add the entropy of the weights") {
  for (const Parts& parts :
       {Parts{Normal(0, 1e-30), Cauchy(5, 1e-25)}, Parts{Normal(3, 1e-20), Normal()},
        Parts{Gamma(0.001), Beta(0.002, 0.002, -3)}}) {
    CHECK(Mixture({0.5, 0.5}, parts).entropy() ==
          near((parts[0].entropy() + parts[1].entropy()) / 2 + detail::log_two, 1e-10));
  }
}

TEST_CASE("a joint is the product of its marginals") {
  const AnyDistribution p = JointIndependent({Normal(), JointIndependent({Normal(), Gamma(0.5)})});
  const AnyDistribution q = JointIndependent({Normal(1), Normal(2), Gamma(0.5)});
  CHECK(p.cdf({0, 0, infinity})[0] == 0.25);
  CHECK(p.log_pdf({infinity, 0, 0})[0] == -infinity);
  CHECK(detail::closed_form_kl(Access::model(p), Access::model(q)).value_or(0) == near(2.5, 1e-15));
  CHECK(detail::closed_form_log_affinity(Access::model(p), Access::model(q), 0.5).value_or(0) ==
        near(-0.625, 1e-15));
  for (const std::uint64_t seed : {0, 1, 2}) {
    const std::vector<double> x = p.rvs(10'000, seed);
    double product = 0;
    for (std::size_t i = 0; i < x.size(); i += 3) {
      product += x[i] * x[i + 1];
    }
    CHECK(std::abs(product) < 600);
  }
}

TEST_CASE("composites refuse parts that do not belong together") {
  CHECK_REFUSES(Mixture({1}, {Normal(), Normal()}), "1 and 2");
  CHECK_REFUSES(Mixture({0.5, 0.6}, {Normal(), Normal()}), "weights must sum to 1");
  CHECK_REFUSES(Mixture({0.5, 0.5}, {Normal(), MultivariateNormal({0, 0})}), "dimension");
  CHECK_REFUSES(JointIndependent(Parts{}), "marginals must not be empty");
  AnyDistribution nest = Normal();
  for (int depth = 3; depth <= limits::spec_nesting; depth += 2) {
    nest = Mixture({1}, {nest});
  }
  RandomStream stream(1);
  the_spec_parses_back(Access::model(nest), stream);
  CHECK_REFUSES(Mixture({1}, {nest}), "nesting");
}

TEST_CASE("EM recovers a normal mixture, or says why it cannot") {
  const std::vector<double> x = Mixture({0.3, 0.7}, {Normal(-3), Normal(3, 0.5)}).rvs(5000, 1);
  const Mixture start({0.5, 0.5}, {Normal(), Normal()});
  const AnyDistribution fit = start.fit(x);
  CHECK(fit.get_parameters().at("weights").vector()[0] == near(0.3, 0.15));
  CHECK(parameter(fit, "components", 0, "loc") == near(-3, 0.06));
  CHECK(parameter(fit, "components", 1, "scale") == near(0.5, 0.08));
  const AnyDistribution held = start.fit(x, {Names{"weights", "components[1].scale"}});
  CHECK(held.get_parameters().at("weights").vector()[0] == 0.5);
  CHECK(parameter(held, "components", 1, "scale") == 1);
  CHECK_REFUSES(start.fit({1, 1, 1, 2, 2, 2}), "collapses");
  CHECK_REFUSES(Mixture({0.5, 0.5}, {Normal(), Cauchy()}).fit(x), "components[1] is cauchy");

  const MultivariateNormal tilted({9, 0}, Matrix{{1, 0.6}, {0.6, 1}});
  const Mixture plane({0.5, 0.5}, {MultivariateNormal({0, 0}), tilted});
  const Parts parts =
      plane.fit(plane.rvs(8000, 1)).get_parameters().at("components").distributions();
  CHECK(parts[0].get_parameters().at("cov").number() == near(1, 0.1));
  CHECK(parts[1].get_parameters().at("cov").matrix()[0][1] == near(0.6, 0.2));
}

TEST_CASE("a joint is fitted by marginal, and fixed names must exist") {
  const JointIndependent joint({UnitBox(), Normal()});
  const std::vector<double> x{0.5, 1, 0.5, 5};
  CHECK(parameter(joint.fit(x, {Names{"marginals[0]"}}), "marginals", 1, "loc") == near(3, 1e-6));
  CHECK_REFUSES(joint.fit(x), "marginals[0]: ");
  CHECK_REFUSES(joint.fit(x, {Names{"marginals[1].scal"}}), "scale");
  CHECK_REFUSES(joint.fit(x, {Names{"marginals[2]"}}), "marginals[0] to marginals[1]");
  CHECK_REFUSES(Normal().fit(x, {Names{"loc.x"}}), "nothing inside");
}

}  // namespace
}  // namespace relent::test
