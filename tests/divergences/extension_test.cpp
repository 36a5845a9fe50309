// A user's own f-divergence and closed form.
#include <doctest/doctest.h>

#include <cmath>
#include <relent/relent.hpp>

#include "support/checks.hpp"

namespace relent::test {
namespace {

Divergence user_kl() {
  return Divergence::f_divergence("my-kl", [](double r) { return r * std::exp(r); });
}

TEST_CASE("f-divergences agree with the built-in ones, however far apart the pair") {
  const Divergence chi2 =
      Divergence::f_divergence("my-chi2", [](double r) { return std::expm1(r) * std::expm1(r); });
  const Divergence reverse = Divergence::f_divergence("reverse", [](double r) { return -r; });
  const Divergence tv =
      Divergence::f_divergence("my-tv", [](double r) { return std::abs(std::expm1(r)) / 2; });
  const Normal p(0, 1.3);
  for (const Normal& q : {Normal(0.2, 1), Normal(60, 1)}) {
    CHECK(estimate(user_kl(), p, q).value() == near(kl_divergence(p, q).value(), 1e-9));
    CHECK(estimate(reverse, p, q).value() == near(kl_divergence(q, p).value(), 1e-9));
    CHECK(estimate(tv, p, q).value() == near(estimate(Divergence::tv(), p, q).value(), 1e-9));
  }
  CHECK(estimate(chi2, p, Normal()).value() ==
        near(estimate(Divergence::chi2(), p, Normal()).value(), 1e-9));
  CHECK(estimate(tv, Uniform(0, 1), Uniform(0.75, 1)).value() == near(0.75, 1e-9));
}

TEST_CASE("an f-divergence works with each sampling method") {
  const double right = kl_divergence(Gamma(2.5), Gamma(3)).value();
  for (const Method method : {Method::mc, Method::cv, Method::qmc}) {
    const Estimate got = estimate(user_kl(), Gamma(2.5), Gamma(3),
                                  {.method = method, .n_samples = 20'000, .seed = 1});
    CHECK(std::abs(got.value() - right) < 7 * got.std_error());
    CHECK(got.std_error() < 0.1 * right);
  }
}

TEST_CASE("the growth of f gives it verdicts") {
  CHECK(estimate(user_kl(), Cauchy(), Normal()).warnings().at(0).code == "divergent_tail");
  CHECK(estimate(user_kl(), Normal(), Uniform()).warnings().at(0).code == "support_mismatch");
  CHECK(estimate(user_kl(), Uniform(), Uniform(0, 2)).value() == near(std::log(2), 1e-9));
}

TEST_CASE("an f that is empty or not finite is refused") {
  CHECK_REFUSES(Divergence::f_divergence("none", {}), "none: f is an empty function");
  CHECK_REFUSES(Divergence::f_divergence("root", [](double r) { return std::sqrt(r); }),
                "root: f must be finite");
}

class Shifted final : public DistributionContinuous1D {
 public:
  explicit Shifted(double mean) : mean_(mean) {}
  void draw(RandomStream& stream, Points& out) const override { Normal(mean_).draw(stream, out); }
  void log_density(const Points& points, std::span<double> out) const override {
    Normal(mean_).log_density(points, out);
  }
  [[nodiscard]] std::optional<double> closed_form(const Divergence& divergence,
                                                  const Distribution& p,
                                                  const Distribution& q) const override {
    const auto* first = dynamic_cast<const Shifted*>(&p);
    const auto* second = dynamic_cast<const Shifted*>(&q);
    if (divergence.name() != "kl" || first == nullptr || second == nullptr) {
      return std::nullopt;
    }
    return std::pow(first->mean_ - second->mean_, 2) / 2;
  }

 private:
  double mean_;
};

TEST_CASE("a user's class supplies a closed form where it has one") {
  const Estimate known = kl_divergence(Shifted(0), AnyDistribution(Shifted(3)));
  CHECK(known.method() == Method::exact);
  CHECK(known.value() == 4.5);
  CHECK(kl_divergence(Shifted(0), Normal(3)).method() == Method::quadrature);
  CHECK(estimate(Divergence::js(), Shifted(0), Shifted(3)).method() == Method::quadrature);
}

}  // namespace
}  // namespace relent::test
