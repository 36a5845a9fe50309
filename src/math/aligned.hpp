#pragma once

#include <hwy/aligned_allocator.h>

#include <new>

#include "relent/types.hpp"

namespace relent::detail::inline math {

using AlignedDoubles = hwy::AlignedFreeUniquePtr<double[]>;

/// Uninitialised memory that starts on a cache line.
inline AlignedDoubles allocate_aligned(Index count) {
  AlignedDoubles memory = hwy::AllocateAligned<double>(count);
  if (!memory) {
    throw std::bad_alloc();
  }
  return memory;
}

}  // namespace relent::detail::inline math
