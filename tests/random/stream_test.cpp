#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>
#include <vector>

#include "random/philox.hpp"
#include "random/xoshiro.hpp"
#include "relent/random.hpp"
#include "support/targets.hpp"

namespace relent::detail {
namespace {

double correlation_of_normals(const std::vector<double>& a, const std::vector<double>& b, int lag) {
  double sum = 0;
  for (std::size_t i = lag; i < a.size(); ++i) {
    sum += a[i] * b[i - lag];
  }
  return sum / static_cast<double>(a.size());
}

std::vector<double> normals(RandomStream stream, std::size_t n) {
  std::vector<double> z(n);
  stream.normal(z);
  return z;
}

/// One generator, a step at a time as Blackman and Vigna define it.
std::uint64_t next_xoshiro(std::array<std::uint64_t, 4>& s) {
  const std::uint64_t result = std::rotl(s[0] + s[3], 23) + s[0];
  const std::uint64_t shifted = s[1] << 17;
  s[2] ^= s[0];
  s[3] ^= s[1];
  s[1] ^= s[2];
  s[0] ^= s[3];
  s[2] ^= shifted;
  s[3] = std::rotl(s[3], 45);
  return result;
}

}  // namespace

// The three known answers for philox4x32-10 that come with the authors' Random123.
TEST_CASE("Philox gives the published answers") {
  using Answer = std::array<std::uint64_t, 2>;
  test::for_each_target([] {
    CHECK(philox(0, 0, 0) == Answer{0xe169c58d'6627e8d5, 0x9b00dbd8'bc57ac4c});
    CHECK(philox(~0ULL, ~0ULL, ~0ULL) == Answer{0x41c83b0e'408f276d, 0x6d5451fd'a20bc7c6});
    CHECK(philox(0x299f31d0'a4093822, 0x03707344'13198a2e, 0x85a308d3'243f6a88) ==
          Answer{0x94fdcceb'd16cfe09, 0x24126ea1'5001e420});
  });
}

TEST_CASE("groups hold the words of consecutive counters, across a carry") {
  test::for_each_target([] {
    constexpr std::uint64_t start = 0xFFFFFFFF - 5;
    const PhiloxGroup words = philox_group(~5ULL, ~7ULL, start);
    for (Index i = 0; i < words_per_group; ++i) {
      const Index counter = i % counters_per_group;
      CHECK(words[i] == philox(~5ULL, ~7ULL, start + counter)[i / counters_per_group]);
    }
  });
}

TEST_CASE("bulk numbers come in turn from xoshiro256++ generators that a group seeds") {
  std::array<std::uint64_t, 4> published{1, 2, 3, 4};
  for (const std::uint64_t answer : {41943041ULL, 58720359ULL, 3588806011781223ULL}) {
    CHECK(next_xoshiro(published) == answer);
  }
  test::for_each_target([] {
    const PhiloxGroup seeds = philox_group(5, 7, 32);
    std::array<std::uint64_t, 101> words{};
    std::array<double, 101> uniforms{};
    random_words(seeds, words);
    random_uniforms(seeds, uniforms);
    for (Index j = 0; j < xoshiro_generators; ++j) {
      std::array state{seeds[j], seeds[j + 8], seeds[j + 16], seeds[j + 24]};
      for (Index i = j; i < std::ssize(words); i += xoshiro_generators) {
        CHECK(words[i] == next_xoshiro(state));
        CHECK(uniforms[i] == (static_cast<double>(words[i] >> 12) + 0.5) * 0x1p-52);
      }
    }
  });
}

TEST_CASE("a child depends on its ancestry alone") {
  RandomStream used(3);
  used.uniform();
  CHECK(used.child(4)() == RandomStream(3).child(4)());

  std::set<std::uint64_t> first_words;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    first_words.insert(RandomStream(seed)());
    for (std::uint64_t i = 0; i < 10; ++i) {
      first_words.insert(RandomStream(seed).child(i)());
      for (std::uint64_t j = 0; j < 10; ++j) {
        first_words.insert(RandomStream(seed).child(i).child(j)());
      }
    }
  }
  CHECK(first_words.size() == 1110);
}

TEST_CASE("draws of any length never repeat earlier ones") {
  RandomStream stream(1);
  std::set<double> seen;
  std::size_t count = 0;
  for (const std::size_t n : {1, 63, 64, 65, 700, 3}) {
    std::vector<double> u(n);
    stream.uniform(u);
    u.push_back(stream.uniform());
    seen.insert(u.begin(), u.end());
    count += u.size();
  }
  CHECK(seen.size() == count);
  CHECK(*seen.begin() > 0);
  CHECK(*seen.rbegin() < 1);
}

TEST_CASE("normals have the normal law and are uncorrelated") {
  test::for_each_target([] {
    constexpr std::size_t n = 200'000;
    const double root = std::sqrt(n);
    std::vector<double> z = normals(RandomStream(8).child(0), n);
    for (const int lag : {1, 8, 32, 64}) {
      CHECK(std::abs(correlation_of_normals(z, z, lag)) < 6 / root);
    }
    CHECK(std::abs(correlation_of_normals(z, normals(RandomStream(8).child(1), n), 0)) < 6 / root);
    std::sort(z.begin(), z.end());
    double distance = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const double cdf = std::erfc(-z[i] / std::sqrt(2.0)) / 2;
      distance = std::max(distance, std::abs(cdf - static_cast<double>(i) / n));
    }
    CHECK(distance < 3.3 / root);  // Exceeded once in 1e9, by Dvoretzky, Kiefer and Wolfowitz.
  });
}

TEST_CASE("fresh seeds differ and survive a trip through a double") {
  const std::uint64_t seed = fresh_seed();
  CHECK(seed != fresh_seed());
  CHECK(seed < std::uint64_t{1} << 53);
}

}  // namespace relent::detail
