// What holds for `estimate` whatever the method: pairing, reductions, threads and errors.
#include <doctest/doctest.h>

#include <atomic>
#include <cmath>
#include <limits>
#include <relent/relent.hpp>
#include <sstream>
#include <thread>
#include <vector>

#include "support/checks.hpp"

namespace relent::test {
namespace {

/// A standard normal whose log density passes through `filter`.
template <class Filter>
class Filtered final : public DistributionContinuous1D {
 public:
  explicit Filtered(Filter filter) : filter_(filter) {}
  void draw(RandomStream& stream, Points& out) const override { stream.normal(out.values()); }
  void log_density(const Points& points, std::span<double> out) const override {
    Normal().log_density(points, out);
    for (Index i = 0; i < points.size(); ++i) {
      out[i] = filter_(points.values()[i], out[i]);
    }
  }

 private:
  Filter filter_;
};

class Coin final : public DistributionDiscrete1D {
 public:
  void draw(RandomStream& /*stream*/, Points& /*out*/) const override {}
  void log_density(const Points& /*points*/, std::span<double> /*out*/) const override {}
};

std::string printed(const Estimate& estimate) {
  std::ostringstream text;
  text << estimate;
  return text.str();
}

constexpr double normal_kl = 0.44314718055994531;  // Normal(0, 1) against Normal(1, 2).

}  // namespace

TEST_CASE("the same seed gives the same bits on any number of threads") {
  const std::vector<AnyDistribution> few{Gamma(0.5), Beta(2, 3), Exponential()};
  const std::vector<AnyDistribution> many(200, Gamma(2));
  const auto run = [&](Index threads) {
    std::vector<double> numbers;
    const auto add = [&](const Divergence& divergence, const Side& p, Index n_samples) {
      const Estimate e = estimate(divergence, p, Lognormal(0.8),
                                  {Method::mc, n_samples, 11, threads, Reduction::sum});
      numbers.insert(numbers.end(), {e.value(), e.std_error(), e.interval().upper});
    };
    add(Divergence::kl(), Gamma(2.5), 3'000'017);
    add(Divergence::js(0.3), few, 200'001);
    add(Divergence::kl(), many, 1000);
    return numbers;
  };
  const std::vector<double> alone = run(1);
  for (const Index threads : {2, 3, 7}) {
    CHECK(run(threads) == alone);
  }
}

TEST_CASE("a fresh seed is reported, and repeats the run") {
  const Estimate first = kl_divergence(Normal(), Laplace(), {.method = Method::mc});
  const auto again = [](std::uint64_t seed) {
    return kl_divergence(Normal(), Laplace(), {.method = Method::mc, .seed = seed}).value();
  };
  CHECK(first.n_samples() == 1 << 20);
  CHECK(again(first.seed()) == first.value());
  CHECK(again(first.seed() + 1) != first.value());
}

TEST_CASE("the standard error is the spread of repeats, and the interval covers 95% of them") {
  constexpr int repeats = 4000;
  const std::vector<Normal> copies(repeats, Normal(0, 1));
  const Estimate e = kl_divergence(
      copies, Normal(1, 2),
      {.method = Method::mc, .n_samples = 1000, .seed = 2, .reduction = Reduction::none});
  const std::vector<double> values = e.values();
  const std::vector<double> errors = e.std_errors();
  const std::vector<Interval> intervals = e.intervals();
  double squares = 0;
  double covered = 0;
  for (int i = 0; i < repeats; ++i) {
    squares += std::pow((values[i] - normal_kl) / errors[i], 2);
    covered += intervals[i].lower <= normal_kl && normal_kl <= intervals[i].upper ? 1 : 0;
  }
  CHECK(squares / repeats == near(1, 0.15));
  CHECK(covered / repeats == near(0.95, 0.022));
}

TEST_CASE("reductions combine values and errors") {
  const auto run = [](Reduction reduction) {
    return kl_divergence(
        {Normal(), Gamma(2)}, Laplace(),
        {.method = Method::mc, .n_samples = 500, .seed = 3, .reduction = reduction});
  };
  const std::vector<double> values = run(Reduction::none).values();
  const std::vector<double> errors = run(Reduction::none).std_errors();
  CHECK(run(Reduction::sum).value() == near(values[0] + values[1], 1e-15));
  CHECK(run(Reduction::sum).std_error() == near(std::hypot(errors[0], errors[1]), 1e-14));
  CHECK(run(Reduction::mean).value() == near((values[0] + values[1]) / 2, 1e-15));
  CHECK(run(Reduction::mean).std_error() == near(std::hypot(errors[0], errors[1]) / 2, 1e-14));
}

TEST_CASE("auto takes a closed form, unless samples are asked for") {
  const Estimate exact = kl_divergence(Normal(0, 1), Normal(1, 2));
  CHECK(exact.method() == Method::exact);
  CHECK(exact.value() == near(normal_kl, 1e-15));
  CHECK(exact.n_samples() == 0);
  CHECK(kl_divergence(Normal(0, 1), Normal(1, 2), {.n_samples = 1000}).n_samples() > 0);
  CHECK(kl_divergence({Normal(), Gamma(2)}, Normal()).method() == Method::mixed);
  CHECK_REFUSES(kl_divergence(Gamma(2), Cauchy(), {.method = Method::exact}),
                "no known closed form");
}

TEST_CASE("the weights of js are crossed") {
  const Normal p(0, 1);
  const Normal q(1, 2);
  CHECK(estimate(Divergence::js(0), p, q).value() == kl_divergence(p, q).value());
  CHECK(estimate(Divergence::js(1), p, q).value() == kl_divergence(q, p).value());
  CHECK(
      estimate(Divergence::js(0.3), Uniform(0, 1), Uniform(2, 1), {.method = Method::mc}).value() ==
      near(-0.7 * std::log(0.3) - 0.3 * std::log(0.7), 1e-14));
}

TEST_CASE("mass outside q's support gives inf, though no sample falls there") {
  const Estimate e = kl_divergence({Uniform(), Normal()}, Uniform(-5, 10),
                                   {.method = Method::mc, .n_samples = 1000, .seed = 1});
  CHECK(e.value() == HUGE_VAL);
  CHECK(e.std_error() == 0);
  CHECK(e.interval() == Interval{HUGE_VAL, HUGE_VAL});
  REQUIRE(e.warnings().size() == 1);
  CHECK(e.warnings()[0].code == "support_mismatch");
  CHECK(e.warnings()[0].pair == 1);
}

TEST_CASE("a draw where a user's q has no mass gives inf") {
  const Filtered half([](double x, double log_pdf) { return x < 0 ? -HUGE_VAL : log_pdf; });
  const Estimate e = kl_divergence(Normal(), half, {.method = Method::mc, .n_samples = 10'000});
  CHECK(e.interval() == Interval{HUGE_VAL, HUGE_VAL});
  CHECK(e.warnings().at(0).code == "support_mismatch");
}

TEST_CASE("peaks far narrower than their distance from 0, and huge values, keep their digits") {
  const EstimateOptions options{.method = Method::mc, .n_samples = 100'000, .seed = 4};
  const Estimate narrow = kl_divergence(Normal(1e9, 1e-12), Normal(1e9, 2e-12), options);
  CHECK(std::abs(narrow.value() - (std::log(2) - 0.375)) < 5.5 * narrow.std_error());
  const Estimate huge = kl_divergence(Normal(0, 1e100), Normal(), options);
  CHECK(std::abs(huge.value() - 5e199) < 5.5 * huge.std_error());
  CHECK(huge.std_error() == near(5e199 * std::sqrt(2e-5), 0.05));
}

TEST_CASE("one sample has an unbounded error") {
  const Estimate e = kl_divergence(Normal(), Laplace(), {.method = Method::mc, .n_samples = 1});
  CHECK(std::isfinite(e.value()));
  CHECK(e.interval() == Interval{-HUGE_VAL, HUGE_VAL});
}

TEST_CASE("a user's exception reaches the caller from another thread") {
  struct Mine {};
  const std::thread::id caller = std::this_thread::get_id();
  const Filtered faulty([caller](double /*x*/, double log_pdf) {
    return std::this_thread::get_id() == caller ? log_pdf : throw Mine();
  });
  const EstimateOptions options{.method = Method::mc, .n_samples = 1'000'000'000, .threads = 3};
  CHECK_THROWS_AS(kl_divergence(faulty, Normal(), options), Mine);
}

TEST_CASE("a NaN density is an error that shows where") {
  const Filtered faulty([](double x, double log_pdf) { return x > 2 ? std::nan("") : log_pdf; });
  CHECK_REFUSES(kl_divergence(Normal(), faulty, {.method = Method::mc}),
                "the log density of q is nan at");
}

TEST_CASE("bad arguments are refused with the cause and the value") {
  const Normal n;
  CHECK_REFUSES(Divergence::js(1.25), "alpha must be in [0, 1], but it is 1.25");
  CHECK_REFUSES(Divergence::geometric_js(std::nan("")), "nan");
  CHECK_REFUSES(Divergence::named("kl", 0.5), "kl has no alpha");
  CHECK_REFUSES(parse_reduction("meen"), "did you mean 'mean'");
  CHECK_REFUSES(kl_divergence(n, n, {.n_samples = 0}), "n_samples must be at least 1, but it is 0");
  CHECK_REFUSES(kl_divergence(n, n, {.n_samples = limits::samples + 1}), "limit of 10000000000000");
  CHECK_REFUSES(kl_divergence(n, n, {.threads = 1025}), "limit of 1024");
  CHECK_REFUSES(kl_divergence(n, n, {.method = Method::mixed}), "mixed");
  CHECK_REFUSES(kl_divergence(std::vector<AnyDistribution>{}, n), "p is an empty list");
  CHECK_REFUSES(kl_divergence({n, n}, {n, n, n}), "p has 2 items and q has 3");
  CHECK_REFUSES(kl_divergence({n, Coin()}, n), "pair 1: p and q must be on the same kind of space");
}

TEST_CASE("an estimate prints to the digits that its error supports") {
  CHECK(printed(kl_divergence(Normal(0, 1), Normal(1, 2))) == "0.443147180559945\nmethod exact");
  const std::string text =
      printed(kl_divergence(Normal(0, 1), Normal(1, 2), {.method = Method::mc, .seed = 7}));
  CHECK(text.substr(0, 4) == "0.44");
  CHECK(text.substr(7, 31) == " +/- 0.00057, 95% interval [0.4");
  CHECK(text.ends_with("]\nmethod mc, 1048576 samples, seed 7"));
}

}  // namespace relent::test
