#include "math/running_sums.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "math/constants.hpp"
#include "support/targets.hpp"

namespace relent::detail {
namespace {

RunningSums sums_of(std::vector<double> values, double log_scale = 0) {
  const ScaledValues column{values.data(), log_scale};
  return {std::ssize(values), {&column, 1}};
}

}  // namespace

TEST_CASE("merged batches of any length give the mean and covariance of the whole") {
  test::for_each_target([] {
    RunningSums total;
    int next = 0;
    for (const int n : {1, 7, 8, 33, 51}) {
      std::vector<double> up;
      std::vector<double> down;
      for (int i = 0; i < n; ++i, ++next) {
        up.push_back(1e9 + next);
        down.push_back(-2.0 * next);
      }
      total.merge({n, std::vector<ScaledValues>{{up.data()}, {down.data()}}});
    }
    const double variance = 100.0 * 101 / 12;
    CHECK(total.count() == 100);
    CHECK(total.mean(0) == 1e9 + 49.5);
    CHECK(total.covariance(0, 0) == doctest::Approx(variance).epsilon(1e-12));
    CHECK(total.covariance(0, 1) == doctest::Approx(-2 * variance).epsilon(1e-12));
  });
}

TEST_CASE("an outlier in first place costs the variance no digits") {
  test::for_each_target([] {
    std::vector<double> values(512, 0.1);
    values[0] = 1.1;
    const double gap = values[0] - values[1];
    CHECK(std::abs(512 * sums_of(values).covariance(0, 0) / (gap * gap) - 1) < 1e-14);
  });
}

TEST_CASE("columns of different scales merge") {
  RunningSums total = sums_of({1, 3}, -1000);
  total.merge(sums_of({2.5, 3.5}, -1000 + log_two));
  CHECK(total.log_scale(0) == -1000 + log_two);
  CHECK(total.mean(0) == doctest::Approx(2).epsilon(1e-12));
  CHECK(total.covariance(0, 0) == doctest::Approx(5.0 / 3).epsilon(1e-12));
}

TEST_CASE("values whose squares overflow keep a finite spread") {
  const RunningSums sums = sums_of({1e300, 3e300});
  CHECK(std::log(sums.mean(0)) + sums.log_scale(0) == doctest::Approx(std::log(2e300)));
  CHECK(std::log(sums.covariance(0, 0)) / 2 + sums.log_scale(0) ==
        doctest::Approx(std::log(std::sqrt(2.0) * 1e300)));
}

TEST_CASE("an infinite value makes the mean inf in any position") {
  for (const bool first : {true, false}) {
    RunningSums total = first ? sums_of({infinity, 1}) : sums_of({1, 2});
    total.merge(sums_of({1, infinity}));
    total.merge(sums_of({1, 2}));
    CHECK(total.mean(0) == infinity);
  }
}

}  // namespace relent::detail
