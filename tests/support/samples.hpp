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

/// With each value replaced by a function of it and of its column.
template <class Change>
Sample changed(const Sample& sample, const Change& change) {
  std::vector<double> values(sample.values().begin(), sample.values().end());
  for (Index i = 0; i < std::ssize(values); ++i) {
    values[i] = change(values[i], i % sample.dimension());
  }
  return Sample(values, sample.dimension());
}

/// With one more column, which is a function of the row.
template <class Column>
Sample extended(const Sample& sample, const Column& column) {
  std::vector<double> values;
  for (Index i = 0; i < sample.size(); ++i) {
    const auto row = sample.values().subspan(i * sample.dimension(), sample.dimension());
    values.insert(values.end(), row.begin(), row.end());
    values.push_back(column(row));
  }
  return Sample(values, sample.dimension() + 1);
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
