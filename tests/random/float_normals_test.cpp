#include "random/float_normals.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::detail {
namespace {

std::vector<float> float_draws(std::size_t n) {
  std::vector<float> draws(n);
  float_normals(11, 0, 0, draws);
  return draws;
}

TEST_CASE("float normal draws fill cells of equal probability evenly, in pairs too") {
  constexpr int cells = 16;
  const std::vector<float> draws = float_draws(1 << 20);
  const auto cell = [](float z) {
    return std::min(static_cast<int>(cells * 0.5 * std::erfc(z / std::numbers::sqrt2)), cells - 1);
  };
  // Draws 256 apart share a radius.
  for (const std::size_t lag : {1, 256, 512}) {
    std::array<std::array<int, cells>, cells> counts{};
    for (std::size_t i = 0; i < draws.size(); ++i) {
      if ((i & lag) == 0) {
        ++counts[cell(draws[i])][cell(draws[i + lag])];
      }
    }
    constexpr double expected = 0x1p19 / (cells * cells);
    double chi_square = 0;
    for (const auto& row : counts) {
      for (const int count : row) {
        chi_square += (count - expected) * (count - expected) / expected;
      }
    }
    // 255 degrees of freedom: outside these once in 1e8.
    CHECK(chi_square > 140);
    CHECK(chi_square < 415);
  }
  // 2831 are expected, give or take 53.
  CHECK(std::ranges::count_if(draws, [](float z) { return std::abs(z) > 3; }) ==
        test::near(2831, 0.11));
}

TEST_CASE("the extreme bits give the furthest float normal draw, and a finite nearest one") {
  test::for_each_target([] {
    std::array<std::uint64_t, 16> bits{};
    std::array<float, 32> draws{};
    float_normals_from_bits(16, bits.data(), draws.data());
    CHECK(draws[0] == test::near(std::sqrt(64 * std::numbers::ln2), 1e-6));
    bits.fill(~std::uint64_t{0});
    float_normals_from_bits(16, bits.data(), draws.data());
    CHECK(std::hypot(draws[0], draws[16]) < 1e-4);
  });
}

TEST_CASE("float normal draws can be taken up at any batch, and differ by seed and by id") {
  const std::vector<float> whole = float_draws(1500);
  std::vector<float> rest(whole.size() - 1024);
  const auto is_end_of_whole = [&](std::uint64_t seed, std::uint64_t id) {
    float_normals(seed, id, 1024, rest);
    return std::equal(rest.begin(), rest.end(), whole.begin() + 1024);
  };
  CHECK(is_end_of_whole(11, 0));
  CHECK_FALSE(is_end_of_whole(12, 0));
  CHECK_FALSE(is_end_of_whole(11, 1));
}

TEST_CASE("float normal draws agree on every instruction set, at any length") {
  for (const std::size_t n : {1, 31, 32, 513, 1500}) {
    const std::vector<float> first = float_draws(n);
    test::for_each_target([&] {
      CHECK(std::ranges::equal(first, float_draws(n),
                               [](float a, float b) { return std::abs(a - b) < 1e-5; }));
    });
  }
}

}  // namespace
}  // namespace relent::detail
