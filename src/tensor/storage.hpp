#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <new>
#include <vector>

#include "relent/types.hpp"

// Freed memory is kept for reuse, up to a bound. A training step asks for the same sizes each time,
// and fresh pages cost more than the arithmetic.
namespace relent::detail::inline tensor {

inline constexpr std::size_t block_alignment = 64;

/// Uninitialised, and aligned for any vector. Any thread may give a block back, with the size that
/// was asked for.
void* take_block(std::size_t bytes);
void give_back_block(void* block, std::size_t bytes) noexcept;

/// A block that gives itself back.
std::shared_ptr<void> allocate_storage(std::size_t bytes);

/// Takes one from a count of holders, and says whether that was the last.
inline bool drop_holder(std::atomic<Index>& holders) {
  // Nobody can copy from a sole holder as it goes, so it needs no locked instruction.
  return holders.load(std::memory_order_acquire) == 1 ||
         holders.fetch_sub(1, std::memory_order_acq_rel) == 1;
}

/// The start of a block of elements, which a tensor shares with its views.
class alignas(block_alignment) Storage {
 public:
  /// With one holder.
  static Storage* make(std::size_t bytes) {
    return new (take_block(sizeof(Storage) + bytes)) Storage(sizeof(Storage) + bytes);
  }

  Storage* share() {
    holders_.fetch_add(1, std::memory_order_relaxed);
    return this;
  }
  void release() {
    if (drop_holder(holders_)) {
      give_back_block(this, bytes_);
    }
  }

  [[nodiscard]] bool is_shared() const { return holders_.load(std::memory_order_acquire) > 1; }
  void* elements() { return this + 1; }

 private:
  explicit Storage(std::size_t bytes) : bytes_(bytes) {}

  std::atomic<Index> holders_ = 1;
  std::size_t bytes_;
};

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

template <class T>
using ReusedVector = std::vector<T, ReusingAllocator<T>>;

}  // namespace relent::detail::inline tensor
