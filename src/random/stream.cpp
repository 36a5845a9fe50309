#include <algorithm>
#include <array>
#include <random>

#include "math/batch.hpp"
#include "random/philox.hpp"
#include "relent/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "random/stream.cpp"
#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {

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

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail {
namespace {

HWY_EXPORT(box_muller);

void words_to_normals(Index n, const std::uint64_t* bits, double* out) {
  HWY_DYNAMIC_DISPATCH(box_muller)(n, bits, out);
}

}  // namespace
}  // namespace detail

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
  using namespace detail;
  const auto fill = [this](Index groups, double* to) {
    philox_uniforms(key_, id_, position_, groups, to);
    position_ += groups * counters_per_group;
  };
  fill(std::ssize(out) / group_size, out.data());
  if (const Index rest = std::ssize(out) % group_size; rest > 0) {
    std::array<double, group_size> last;
    fill(1, last.data());
    std::copy_n(last.begin(), rest, out.end() - rest);
  }
}

double RandomStream::uniform() { return (static_cast<double>((*this)() >> 12) + 0.5) * 0x1p-52; }

void RandomStream::normal(std::span<double> out) {
  using namespace detail;
  for_each_piece(std::ssize(out), batch_size, [&](Index start, Index n) {
    // Rounded up to the widest vector, so that every instruction set uses the words alike.
    const Index quarter = (n + 31) / 32 * 8;
    const Index groups = (3 * quarter + group_size - 1) / group_size;
    alignas(64) std::array<std::uint64_t, 3 * batch_size / 4> bits;
    philox_words(key_, id_, position_, groups, bits.data());
    position_ += groups * counters_per_group;
    if (4 * quarter == n) {
      words_to_normals(quarter, bits.data(), out.data() + start);
    } else {
      Batch padded;
      words_to_normals(quarter, bits.data(), padded);
      std::copy_n(padded + 0, n, out.data() + start);
    }
  });
}

void RandomStream::refill() {
  static_assert(std::tuple_size_v<decltype(words_)> == detail::group_size);
  detail::philox_words(key_, id_, position_, 1, words_.data());
  position_ += detail::counters_per_group;
  unread_ = words_.size();
}

}  // namespace relent
#endif
