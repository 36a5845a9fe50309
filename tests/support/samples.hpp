#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <relent/relent.hpp>
#include <string>

namespace relent::test {

inline Sample drawn(const std::string& spec, Index rows, std::uint64_t seed) {
  const AnyDistribution distribution = parse_distribution(spec);
  return Sample(distribution.rvs(rows, seed), distribution.dimension());
}

inline bool warns(const Estimate& estimate, const std::string& code) {
  return std::any_of(estimate.warnings().begin(), estimate.warnings().end(),
                     [&](const Warning& warning) { return warning.code == code; });
}

/// The truth is within five standard errors, and those are not so wide as to hold anything.
inline void check_finds(const Estimate& estimate, double truth, double widest_error) {
  CAPTURE(estimate.value());
  CAPTURE(truth);
  CHECK(std::abs(estimate.value() - truth) <= 5 * estimate.std_error());
  CHECK(estimate.std_error() < widest_error);
}

}  // namespace relent::test
