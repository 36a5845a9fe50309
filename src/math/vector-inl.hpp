// The SIMD vectors that kernels are written in, and the loop that applies a kernel to arrays.
// A file with kernels includes itself once for each instruction set through
// <hwy/foreach_target.h>, so this guard toggles. distributions/families/normal.cpp shows the
// pattern. A lambda that touches a vector needs HWY_ATTR.
#if defined(RELENT_MATH_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_MATH_VECTOR_INL
#undef RELENT_MATH_VECTOR_INL
#else
#define RELENT_MATH_VECTOR_INL
#endif

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "math/constants.hpp"
#include "math/partial_vectors-inl.hpp"

#undef RELENT_HAS_AVX512
#define RELENT_HAS_AVX512 (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

inline constexpr hn::ScalableTag<double> doubles;       ///< Highway's tag for a vector of doubles.
inline constexpr hn::ScalableTag<std::uint64_t> words;  ///< The tag for as many 64-bit integers.
using V = hn::Vec<hn::ScalableTag<double>>;
using Words = hn::Vec<hn::ScalableTag<std::uint64_t>>;
using Mask = hn::Mask<hn::ScalableTag<double>>;
inline constexpr Index lanes = hn::MaxLanes(doubles);  ///< The number of doubles in a vector.

template <class N>
concept RealVector = std::same_as<N, V> || std::same_as<N, Vector<float>>;

/// x in every lane, rounded to the lanes' type. A vector passes through unchanged.
template <RealVector N>
HWY_INLINE N splat_as(double x) {
  return hn::Set(hn::DFromV<N>(), static_cast<hn::TFromV<N>>(x));
}
template <RealVector N>
HWY_INLINE N splat_as(N x) {
  return x;
}

HWY_INLINE V splat(double x) { return hn::Set(doubles, x); }  ///< x in every lane.
HWY_INLINE V splat(V x) { return x; }  ///< A vector passes through unchanged.
HWY_INLINE Words splat_word(std::uint64_t x) { return hn::Set(words, x); }  ///< x in every lane.
HWY_INLINE V load(const double* from) { return hn::LoadU(doubles, from); }
HWY_INLINE void store(V x, double* to) { hn::StoreU(x, doubles, to); }
HWY_INLINE Words bits_of(V x) { return hn::BitCast(words, x); }
HWY_INLINE V from_bits(Words x) { return hn::BitCast(doubles, x); }

HWY_INLINE V operator-(V a) { return hn::Neg(a); }
/// clang 14 checks a concept only after it has rejected an operator on two plain numbers.
template <class N>
using IfVector = std::enable_if_t<RealVector<N>, N>;
// clang-format off
template <class N, class = IfVector<N>> HWY_INLINE N operator+(N a, double b) { return a + splat_as<N>(b); }
template <class N, class = IfVector<N>> HWY_INLINE N operator+(double a, N b) { return splat_as<N>(a) + b; }
template <class N, class = IfVector<N>> HWY_INLINE N operator-(N a, double b) { return a - splat_as<N>(b); }
template <class N, class = IfVector<N>> HWY_INLINE N operator-(double a, N b) { return splat_as<N>(a) - b; }
template <class N, class = IfVector<N>> HWY_INLINE N operator*(N a, double b) { return a * splat_as<N>(b); }
template <class N, class = IfVector<N>> HWY_INLINE N operator*(double a, N b) { return splat_as<N>(a) * b; }
template <class N, class = IfVector<N>> HWY_INLINE N operator/(N a, double b) { return a / splat_as<N>(b); }
template <class N, class = IfVector<N>> HWY_INLINE N operator/(double a, N b) { return splat_as<N>(a) / b; }
template <class N, class = IfVector<N>> HWY_INLINE auto operator<(N a, double b) { return a < splat_as<N>(b); }
template <class N, class = IfVector<N>> HWY_INLINE auto operator<=(N a, double b) { return a <= splat_as<N>(b); }
template <class N, class = IfVector<N>> HWY_INLINE auto operator>(N a, double b) { return a > splat_as<N>(b); }
template <class N, class = IfVector<N>> HWY_INLINE auto operator>=(N a, double b) { return a >= splat_as<N>(b); }
template <RealVector N> HWY_INLINE auto equal(N a, double b) { return hn::Eq(a, splat_as<N>(b)); }
// clang-format on

