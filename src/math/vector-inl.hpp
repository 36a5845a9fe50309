// The vector type that kernels are written in, and the loop that applies them to arrays.
//
// A file with kernels includes itself once for each instruction set through
// <hwy/foreach_target.h>, so this guard toggles. distributions/families/normal.cpp shows the
// pattern. A lambda that touches a vector needs HWY_ATTR.
#if defined(RELENT_MATH_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_MATH_VECTOR_INL
#undef RELENT_MATH_VECTOR_INL
#else
#define RELENT_MATH_VECTOR_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>

#include "math/constants.hpp"
#include "relent/types.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<double> doubles;
inline constexpr hn::ScalableTag<std::uint64_t> words;
using V = hn::Vec<hn::ScalableTag<double>>;
using Words = hn::Vec<hn::ScalableTag<std::uint64_t>>;
using Mask = hn::Mask<hn::ScalableTag<double>>;
inline constexpr Index lanes = hn::MaxLanes(doubles);

HWY_INLINE V splat(double x) { return hn::Set(doubles, x); }
HWY_INLINE V splat(V x) { return x; }
HWY_INLINE Words splat_word(std::uint64_t x) { return hn::Set(words, x); }
HWY_INLINE V load(const double* from) { return hn::LoadU(doubles, from); }
HWY_INLINE void store(V x, double* to) { hn::StoreU(x, doubles, to); }
HWY_INLINE Words bits_of(V x) { return hn::BitCast(words, x); }
HWY_INLINE V from_bits(Words x) { return hn::BitCast(doubles, x); }

HWY_INLINE V operator-(V a) { return hn::Neg(a); }
HWY_INLINE V operator+(V a, double b) { return a + splat(b); }
HWY_INLINE V operator+(double a, V b) { return splat(a) + b; }
HWY_INLINE V operator-(V a, double b) { return a - splat(b); }
HWY_INLINE V operator-(double a, V b) { return splat(a) - b; }
HWY_INLINE V operator*(V a, double b) { return a * splat(b); }
HWY_INLINE V operator*(double a, V b) { return splat(a) * b; }
HWY_INLINE V operator/(V a, double b) { return a / splat(b); }
HWY_INLINE V operator/(double a, V b) { return splat(a) / b; }
HWY_INLINE Mask operator<(V a, double b) { return a < splat(b); }
HWY_INLINE Mask operator<=(V a, double b) { return a <= splat(b); }
HWY_INLINE Mask operator>(V a, double b) { return a > splat(b); }
HWY_INLINE Mask operator>=(V a, double b) { return a >= splat(b); }
HWY_INLINE Mask equal(V a, double b) { return hn::Eq(a, splat(b)); }

HWY_INLINE bool all(Mask mask) { return hn::AllTrue(doubles, mask); }
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(doubles, mask); }
HWY_INLINE double sum_of_lanes(V x) { return hn::GetLane(hn::SumOfLanes(doubles, x)); }

/// True for -0 too.
HWY_INLINE Mask has_sign_bit(V x) { return hn::CopySign(splat(1), x) < 0; }

/// Each argument after the mask may be a vector or a number.
template <class Yes, class No>
HWY_INLINE V select(Mask mask, Yes yes, No no) {
  return hn::IfThenElse(mask, splat(yes), splat(no));
}

/// a * b + c, each a vector or a number. It is fused only where HWY_NATIVE_FMA is set.
template <class A, class B, class C>
HWY_INLINE V mul_add(A a, B b, C c) {
  return hn::MulAdd(splat(a), splat(b), splat(c));
}

/// The polynomial with these coefficients, the constant first.
template <class... Rest>
HWY_INLINE V polynomial(V x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat(first);
  } else {
    return mul_add(polynomial(x, rest...), x, first);
  }
}

/// What a kernel assigns a result to.
struct Out {
  double* to;
  HWY_INLINE void operator=(V x) const { store(x, to); }
};

/// Marks an array of `transform` as one to write.
HWY_INLINE Out into(double* array) { return {array}; }

namespace loop {

HWY_INLINE V at(const double* array, Index i) { return load(array + i); }
HWY_INLINE Out at(Out array, Index i) { return {array.to + i}; }

// Not inlined, so that a kernel is compiled once although `transform` runs it twice.
template <class Kernel, class... Arrays>
HWY_NOINLINE HWY_FLATTEN void whole_vectors(Index n, Kernel kernel, Arrays... arrays) {
  for (Index i = 0; i < n; i += lanes) {
    kernel(at(arrays, i)...);
  }
}

// The spare lanes repeat a real element, so they take no slow path that it would not take.
struct PaddedInput {
  PaddedInput(const double* from, Index n) {
    for (Index i = 0; i < lanes; ++i) {
      padded[i] = from[std::min(i, n - 1)];
    }
  }
  [[nodiscard]] const double* array() const { return padded; }
  double padded[lanes];
};

struct PaddedOutput {
  ~PaddedOutput() { std::copy_n(padded, n, to); }
  Out array() { return {padded}; }
  double* to;
  Index n;
  double padded[lanes] = {};
};

inline PaddedInput pad(const double* array, Index start, Index n) { return {array + start, n}; }
inline PaddedOutput pad(Out array, Index start, Index n) { return {array.to + start, n}; }
inline const double* plain(const double* array) { return array; }
inline Out plain(Out array) { return array; }

}  // namespace loop

/// Calls `kernel` on each vector of `n` elements, with a V for each input array and an Out for each
/// `into(array)`. An output may be one of the inputs. Nothing past `n` is touched.
template <class Kernel, class... Arrays>
HWY_INLINE void transform(Index n, const Kernel& kernel, const Arrays&... arrays) {
  const Index rest = n % lanes;
  loop::whole_vectors(n - rest, kernel, loop::plain(arrays)...);
  if (rest > 0) {
    loop::whole_vectors(lanes, kernel, loop::pad(arrays, n - rest, rest).array()...);
  }
}

/// The sum of what `total = step(total, a vector of each array...)` gathers over `n` elements. The
/// arrays are as for `transform`.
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
    const V with_rest = step(totals[1], loop::at(loop::pad(arrays, i, n - i).array(), 0)...);
    totals[1] = select(hn::FirstN(doubles, n - i), with_rest, totals[1]);
  }
  return sum_of_lanes((totals[0] + totals[1]) + (totals[2] + totals[3]));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#endif
