// Results that check themselves: their range, a user's normalisation, and regions that draws miss.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <relent/relent.hpp>
#include <string>
#include <vector>

#include "support/repeated_runs.hpp"

namespace relent::test {
namespace {

/// A user's class whose log density is too high by `excess`.
class Unnormalized final : public Distribution {
 public:
  Unnormalized(const std::string& spec, double excess)
      : inner_(parse_distribution(spec)), excess_(excess) {}

  [[nodiscard]] Index dimension() const override { return inner_.dimension(); }
  [[nodiscard]] Space space_of(Index coordinate) const override {
    return inner_.space_of(coordinate);
  }
  void draw(RandomStream& stream, Points& out) const override { inner_.draw(stream, out); }
  void log_density(const Points& points, std::span<double> out) const override {
    inner_.log_density(points, out);
    for (double& value : out) {
      value += excess_;
    }
  }

 private:
  AnyDistribution inner_;
  double excess_;
};

TEST_CASE("every method catches a class that is not normalised, on either side, and no other") {
  for (const std::string spec :
       {"normal(1, 2)", "cauchy", "poisson(3)", "dirichlet([2, 3, 4])",
        "multivariate_normal([0, 5], [[1, 0.99], [0.99, 1]])", "multinomial(9, [0.2, 0.3, 0.5])",
        "joint_independent([gamma(2), poisson(4), student_t(2), uniform])"}) {
    const AnyDistribution right = parse_distribution(spec);
    std::vector<EstimateOptions> runs{{.method = Method::mc, .n_samples = 2048},
                                      {.method = Method::cv, .n_samples = 16'384},
                                      {.n_samples = 16'384, .proposal = right},
                                      {.n_samples = 16'384}};
    if (right.dimension() == 1) {
      runs.emplace_back();
    }
    for (EstimateOptions& options : runs) {
      options.seed = 1;
      for (const double excess : {-48.0, -2.0, 0.0, 2.0, 48.0}) {
        const Unnormalized own(spec, excess);
        for (const Estimate& got :
             {kl_divergence(own, right, options), kl_divergence(right, own, options)}) {
          INFO(spec, " with the excess ", excess, ": ", got);
          CHECK(has_warning(got, "not_normalized") == (excess != 0));
          CHECK(got.interval().upper >= 0);
        }
      }
    }
  }
}

TEST_CASE("a long run finds a small fault in a class, even inside a joint") {
  const JointIndependent joint({Unnormalized("normal", 0.05), Normal()});
  const EstimateOptions options{.method = Method::mc, .n_samples = 1 << 18, .seed = 2};
  CHECK(has_warning(kl_divergence(Unnormalized("gamma(2)", 1e-4), Normal(), options),
                    "not_normalized"));
  CHECK(has_warning(
      kl_divergence(MultivariateNormal({0, 0}, Matrix{{1, 0.5}, {0.5, 1}}), joint, options),
      "not_normalized"));
  CHECK(has_warning(kl_divergence(Unnormalized("multivariate_normal([0, 1, 2])", 0.05),
                                  MultivariateNormal({9, 9, 9}), options),
                    "not_normalized"));
}

TEST_CASE("a value outside the range is warned of, and its interval meets the range") {
  const Estimate got = kl_divergence(Unnormalized("normal", -48), Normal(),
                                     {.method = Method::mc, .n_samples = 1000, .seed = 3});
  CHECK(std::abs(got.value() + 48) < 1e-9);
  CHECK(has_warning(got, "out_of_range"));
  CHECK(got.interval().upper >= 0);
}

TEST_CASE("mc stays unbiased for a near pair, and auto stays in the range") {
  const std::vector<AnyDistribution> near(400, Normal(1e-4));
  EstimateOptions options{
      .method = Method::mc, .n_samples = 256, .seed = 4, .reduction = Reduction::none};
  const Estimate each = kl_divergence(near, Normal(), options);
  CHECK(std::ranges::count_if(each.values(), [](double x) { return x < 0; }) > 150);
  CHECK(std::ranges::all_of(each.intervals(), [](Interval i) { return i.upper >= 0; }));
  CHECK(each.warnings().size() < 20);
  options.reduction = Reduction::sum;
  CHECK(kl_divergence(near, Normal(), options).warnings().empty());

  const std::vector<AnyDistribution> far(50, Normal(9));
  options = {.n_samples = 256, .seed = 5, .reduction = Reduction::none};
  CHECK(std::ranges::max(estimate(Divergence::tv(), far, Laplace(-30), options).values()) <= 1);
}

TEST_CASE("independent draws warn of a region that they have missed") {
  struct Case {
    Divergence divergence;
    const char* p;
    const char* q;
  };
  for (const Case& pair :
       {Case{Divergence::kl(), "mixture([0.9999999, 1e-7], [normal, normal(1000)])",
             "normal(0.01)"},
        Case{Divergence::renyi(10), "normal(3)", "normal"},
        Case{Divergence::renyi(0.5), "normal(30)", "logistic(-30, 0.05)"},
        Case{Divergence::kl(),
             "mixture([0.9999999, 1e-7], [multivariate_normal([0, 0]), "
             "multivariate_normal([1000, 0])])",
             "multivariate_normal([0.01, 0])"}}) {
    const AnyDistribution p = parse_distribution(pair.p);
    const AnyDistribution q = parse_distribution(pair.q);
    for (const Method method : {Method::mc, Method::cv}) {
      const Estimate got =
          estimate(pair.divergence, p, q, {.method = method, .n_samples = 4096, .seed = 6});
      INFO(pair.p, ": ", got);
      CHECK(has_warning(got, "rare_region"));
    }
  }
  const AnyDistribution rare =
      parse_distribution("mixture([0.9999999, 1e-7], [normal, normal(1000)])");
  CHECK(!kl_divergence(rare, Normal(0.01), {.n_samples = 4096, .seed = 6, .proposal = Cauchy()})
             .warnings()
             .empty());
}

}  // namespace
}  // namespace relent::test
