#pragma once

#include <cstddef>
#include <memory>

// Freed memory is kept for reuse, up to a bound. A training step asks for the same sizes each time,
// and fresh pages cost more than the arithmetic.
namespace relent::detail {

/// Uninitialised, and aligned for any vector.
std::shared_ptr<void> allocate_storage(std::size_t bytes);

/// Any thread may give a block back, with the size that was asked for.
void* take_block(std::size_t bytes);
void give_back_block(void* block, std::size_t bytes);

/// For the small objects that every operation makes.
template <class T>
struct ReusingAllocator {
  using value_type = T;

  ReusingAllocator() = default;
  template <class Other>
  ReusingAllocator(const ReusingAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t n) { return static_cast<T*>(take_block(n * sizeof(T))); }
  void deallocate(T* block, std::size_t n) { give_back_block(block, n * sizeof(T)); }
  friend bool operator==(ReusingAllocator, ReusingAllocator) { return true; }
};

}  // namespace relent::detail
