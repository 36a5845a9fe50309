#include "random/xoshiro.hpp"

#include <algorithm>

#include <hwy/foreach_target.h>

#include "random/xoshiro-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline random {
namespace {

HWY_INLINE void write(Words bits, std::uint64_t* out) { hn::StoreU(bits, words, out); }

HWY_INLINE void write(Words bits, double* out) { store(uniform_of(bits), out); }

template <class Number>
HWY_INLINE void fill(const PhiloxGroup& seeds, std::span<Number> out) {
  const Index whole = std::ssize(out) / xoshiro_generators * xoshiro_generators;
  Number last[xoshiro_generators];
  for (Index lane = 0; lane < xoshiro_generators; lane += lanes) {
    Xoshiro state(seeds, lane);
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

void random_words(const PhiloxGroup& seeds, std::span<std::uint64_t> out) {
  HWY_DYNAMIC_DISPATCH(words_kernel)(seeds, out);
}

void random_uniforms(const PhiloxGroup& seeds, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(uniforms_kernel)(seeds, out);
}

}  // namespace relent::detail::inline random
#endif
