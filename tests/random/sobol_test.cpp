#include "random/sobol.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <set>
#include <utility>
#include <vector>

#include "support/targets.hpp"

namespace relent::test {
namespace {

using detail::ScrambledSobol;

std::vector<double> points(std::uint64_t seed, Index coordinate, Index first, Index n) {
  RandomStream stream(seed);
  std::vector<double> u(n);
  ScrambledSobol(stream).fill(coordinate, first, u);
  return u;
}

/// How many cells of a grid over two coordinates hold one of 1024 points.
std::size_t cells_hit(Index a, Index b, Index first, int columns, int rows) {
  const std::vector<double> x = points(1, a, first, 1024);
  const std::vector<double> y = points(1, b, first, 1024);
  std::set<std::pair<int, int>> cells;
  for (std::size_t i = 0; i < x.size(); ++i) {
    cells.emplace(static_cast<int>(x[i] * columns), static_cast<int>(y[i] * rows));
  }
  return cells.size();
}

TEST_CASE("scrambled Sobol points form a net") {
  for_each_target([] {
    for (const Index first : {Index{0}, Index{3072}, Index{1} << 43}) {
      for (int columns = 1; columns <= 1024; columns *= 2) {
        CHECK(cells_hit(0, 1, first, columns, 1024 / columns) == 1024);
      }
      for (const Index coordinate : {Index{2}, Index{50}, ScrambledSobol::dimensions - 1}) {
        CHECK(cells_hit(coordinate, 0, first, 1024, 1) == 1024);
      }
      CHECK(cells_hit(2, 3, first, 16, 16) == 256);
    }
  });
}

TEST_CASE("any range of Sobol points is part of one sequence") {
  for (const Index coordinate : {Index{7}, ScrambledSobol::dimensions}) {
    const std::vector<double> whole = points(2, coordinate, 0, 700);
    for_each_target([&] {
      CHECK(points(2, coordinate, 3, 2) == std::vector(&whole[3], &whole[5]));
      CHECK(points(2, coordinate, 101, 300) == std::vector(&whole[101], &whole[401]));
    });
  }
}

TEST_CASE("the scramble is unbiased, and as accurate as Owen's") {
  // With one uniform point in each of n strata, the mean's variance is 1 / (12 n^3). A mere shift
  // of the digits would give n times as much.
  constexpr int n = 64;
  constexpr int seeds = 4000;
  double sum = 0;
  double squares = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    double error = 0;
    for (const double u : points(seed, 5, 0, n)) {
      error += (u - 0.5) * std::sqrt(12.0 * n);
    }
    sum += error;
    squares += error * error;
  }
  CHECK(std::abs(sum) < 6 * std::sqrt(seeds));
  CHECK(squares / seeds == doctest::Approx(1).epsilon(0.3).scale(0));
}

}  // namespace
}  // namespace relent::test
