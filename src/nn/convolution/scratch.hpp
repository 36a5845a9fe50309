#pragma once

#include <memory>

#include "relent/types.hpp"
#include "tensor/storage.hpp"

namespace relent::detail::inline convolution {

/// An uninitialised array from the tensors' caching allocator.
template <class T>
std::shared_ptr<T[]> scratch(Index size) {
  return std::static_pointer_cast<T[]>(allocate_storage(size * sizeof(T)));
}

}  // namespace relent::detail::inline convolution
