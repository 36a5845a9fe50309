#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <new>
#include <vector>

#include "relent/types.hpp"

// A caching allocator: freed memory is kept for reuse, up to a bound. A training step asks for the
// same sizes each time, and fresh pages cost more than the arithmetic.
namespace relent::detail::inline tensor {

inline constexpr std::size_t block_alignment = 64;

/// Allocates uninitialised, SIMD-aligned memory. Any thread may free it, with the same `bytes`.
void* allocate_block(std::size_t bytes);
void free_block(void* block, std::size_t bytes) noexcept;

/// Decrements a reference count, and says whether that was the last reference.
inline bool drop_reference(std::atomic<Index>& ref_count) {
  // Nobody can copy from a sole owner that is being destroyed, so it needs no atomic decrement.
  return ref_count.load(std::memory_order_acquire) == 1 ||
         ref_count.fetch_sub(1, std::memory_order_acq_rel) == 1;
}

/// The reference-counted header of a tensor's elements, which follow it. Views share it.
class alignas(block_alignment) Storage {
 public:
  /// Allocates storage for `bytes` of elements, with a reference count of 1.
  static Storage* make(std::size_t bytes) {
    return new (allocate_block(sizeof(Storage) + bytes)) Storage(sizeof(Storage) + bytes);
  }

  /// Adds a reference, which `release` must drop.
  Storage* share() {
    ref_count_.fetch_add(1, std::memory_order_relaxed);
    return this;
  }
  void release() {
    if (drop_reference(ref_count_)) {
      free_block(this, bytes_);
    }
  }

  [[nodiscard]] bool is_shared() const { return ref_count_.load(std::memory_order_acquire) > 1; }
  void* elements() { return this + 1; }

 private:
  explicit Storage(std::size_t bytes) : bytes_(bytes) {}

  std::atomic<Index> ref_count_ = 1;
  std::size_t bytes_;  ///< The size of the whole block, this header included.
};

/// A standard allocator over `allocate_block`, for the small objects that every operation makes.
template <class T>
struct PoolAllocator {
  using value_type = T;

  PoolAllocator() = default;
  template <class Other>
  PoolAllocator(const PoolAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t n) { return static_cast<T*>(allocate_block(n * sizeof(T))); }
  void deallocate(T* block, std::size_t n) { free_block(block, n * sizeof(T)); }
  friend bool operator==(PoolAllocator, PoolAllocator) { return true; }
};

template <class T>
using PooledVector = std::vector<T, PoolAllocator<T>>;

/// An uninitialised array from `allocate_block`.
template <class T>
std::shared_ptr<T[]> scratch_array(Index size) {
  const std::size_t bytes = size * sizeof(T);
  return {static_cast<T*>(allocate_block(bytes)), [bytes](T* block) { free_block(block, bytes); },
          PoolAllocator<char>()};
}

}  // namespace relent::detail::inline tensor
