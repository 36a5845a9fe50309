// Vectors of floats or doubles at the end of an array, past which nothing may be touched.
#if defined(RELENT_MATH_PARTIAL_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_MATH_PARTIAL_VECTORS_INL
#undef RELENT_MATH_PARTIAL_VECTORS_INL
#else
#define RELENT_MATH_PARTIAL_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "relent/types.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
constexpr Index lanes_of = hn::MaxLanes(Tag<T>());

/// Loads the first `count` lanes from memory, and zeros any that are left.
template <class T>
HWY_INLINE Vector<T> load_first(const T* from, Index count) {
  if (count >= lanes_of<T>) {
    return hn::LoadU(Tag<T>(), from);
  }
#if HWY_MEM_OPS_MIGHT_FAULT
  T padded[lanes_of<T>] = {};
  std::copy_n(from, count, padded);
  return hn::LoadU(Tag<T>(), padded);
#else
  return hn::MaskedLoad(hn::FirstN(Tag<T>(), count), Tag<T>(), from);
#endif
}

template <class T>
HWY_INLINE void store_first(Vector<T> x, T* to, Index count) {
  if (count >= lanes_of<T>) {
    hn::StoreU(x, Tag<T>(), to);
    return;
  }
#if HWY_MEM_OPS_MIGHT_FAULT
  T padded[lanes_of<T>];
  hn::StoreU(x, Tag<T>(), padded);
  std::copy_n(padded, count, to);
#else
  hn::BlendedStore(x, hn::FirstN(Tag<T>(), count), Tag<T>(), to);
#endif
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#endif
