// A short run of the sweep that `scripts/bench laws` runs at length.
#include "laws/laws.hpp"

#include <doctest/doctest.h>

namespace relent::test {

TEST_CASE("random pairs obey the laws of divergences, or carry a warning") {
  LawReport report;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    check_laws(seed, 1024, report);
  }
  for (const std::string& breach : report.breaches) {
    FAIL_CHECK(breach);
  }
  REQUIRE(report.counts["auto finite"] > 300);
  // At the long run's rates, each of these bounds is passed less than once in 10,000 times.
  CHECK(report.rate("auto warned", "auto") < 0.02);
  for (const std::string method : {"mc", "cv", "qmc"}) {
    CAPTURE(method);
    CHECK(report.rate(method + " missed", method) < 0.015);
  }
}

TEST_CASE("pairs on which sampling once missed an edge or a peak obey the laws") {
  LawReport report;
  for (const std::uint64_t seed : {4556, 8065, 8850, 10269, 20275, 46527, 61883, 1000532}) {
    check_laws(seed, 4096, report);
  }
  for (const std::string& breach : report.breaches) {
    FAIL_CHECK(breach);
  }
  CHECK(report.counts["auto"] == 8);
}

}  // namespace relent::test
