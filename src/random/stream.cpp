#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "random/xoshiro.hpp"
#include "relent/random.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"
#include "random/xoshiro-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline random {

namespace {

/// Replaces -log u at `x` by a normal, and writes another to `y`. The top two of `bits` give the
/// quadrant, and the next 30 the angle within it.
HWY_INLINE void write_pair(Words bits, double* x, double* y) {
  const V sign_bit = splat(-0.0);
  const V radius = hn::Xor(hn::Sqrt(load(x)), hn::And(from_bits(bits), sign_bit));
  const Words mantissa = hn::And(hn::ShiftRight<10>(bits), splat_word(0x3FFF'FFFFULL << 22));
  const V r = from_bits(hn::Or(mantissa, bits_of(splat(0.5)))) - (0.75 - 0x1p-32);
  // sin(pi r) and cos(pi r) to 6e-14, far below the spacing of the angles. r is from the diagonal.
  const V z = r * r;
  const V sine_over_r = polynomial(z, 3.14159265358978, -5.167712780034472, 2.550164036983873,
                                   -0.5992643317066507, 0.08213978370301755, -0.007283479061923398);
  const V along =
      radius * polynomial(z, 0.9999999999999444, -4.934802200480637, 4.0587121144592695,
                          -1.3352619521436573, 0.23530540466021305, -0.025447386478401165);
  store(hn::NegMulAdd(radius * r, sine_over_r, along), x);
  store(hn::Xor(mul_add(radius * r, sine_over_r, along), hn::And(from_bits(bits + bits), sign_bit)),
        y);
}

}  // namespace

// Box and Muller (1958), which has no branch and so suits vectors. Three words make four draws. A
// radius has 52 bits and reaches 8.6. Two passes keep each chain of operations short.
HWY_FLATTEN void box_muller(const PhiloxGroup& seeds, Index n, double* out) {
  constexpr Index row = xoshiro_generators;
  std::array<double, 4 * row> last;
  for (Index first = 0; first < row; first += lanes) {
    const auto rows_at = [&](Index i) {
      return (i + 4 * row <= n ? out + i : last.data()) + first;
    };
    Xoshiro generators(seeds, first);
    for (Index i = 0; i < n; i += 4 * row) {
      store(-log_of_normal(uniform_of(generators.next())), rows_at(i));
      store(-log_of_normal(uniform_of(generators.next())), rows_at(i) + row);
    }
    for (Index i = 0; i < n; i += 4 * row) {
      double* rows = rows_at(i);
      const Words angles = generators.next();
      write_pair(angles, rows, rows + 2 * row);
      write_pair(hn::ShiftLeft<32>(angles), rows + row, rows + 3 * row);
    }
  }
  const Index rest = n % (4 * row);
  std::copy_n(last.data(), rest, out + n - rest);
}

}  // namespace relent::detail::HWY_NAMESPACE::inline random
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline random {
namespace {

HWY_EXPORT(box_muller);

void random_normals(const PhiloxGroup& seeds, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(box_muller)(seeds, std::ssize(out), out.data());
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

detail::PhiloxGroup RandomStream::detail_seeds() {
  return detail::philox_group(key_, id_,
                              std::exchange(position_, position_ + detail::counters_per_group));
}

void RandomStream::uniform(std::span<double> out) { detail::random_uniforms(detail_seeds(), out); }

double RandomStream::uniform() { return (static_cast<double>((*this)() >> 12) + 0.5) * 0x1p-52; }

void RandomStream::normal(std::span<double> out) { detail::random_normals(detail_seeds(), out); }

void RandomStream::refill() {
  detail::random_words(detail_seeds(), words_);
  unread_ = words_.size();
}

}  // namespace relent
#endif
