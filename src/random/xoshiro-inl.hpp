// The generators of random/xoshiro.hpp as vectors, for kernels that use each word as it is made.
#if defined(RELENT_RANDOM_XOSHIRO_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_RANDOM_XOSHIRO_INL
#undef RELENT_RANDOM_XOSHIRO_INL
#else
#define RELENT_RANDOM_XOSHIRO_INL
#endif

#include "math/vector-inl.hpp"
#include "random/xoshiro.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline random {

/// A generator in each lane.
class Xoshiro {
 public:
  /// The generators from number `first` on.
  HWY_INLINE Xoshiro(const PhiloxGroup& seeds, Index first)
      : s0_(hn::LoadU(words, &seeds[first])),
        s1_(hn::LoadU(words, &seeds[first + xoshiro_generators])),
        s2_(hn::LoadU(words, &seeds[first + 2 * xoshiro_generators])),
        s3_(hn::LoadU(words, &seeds[first + 3 * xoshiro_generators])) {}

  HWY_INLINE Words next() {
    const Words result = hn::RotateRight<64 - 23>(s0_ + s3_) + s0_;
    const Words mixed = hn::Xor(s1_, s3_);
    const Words shifted = hn::ShiftLeft<17>(s1_);
    s1_ = hn::Xor3(s0_, s2_, s1_);
    s2_ = hn::Xor3(s0_, s2_, shifted);
    s0_ = hn::Xor(s0_, mixed);
    s3_ = hn::RotateRight<64 - 45>(mixed);
    return result;
  }

 private:
  Words s0_, s1_, s2_, s3_;
};

/// (k + 1/2) / 2^52, where k is the top 52 bits.
HWY_INLINE V uniform_of(Words bits) {
  return from_bits(hn::Or(hn::ShiftRight<12>(bits), bits_of(splat(1)))) - (1 - 0x1p-53);
}

}  // namespace relent::detail::HWY_NAMESPACE::inline random
HWY_AFTER_NAMESPACE();

#endif
