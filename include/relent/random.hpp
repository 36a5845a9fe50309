#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace relent {

/// A seed from the system's entropy. It is below 2^53, so a JSON reader keeps every digit.
std::uint64_t fresh_seed();

/// A stream of random numbers: xoshiro256++, seeded by Philox4x32-10. It is also a uniform random
/// bit generator, so it drives the distributions of <random>. Give each thread its own stream.
class RandomStream {
 public:
  using result_type = std::uint64_t;

  explicit RandomStream(std::uint64_t seed) : RandomStream(seed, 0) {}

  /// An independent stream. It depends on `index` and on this stream's seed and ancestry, and not
  /// on what has been drawn.
  [[nodiscard]] RandomStream child(std::uint64_t index) const;

  /// Uniform draws, strictly between 0 and 1. For each draw u, 1 - u is exact.
  void uniform(std::span<double> out);
  double uniform();

  /// Standard normal draws.
  void normal(std::span<double> out);

  /// 64 random bits.
  result_type operator()() {
    if (unread_ == 0) {
      refill();
    }
    return words_[--unread_];
  }
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  // For the library, and not part of the interface.
  /// The states of eight new generators.
  [[nodiscard]] std::array<std::uint64_t, 32> detail_seeds();

 private:
  RandomStream(std::uint64_t key, std::uint64_t id) : key_(key), id_(id) {}
  void refill();

  std::uint64_t key_;
  std::uint64_t id_;
  std::uint64_t position_ = 0;
  std::size_t unread_ = 0;
  std::array<std::uint64_t, 64> words_{};
};

}  // namespace relent
