#include "random/xoshiro.hpp"

#include <algorithm>

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline random {
namespace {

/// A generator in each lane.
struct Xoshiro {
  HWY_INLINE Words next() {
    const Words result = hn::RotateRight<64 - 23>(s0 + s3) + s0;
    const Words mixed = hn::Xor(s1, s3);
    *this = {hn::Xor(s0, mixed), hn::Xor3(s0, s2, s1), hn::Xor3(s0, s2, hn::ShiftLeft<17>(s1)),
             hn::RotateRight<64 - 45>(mixed)};
    return result;
  }

  Words s0, s1, s2, s3;
};

HWY_INLINE void write(Words bits, std::uint64_t* out) { hn::StoreU(bits, words, out); }

HWY_INLINE void write(Words bits, double* out) {
  const V from_one_to_two = from_bits(hn::Or(hn::ShiftRight<12>(bits), bits_of(splat(1))));
  store(from_one_to_two - (1 - 0x1p-53), out);
}

template <class Number>
HWY_INLINE void fill(const PhiloxGroup& seeds, std::span<Number> out) {
  const Index whole = std::ssize(out) / xoshiro_generators * xoshiro_generators;
  Number last[xoshiro_generators];
  for (Index lane = 0; lane < xoshiro_generators; lane += lanes) {
    const std::uint64_t* seed = seeds.data() + lane;
    Xoshiro state{hn::LoadU(words, seed), hn::LoadU(words, seed + xoshiro_generators),
                  hn::LoadU(words, seed + 2 * xoshiro_generators),
                  hn::LoadU(words, seed + 3 * xoshiro_generators)};
    HWY_UNROLL(2)
    for (Index i = 0; i < whole; i += xoshiro_generators) {
      write(state.next(), out.data() + i + lane);
    }
    write(state.next(), last + lane);
  }
  std::copy_n(last, std::ssize(out) - whole, out.data() + whole);
}

}  // namespace

void words_kernel(const PhiloxGroup& seeds, std::span<std::uint64_t> out) { fill(seeds, out); }

void uniforms_kernel(const PhiloxGroup& seeds, std::span<double> out) { fill(seeds, out); }

}  // namespace relent::detail::HWY_NAMESPACE::inline random
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline random {

HWY_EXPORT(words_kernel);
HWY_EXPORT(uniforms_kernel);

void random_words(std::uint64_t key, std::uint64_t id, std::uint64_t position,
                  std::span<std::uint64_t> out) {
  HWY_DYNAMIC_DISPATCH(words_kernel)(philox_group(key, id, position), out);
}

void random_uniforms(std::uint64_t key, std::uint64_t id, std::uint64_t position,
                     std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(uniforms_kernel)(philox_group(key, id, position), out);
}

}  // namespace relent::detail::inline random
#endif
