#include "tensor/storage.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <mutex>
#include <new>
#include <utility>

#include "tensor/per_thread.hpp"

namespace relent::detail {
namespace {

constexpr std::size_t largest_small = std::size_t{32} << 10;

void* new_block(std::size_t bytes) {
  return ::operator new (bytes, std::align_val_t{block_alignment});
}
void delete_block(void* block) { ::operator delete (block, std::align_val_t{block_alignment}); }

/// Large blocks, by their exact size, for all threads.
class Pool {
 public:
  [[gnu::noinline]] void* take(std::size_t bytes) {
    {
      const std::scoped_lock lock(mutex_);
      // The latest is the likeliest to be in cache.
      const auto found = std::find_if(blocks_.begin(), blocks_.end(),
                                      [=](const Block& block) { return block.bytes == bytes; });
      if (found != blocks_.end()) {
        void* memory = found->memory;
        bytes_ -= bytes;
        blocks_.erase(found);
        return memory;
      }
    }
    return new_block(bytes);
  }

  [[gnu::noinline]] void give_back(void* memory, std::size_t bytes) {
    constexpr std::size_t most_bytes = std::size_t{256} << 20;
    constexpr std::size_t most_blocks = 256;
    const std::scoped_lock lock(mutex_);
    blocks_.push_front({memory, bytes});
    for (bytes_ += bytes; bytes_ > most_bytes || blocks_.size() > most_blocks;) {
      bytes_ -= blocks_.back().bytes;
      delete_block(blocks_.back().memory);
      blocks_.pop_back();
    }
  }

 private:
  struct Block {
    void* memory;
    std::size_t bytes;
  };
  std::mutex mutex_;
  std::deque<Block> blocks_;
  std::size_t bytes_ = 0;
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

}  // namespace relent::detail
