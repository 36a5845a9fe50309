#include "tensor/storage.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

#include "tensor/per_thread.hpp"

namespace relent::detail::inline tensor {
namespace {

constexpr std::size_t largest_small = std::size_t{32} << 10;

// Aligned by hand, with the offset in the byte before. glibc's aligned allocation asks for more
// than it keeps, so it cannot reuse a block that it has freed, and a deep network's memory doubles.
void* new_block(std::size_t bytes) {
  auto* start = static_cast<unsigned char*>(::operator new(bytes + block_alignment));
  const std::size_t offset =
      block_alignment - reinterpret_cast<std::uintptr_t>(start) % block_alignment;
  start[offset - 1] = static_cast<unsigned char>(offset);
  return start + offset;
}

void delete_block(void* block) {
  auto* aligned = static_cast<unsigned char*>(block);
  ::operator delete(aligned - aligned[-1]);
}

/// Large blocks, by their exact size, for all threads.
class Pool {
 public:
  [[gnu::noinline]] void* take(std::size_t bytes) {
    {
      const std::scoped_lock lock(mutex_);
      if (const auto found = piles_.find(bytes); found != piles_.end()) {
        return take_from(found);
      }
    }
    return new_block(bytes);
  }

  [[gnu::noinline]] void give_back(void* block, std::size_t bytes) {
    constexpr std::size_t most_bytes = std::size_t{256} << 20;
    constexpr std::size_t most_sizes = 256;
    if (bytes > most_bytes) {
      delete_block(block);
      return;
    }
    const std::scoped_lock lock(mutex_);
    Pile& pile = piles_[bytes];
    pile.blocks.push_back(block);
    pile.last_use = ++uses_;
    for (bytes_ += bytes; bytes_ > most_bytes || piles_.size() > most_sizes;) {
      delete_block(take_from(std::ranges::min_element(
          piles_, {}, [](const Piles::value_type& entry) { return entry.second.last_use; })));
    }
  }

 private:
  struct Pile {
    /// Never empty. The last is the likeliest to be in cache.
    std::vector<void*> blocks;
    std::uint64_t last_use = 0;
  };
  using Piles = std::map<std::size_t, Pile>;

  void* take_from(Piles::iterator place) {
    std::vector<void*>& blocks = place->second.blocks;
    void* block = blocks.back();
    blocks.pop_back();
    bytes_ -= place->first;
    if (blocks.empty()) {
      piles_.erase(place);
    }
    return block;
  }

  std::mutex mutex_;
  Piles piles_;
  std::size_t bytes_ = 0;
  std::uint64_t uses_ = 0;
};

// Never destroyed, since a user's static tensor may outlive it.
[[gnu::noinline]] Pool& pool() {
  static Pool* const instance = new Pool;
  return *instance;
}

/// One thread's small blocks, by the power of two that their size is rounded up to. A small
/// network's step would otherwise spend a third of its time in malloc.
class Shelves {
 public:
  Shelves() = default;
  Shelves(const Shelves&) = delete;
  Shelves& operator=(const Shelves&) = delete;
  ~Shelves() {
    for (Spare* spare : tops_) {
      while (spare != nullptr) {
        delete_block(std::exchange(spare, spare->below));
      }
    }
  }

  static int shelf_for(std::size_t bytes) {
    return static_cast<int>(std::bit_width(std::max(bytes, block_alignment) - 1));
  }

  /// Null if the shelf is empty.
  void* take(int shelf) {
    Spare* top = tops_[shelf];
    if (top != nullptr) {
      tops_[shelf] = top->below;
      bytes_[shelf] -= std::size_t{1} << shelf;
    }
    return top;
  }

  /// False if the shelf is full.
  bool put(void* block, int shelf) {
    constexpr std::size_t most_bytes = std::size_t{2} << 20;
    if (bytes_[shelf] == most_bytes) {
      return false;
    }
    tops_[shelf] = new (block) Spare{tops_[shelf]};
    bytes_[shelf] += std::size_t{1} << shelf;
    return true;
  }

 private:
  struct Spare {
    Spare* below;
  };
  static constexpr std::size_t count = std::bit_width(largest_small);
  std::array<Spare*, count> tops_{};
  std::array<std::size_t, count> bytes_{};
};

}  // namespace

void* take_block(std::size_t bytes) {
  if (bytes > largest_small) {
    return pool().take(bytes);
  }
  const int shelf = Shelves::shelf_for(bytes);
  Shelves* shelves = PerThread<Shelves>::get();
  void* block = shelves != nullptr ? shelves->take(shelf) : nullptr;
  return block != nullptr ? block : new_block(std::size_t{1} << shelf);
}

void give_back_block(void* block, std::size_t bytes) noexcept {
  if (bytes > largest_small) {
    pool().give_back(block, bytes);
    return;
  }
  Shelves* shelves = PerThread<Shelves>::get();
  if (shelves == nullptr || !shelves->put(block, Shelves::shelf_for(bytes))) {
    delete_block(block);
  }
}

std::shared_ptr<void> allocate_storage(std::size_t bytes) {
  return {take_block(bytes), [bytes](void* block) { give_back_block(block, bytes); },
          ReusingAllocator<char>()};
}

}  // namespace relent::detail::inline tensor
