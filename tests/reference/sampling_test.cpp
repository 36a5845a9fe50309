#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <relent/relent.hpp>

#include "support/repeated_runs.hpp"

namespace relent::test {
namespace {

AnyDistribution even_mixture(const KnownPair& pair) {
  return parse_distribution("mixture([0.5, 0.5], [" + pair.p.spec() + ", " + pair.q.spec() + "])");
}

double heavy_tail_rate(KnownPair pair, bool hide, Index n_samples, Index runs, std::uint64_t seed) {
  if (hide) {
    pair.p = hidden(pair.p);
    pair.q = hidden(pair.q);
  }
  return repeat_runs(pair, {.method = Method::mc, .n_samples = n_samples, .seed = seed}, runs)
      .heavy_tail_rate;
}

}  // namespace

TEST_CASE("the intervals of mc cover as they claim") { check_coverage(Method::mc, 250); }

TEST_CASE("the intervals of cv cover as they claim") { check_coverage(Method::cv, 250); }

TEST_CASE("cv has less error than mc") {
  const std::vector<double> gains = gains_over_mc(Method::cv, 16);
  CHECK(gains[gains.size() / 2] >= 1.4);
  CHECK(gains.front() >= 0.5);
}

TEST_CASE("cv and importance are within five standard errors for every divergence") {
  std::uint64_t seed = 0;
  for (const char* tag : {"regular", "near", "far", "singular"}) {
    for (const KnownPair& pair : known_pairs(tag)) {
      INFO(pair.description);
      for (const EstimateOptions& options :
           {EstimateOptions{.method = Method::cv, .n_samples = 32'768, .seed = ++seed},
            EstimateOptions{.n_samples = 32'768, .seed = ++seed, .proposal = even_mixture(pair)}}) {
        const Estimate got = estimate(pair.divergence, pair.p, pair.q, options);
        INFO(got);
        CHECK(std::abs(got.value() - pair.value) <= 5 * got.std_error());
        CHECK(got.std_error() < 0.1 * pair.value + 1e-3);
      }
    }
  }
}

TEST_CASE("mc warns of heavy tails, whether or not it knows the families") {
  std::uint64_t seed = 0;
  for (const bool hide : {false, true}) {
    for (const KnownPair& pair : known_pairs("heavy")) {
      INFO(pair.description, "hidden: ", hide);
      CHECK(heavy_tail_rate(pair, hide, 65'536, 60, ++seed) >= 0.8);
    }
  }
}

TEST_CASE("mc seldom warns of a tail that is not heavy") {
  std::uint64_t seed = 0;
  const std::vector<KnownPair> pairs = known_pairs("regular");
  for (const bool hide : {false, true}) {
    for (const Index n_samples : {4096, 65'536}) {
      double total = 0;
      for (const KnownPair& pair : pairs) {
        total += heavy_tail_rate(pair, hide, n_samples, 131'072 / n_samples, ++seed);
      }
      INFO("hidden: ", hide, ", samples: ", n_samples);
      CHECK(total / static_cast<double>(pairs.size()) <= 0.02);
    }
  }
}

TEST_CASE("every method gives inf on the infinite rows, from one sample") {
  for (const char* tag : {"infinite_support", "infinite_tail"}) {
    for (const KnownPair& pair : known_pairs(tag)) {
      INFO(pair.description);
      for (const Method method : {Method::automatic, Method::exact, Method::quadrature, Method::mc,
                                  Method::cv, Method::qmc, Method::importance}) {
        EstimateOptions options{.method = method, .n_samples = 1};
        if (method == Method::importance) {
          options.proposal = even_mixture(pair);
        }
        CHECK(estimate(pair.divergence, pair.p, pair.q, options).value() == HUGE_VAL);
      }
    }
  }
}

}  // namespace relent::test
