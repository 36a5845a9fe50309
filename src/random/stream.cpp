#include <algorithm>
#include <array>
#include <random>

#include "math/batch.hpp"
#include "random/xoshiro.hpp"
#include "relent/random.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline random {

namespace {

/// A point of the first quadrant at sqrt(2) `radius`, reflected by the two lowest bits of `signs`.
HWY_INLINE void write_pair(V radius, Words angle_bits, Words signs, double* x, double* y) {
  const V sign_bit = splat(-0.0);
  const SinCos from_diagonal =
      sin_cos_pi_near_zero(from_bits(hn::Or(angle_bits, bits_of(splat(0.5)))) - (0.75 - 0x1p-34));
  const V x_radius = hn::Xor(radius, from_bits(hn::ShiftLeft<63>(signs)));
  const V y_radius = hn::Xor(radius, hn::And(from_bits(hn::ShiftLeft<62>(signs)), sign_bit));
  store(x_radius * (from_diagonal.cos - from_diagonal.sin), x);
  store(y_radius * (from_diagonal.cos + from_diagonal.sin), y);
}

}  // namespace

// Box and Muller (1958): no branch and no table, which suits vectors. 3 n words make 4 n draws. A
// radius has 52 bits and reaches 8.6, and an angle has 34.
void box_muller(Index n, const std::uint64_t* bits, double* out) {
  const auto word = [=](Index i) HWY_ATTR { return hn::LoadU(words, bits + i); };
  for (Index i = 0; i < 2 * n; i += lanes) {
    const V from_one_to_two = from_bits(hn::Or(hn::ShiftRight<12>(word(i)), bits_of(splat(1))));
    store(-log_of_normal(from_one_to_two - (1 - 0x1p-53)), out + i);
  }
  const Words angle_mask = splat_word(std::uint64_t{0xFFFFFFFF} << 20);
  for (Index i = 0; i < n; i += lanes) {
    const Words angles = word(2 * n + i);
    write_pair(hn::Sqrt(load(out + i)), hn::And(hn::ShiftLeft<20>(angles), angle_mask), word(i),
               out + i, out + 2 * n + i);
    write_pair(hn::Sqrt(load(out + n + i)), hn::And(hn::ShiftRight<12>(angles), angle_mask),
               word(n + i), out + n + i, out + 3 * n + i);
  }
}

}  // namespace relent::detail::HWY_NAMESPACE::inline random
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline random {
namespace {

HWY_EXPORT(box_muller);

void words_to_normals(Index n, const std::uint64_t* bits, double* out) {
  HWY_DYNAMIC_DISPATCH(box_muller)(n, bits, out);
}

}  // namespace
}  // namespace detail::inline random

std::uint64_t fresh_seed() {
  thread_local std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>(0, (std::uint64_t{1} << 53) - 1)(entropy);
}

RandomStream RandomStream::child(std::uint64_t index) const {
  // Another key than the draws use, so that a child's identity is not among its parent's numbers.
  constexpr std::uint64_t child_key = 0x6368696c6472656e;
  const auto identity = detail::philox(key_ ^ child_key, id_, index);
  return {identity[0], identity[1]};
}

void RandomStream::uniform(std::span<double> out) {
  detail::random_uniforms(key_, id_, position_, out);
  position_ += detail::counters_per_group;
}

double RandomStream::uniform() { return (static_cast<double>((*this)() >> 12) + 0.5) * 0x1p-52; }

void RandomStream::normal(std::span<double> out) {
  using namespace detail;
  // A batch with spare candidates for rejection is still one piece.
  constexpr Index piece = 2 * batch_size;
  for_each_piece(std::ssize(out), piece, [&](Index start, Index n) {
    // Rounded up to the widest vector, so that every instruction set uses the words alike.
    const Index quarter = (n + 31) / 32 * 8;
    alignas(64) std::array<std::uint64_t, 3 * piece / 4> bits;
    random_words(key_, id_, position_, std::span(bits).first(3 * quarter));
    position_ += counters_per_group;
    if (4 * quarter == n) {
      words_to_normals(quarter, bits.data(), out.data() + start);
    } else {
      alignas(64) std::array<double, piece> padded;
      words_to_normals(quarter, bits.data(), padded.data());
      std::copy_n(padded.data(), n, out.data() + start);
    }
  });
}

void RandomStream::refill() {
  detail::random_words(key_, id_, position_, words_);
  position_ += detail::counters_per_group;
  unread_ = words_.size();
}

}  // namespace relent
#endif
