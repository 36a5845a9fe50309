#include "random/philox.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline random {
namespace {

constexpr std::uint64_t multiplier_0 = 0xD2511F53;
constexpr std::uint64_t multiplier_1 = 0xCD9E8D57;
constexpr std::uint64_t key_step_0 = 0x9E3779B9;
constexpr std::uint64_t key_step_1 = 0xBB67AE85;
constexpr int rounds = 10;

// Each lane holds a 32-bit word in its low half. The high half is junk that nothing reads.
struct Counters {
  Words c0, c1, c2, c3;
};

HWY_INLINE Words multiply_low_halves(Words a, std::uint64_t b) {
#if HWY_TARGET == HWY_SCALAR
  return splat_word((hn::GetLane(a) & 0xFFFFFFFF) * b);
#else
  const hn::ScalableTag<std::uint32_t> halves;
  return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, splat_word(b)));
#endif
}

HWY_INLINE Words join(Words low, Words high) {
  return hn::Or(hn::And(low, splat_word(0xFFFFFFFF)), hn::ShiftLeft<32>(high));
}

HWY_INLINE Counters start(std::uint64_t id, Words positions) {
  return {positions, hn::ShiftRight<32>(positions), splat_word(id), splat_word(id >> 32)};
}

HWY_INLINE Counters advance(const Counters& c, std::uint64_t key, int round) {
  const Words key_0 = splat_word(key + round * key_step_0);
  const Words key_1 = splat_word((key >> 32) + round * key_step_1);
  const Words product_0 = multiply_low_halves(c.c0, multiplier_0);
  const Words product_1 = multiply_low_halves(c.c2, multiplier_1);
  return {hn::Xor3(hn::ShiftRight<32>(product_1), c.c1, key_0), product_1,
          hn::Xor3(hn::ShiftRight<32>(product_0), c.c3, key_1), product_0};
}

HWY_INLINE void write(const Counters& c, std::uint64_t* out) {
  hn::StoreU(join(c.c0, c.c1), words, out);
  hn::StoreU(join(c.c2, c.c3), words, out + counters_per_group);
}

}  // namespace

std::array<std::uint64_t, 2> single_kernel(std::uint64_t key, std::uint64_t id,
                                           std::uint64_t position) {
  Counters state = start(id, splat_word(position));
  for (int round = 0; round < rounds; ++round) {
    state = advance(state, key, round);
  }
  return {hn::GetLane(join(state.c0, state.c1)), hn::GetLane(join(state.c2, state.c3))};
}

PhiloxGroup group_kernel(std::uint64_t key, std::uint64_t id, std::uint64_t position) {
  PhiloxGroup group;
  for (Index i = 0; i < counters_per_group; i += 2 * lanes) {
    // Two independent vectors hide the latency of the multiplications.
    const Words positions = hn::Iota(words, 0) + splat_word(position + i);
    Counters first = start(id, positions);
    Counters second = start(id, positions + splat_word(lanes));
    HWY_UNROLL(10)
    for (int round = 0; round < rounds; ++round) {
      first = advance(first, key, round);
      second = advance(second, key, round);
    }
    write(first, group.data() + i);
    write(second, group.data() + i + lanes);
  }
  return group;
}

}  // namespace relent::detail::HWY_NAMESPACE::inline random
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline random {

HWY_EXPORT(single_kernel);
HWY_EXPORT(group_kernel);

std::array<std::uint64_t, 2> philox(std::uint64_t key, std::uint64_t id, std::uint64_t position) {
  return HWY_DYNAMIC_DISPATCH(single_kernel)(key, id, position);
}

PhiloxGroup philox_group(std::uint64_t key, std::uint64_t id, std::uint64_t position) {
  return HWY_DYNAMIC_DISPATCH(group_kernel)(key, id, position);
}

}  // namespace relent::detail::inline random
#endif