HWY_INLINE bool all(Mask mask) { return hn::AllTrue(doubles, mask); }
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(doubles, mask); }
HWY_INLINE double sum_of_lanes(V x) { return hn::GetLane(hn::SumOfLanes(doubles, x)); }

/// Whether each lane's sign bit is set, as it is for -0 too.
HWY_INLINE Mask has_sign_bit(V x) { return hn::CopySign(splat(1), x) < 0; }

/// mask ? yes : no in each lane. `yes` and `no` may each be a vector or a number.
template <class Yes, class No>
HWY_INLINE V select(Mask mask, Yes yes, No no) {
  return hn::IfThenElse(mask, splat(yes), splat(no));
}

/// a * b + c, each a vector or a number. It is fused only where HWY_NATIVE_FMA is set.
template <class A, class B, class C>
HWY_INLINE auto mul_add(A a, B b, C c) {
  using N = std::conditional_t<RealVector<A>, A, std::conditional_t<RealVector<B>, B, C>>;
  return hn::MulAdd(splat_as<N>(a), splat_as<N>(b), splat_as<N>(c));
}

/// The polynomial with these coefficients, the constant first, by Horner's rule.
template <RealVector N, class... Rest>
HWY_INLINE N polynomial(N x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat_as<N>(first);
  } else {
    return mul_add(polynomial(x, rest...), x, first);
  }
}

/// An output parameter of a kernel: assigning a vector to it stores that vector.
template <class T>
struct VectorOut {
  T* to;  ///< Where the vector is stored.
  HWY_INLINE void operator=(Vector<T> x) const { hn::StoreU(x, Tag<T>(), to); }
};
using Out = VectorOut<double>;

/// Marks an array of `transform` as one to write.
HWY_INLINE Out into(double* array) { return {array}; }
HWY_INLINE VectorOut<float> into(float* array) { return {array}; }

namespace loop {

template <class Array>
concept FloatArray =
    std::same_as<Array, VectorOut<float>> || std::convertible_to<Array, const float*>;

/// The vector that starts at element i of an array.
HWY_INLINE V at(const double* array, Index i) { return load(array + i); }
HWY_INLINE Vector<float> at(const float* array, Index i) {
  return hn::LoadU(Tag<float>(), array + i);
}
template <class T>
HWY_INLINE VectorOut<T> at(VectorOut<T> array, Index i) {
  return {array.to + i};
}

/// Runs `kernel` on `n` elements, a multiple of Lanes. Not inlined, so a kernel is compiled once.
template <Index Lanes, class Kernel, class... Arrays>
HWY_NOINLINE HWY_FLATTEN void whole_vectors(Index n, Kernel kernel, Arrays... arrays) {
  for (Index i = 0; i < n; i += Lanes) {
    kernel(at(arrays, i)...);
  }
}

/// The same for a kernel that returns Faults. Returns whether there was none.
template <class Kernel, class... Arrays>
HWY_NOINLINE HWY_FLATTEN bool faultless_vectors(Index n, Kernel kernel, Arrays... arrays) {
  Words faults = splat_word(0);
  for (Index i = 0; i < n; i += lanes) {
    faults = hn::Or(faults, kernel(at(arrays, i)...));
  }
  return hn::AllTrue(words, hn::Eq(faults, splat_word(0)));
}

/// An input's last `n` elements, padded to a vector by repeating one, so no new slow path is taken.
/// This and PaddedOutput are not inlined, since a copy for each kernel would lengthen the build.
template <class T>
struct PaddedInput {
  HWY_NOINLINE PaddedInput(const T* from, Index n) {
    const Tag<T> tag;
    hn::StoreU(hn::IfThenElse(hn::FirstN(tag, n), load_first(from, n), hn::Set(tag, *from)), tag,
               padded);
  }
  [[nodiscard]] const T* array() const { return padded; }
  T padded[lanes_of<T>];
};

/// A whole vector of scratch, whose first `n` elements the destructor copies to `to`.
template <class T>
struct PaddedOutput {
  HWY_NOINLINE ~PaddedOutput() { store_first(at(padded, 0), to, n); }
  VectorOut<T> array() { return {padded}; }
  T* to;
  Index n;
  T padded[lanes_of<T>] = {};
};

/// Turns a Batch into its pointer, so that it is not copied.
inline const double* decay(const double* array) { return array; }
inline const float* decay(const float* array) { return array; }
template <class T>
VectorOut<T> decay(VectorOut<T> array) {
  return array;
}

/// Copies the `n` elements from `start` on into a whole vector.
template <class T>
PaddedInput<T> pad(const T* array, Index start, Index n) {
  return {array + start, n};
}
/// A whole vector of scratch that is copied back to the `n` elements from `start` on.
template <class T>
PaddedOutput<T> pad(VectorOut<T> array, Index start, Index n) {
  return {array.to + start, n};
}

}  // namespace loop

