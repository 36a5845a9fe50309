#include "random/float_normals.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "math/batch.hpp"
#include "random/xoshiro.hpp"

#include <hwy/foreach_target.h>

#include "math/floats-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline random {

// Box and Muller (1958), arranged as for doubles in stream.cpp. `pairs` words make twice as many
// draws. The first half of the bits gives radii, 31 bits each: converting an integer keeps all of
// them where the uniform is small, which is the tail. The second gives angles and their signs.
void float_box_muller(Index pairs, const std::uint64_t* bits, float* out) {
  const auto half_word = [=](Index i) HWY_ATTR {
    return hn::LoadU(float_words, reinterpret_cast<const std::int32_t*>(bits) + i);
  };
  for (Index i = 0; i < pairs; i += float_lanes) {
    const F whole = hn::ConvertTo(floats, hn::And(half_word(i), splat_float_word(0x7FFFFFFF)));
    store(-log_of_normal(mul_add(whole, 0x1p-31, 0x1p-32)), out + i);
  }
  const F sign_bit = splat_float(-0.0);
  for (Index i = 0; i < pairs; i += float_lanes) {
    const FloatWords angle_bits = half_word(pairs + i);
    const F from_half_to_one = from_bits(
        hn::Or(hn::And(angle_bits, splat_float_word(0x7FFFFF)), bits_of(splat_float(0.5))));
    // The angle from the diagonal, over pi.
    const F r = (from_half_to_one - 0.75) + 0x1p-25;
    const F sine = r * polynomial(r * r, 3.14159264, -5.16770782, 2.54976696, -0.589075099);
    const F cosine = polynomial(r * r, 0.999999972, -4.93478803, 4.05757714, -1.30612214);
    const F radius = hn::Sqrt(load(out + i));
    const F x_sign = hn::And(from_bits(angle_bits), sign_bit);
    const F y_sign = hn::And(from_bits(hn::ShiftLeft<1>(angle_bits)), sign_bit);
    store(hn::Xor(radius, x_sign) * (cosine - sine), out + i);
    store(hn::Xor(radius, y_sign) * (cosine + sine), out + pairs + i);
  }
}

}  // namespace relent::detail::HWY_NAMESPACE::inline random
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline random {
namespace {

HWY_EXPORT(float_box_muller);

}  // namespace

void float_normals_from_bits(Index pairs, const std::uint64_t* bits, float* out) {
  HWY_DYNAMIC_DISPATCH(float_box_muller)(pairs, bits, out);
}

void float_normals(std::uint64_t seed, std::uint64_t id, Index start, std::span<float> out) {
  // Another key than that of the seed's own stream.
  const std::uint64_t key = seed ^ 0x666c6f6174696e67;
  for_each_piece(std::ssize(out), batch_size, [&](Index offset, Index n) {
    // Rounded up to the widest vector, so that every instruction set uses the words alike.
    const Index pairs = (n + 31) / 32 * 16;
    alignas(64) std::array<std::uint64_t, batch_size / 2> bits;
    random_words(philox_group(key, id, (start + offset) / batch_size * counters_per_group),
                 std::span(bits).first(pairs));
    if (2 * pairs == n) {
      float_normals_from_bits(pairs, bits.data(), out.data() + offset);
    } else {
      alignas(64) std::array<float, batch_size> padded;
      float_normals_from_bits(pairs, bits.data(), padded.data());
      std::copy_n(padded.data(), n, out.data() + offset);
    }
  });
}

}  // namespace relent::detail::inline random
#endif
