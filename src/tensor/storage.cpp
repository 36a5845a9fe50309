#include "tensor/storage.hpp"

#include <pthread.h>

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

// A fork waits for this mutex, or the child could find it locked by a thread that it does not have.
std::mutex cache_mutex;
[[maybe_unused]] const int cache_fork_handlers = pthread_atfork(
    [] { cache_mutex.lock(); }, [] { cache_mutex.unlock(); }, [] { cache_mutex.unlock(); });

/// Large blocks, by their exact size, for all threads.
class LargeBlockCache {
 public:
  [[gnu::noinline]] void* take(std::size_t bytes) {
    {
      const std::scoped_lock lock(cache_mutex);
      if (const auto found = bins_.find(bytes); found != bins_.end()) {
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
    const std::scoped_lock lock(cache_mutex);
    Bin& bin = bins_[bytes];
    bin.blocks.push_back(block);
    bin.last_use = ++uses_;
    for (bytes_ += bytes; bytes_ > most_bytes || bins_.size() > most_sizes;) {
      delete_block(take_from(std::ranges::min_element(
          bins_, {}, [](const Bins::value_type& entry) { return entry.second.last_use; })));
    }
  }

 private:
  struct Bin {
    /// Never empty. The last is the likeliest to be in cache.
    std::vector<void*> blocks;
    std::uint64_t last_use = 0;
  };
  using Bins = std::map<std::size_t, Bin>;

  void* take_from(Bins::iterator place) {
    std::vector<void*>& blocks = place->second.blocks;
    void* block = blocks.back();
    blocks.pop_back();
    bytes_ -= place->first;
    if (blocks.empty()) {
      bins_.erase(place);
    }
    return block;
  }

  Bins bins_;
  std::size_t bytes_ = 0;
  std::uint64_t uses_ = 0;
};

// Never destroyed, since a user's static tensor may outlive it.
[[gnu::noinline]] LargeBlockCache& large_blocks() {
  static LargeBlockCache* const instance = new LargeBlockCache;
  return *instance;
}

/// One thread's small blocks, by the power of two that their size is rounded up to. A small
/// network's step would otherwise spend a third of its time in malloc.
class SmallBlockCache {
 public:
  SmallBlockCache() = default;
  SmallBlockCache(const SmallBlockCache&) = delete;
  SmallBlockCache& operator=(const SmallBlockCache&) = delete;
  ~SmallBlockCache() {
    for (FreeBlock* block : free_lists_) {
      while (block != nullptr) {
        delete_block(std::exchange(block, block->next));
      }
    }
  }

  static int size_class_of(std::size_t bytes) {
    return static_cast<int>(std::bit_width(std::max(bytes, block_alignment) - 1));
  }

  /// Null if no block of this class is cached.
  void* take(int size_class) {
    FreeBlock* top = free_lists_[size_class];
    if (top != nullptr) {
      free_lists_[size_class] = top->next;
      bytes_[size_class] -= std::size_t{1} << size_class;
    }
    return top;
  }

  /// False if the cache for this class is full.
  bool put(void* block, int size_class) {
    constexpr std::size_t most_bytes = std::size_t{2} << 20;
    if (bytes_[size_class] == most_bytes) {
      return false;
    }
    free_lists_[size_class] = new (block) FreeBlock{free_lists_[size_class]};
    bytes_[size_class] += std::size_t{1} << size_class;
    return true;
  }

 private:
  struct FreeBlock {
    FreeBlock* next;
  };
  static constexpr std::size_t count = std::bit_width(largest_small);
  std::array<FreeBlock*, count> free_lists_{};
  std::array<std::size_t, count> bytes_{};
};

}  // namespace

void* allocate_block(std::size_t bytes) {
  if (bytes > largest_small) {
    return large_blocks().take(bytes);
  }
  const int size_class = SmallBlockCache::size_class_of(bytes);
  SmallBlockCache* cache = PerThread<SmallBlockCache>::get();
  void* block = cache != nullptr ? cache->take(size_class) : nullptr;
  return block != nullptr ? block : new_block(std::size_t{1} << size_class);
}

void free_block(void* block, std::size_t bytes) noexcept {
  if (bytes > largest_small) {
    large_blocks().give_back(block, bytes);
    return;
  }
  SmallBlockCache* cache = PerThread<SmallBlockCache>::get();
  if (cache == nullptr || !cache->put(block, SmallBlockCache::size_class_of(bytes))) {
    delete_block(block);
  }
}

}  // namespace relent::detail::inline tensor