/// Calls `kernel` on each vector of `n` elements, all doubles or all floats, with a vector for each
/// input array and a VectorOut for each `into(array)`. An output may be one of the inputs. Nothing
/// past `n` is touched.
template <class Kernel, class... Arrays>
HWY_INLINE void transform(Index n, const Kernel& kernel, const Arrays&... arrays) {
  constexpr Index step = (loop::FloatArray<Arrays> && ...) ? lanes_of<float> : lanes;
  const Index rest = n % step;
  loop::whole_vectors<step>(n - rest, kernel, loop::decay(arrays)...);
  if constexpr (step > 1) {
    if (rest > 0) {
      loop::whole_vectors<step>(step, kernel,
                                loop::pad(loop::decay(arrays), n - rest, rest).array()...);
    }
  }
}

/// Not 0 in the lanes for which a kernel's result is wrong. Bits cost less to combine than masks.
using Faults = Words;

/// A fault unless least <= x < end, for bounds from 0 to inf. NaN and -0 are faults.
HWY_INLINE Faults unless_within(V x, double least, double end) {
  const Words signs = hn::Or(bits_of(x) - bits_of(splat(least)),
                             (bits_of(splat(end)) - splat_word(1)) - bits_of(x));
  return hn::And(signs, bits_of(splat(-0.0)));
}
HWY_INLINE Faults unless_positive_normal(V x) {
  return unless_within(x, smallest_normal, infinity);
}
/// A fault unless x has the bits of `value`.
HWY_INLINE Faults unless_same(V x, double value) { return bits_of(hn::Xor(x, splat(value))); }

/// `transform` on doubles, for a kernel that is right only for usual inputs and returns its Faults.
/// Returns whether there was none. If not, the caller must redo the work another way.
template <class Kernel, class... Arrays>
HWY_INLINE bool try_transform(Index n, const Kernel& kernel, const Arrays&... arrays) {
  const Index rest = n % lanes;
  const bool is_right = loop::faultless_vectors(n - rest, kernel, loop::decay(arrays)...);
  return (rest == 0 ||
          loop::faultless_vectors(lanes, kernel,
                                  loop::pad(loop::decay(arrays), n - rest, rest).array()...)) &&
         is_right;
}

/// Folds `total = step(total, a vector of each array...)` over `n` doubles, and returns the sum of
/// the total's lanes. The arrays are as for `transform`.
template <class Step, class... Arrays>
HWY_INLINE double accumulate(Index n, const Step& step, const Arrays&... arrays) {
  // Four totals, since an addition takes four cycles and a new one can start in each.
  V totals[4] = {splat(0), splat(0), splat(0), splat(0)};
  Index i = 0;
  for (; i + 4 * lanes <= n; i += 4 * lanes) {
    HWY_UNROLL(4)
    for (Index k = 0; k < 4; ++k) {
      totals[k] = step(totals[k], loop::at(arrays, i + k * lanes)...);
    }
  }
  for (; i + lanes <= n; i += lanes) {
    totals[0] = step(totals[0], loop::at(arrays, i)...);
  }
  if (i < n) {
    const V with_rest =
        step(totals[1], loop::at(loop::pad(loop::decay(arrays), i, n - i).array(), 0)...);
    totals[1] = select(hn::FirstN(doubles, n - i), with_rest, totals[1]);
  }
  return sum_of_lanes((totals[0] + totals[1]) + (totals[2] + totals[3]));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#endif
