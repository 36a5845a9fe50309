#include "tensor/storage.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <mutex>
#include <new>

namespace relent::detail {
namespace {

constexpr std::size_t alignment = 64;
constexpr std::size_t largest_small = std::size_t{32} << 10;

/// Large blocks, by their exact size, for all threads.
class Pool {
 public:
  void* take(std::size_t bytes) {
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
    return ::operator new(bytes);
  }

  void give_back(void* memory, std::size_t bytes) {
    constexpr std::size_t most_bytes = std::size_t{256} << 20;
    constexpr std::size_t most_blocks = 256;
    const std::scoped_lock lock(mutex_);
    blocks_.push_front({memory, bytes});
    for (bytes_ += bytes; bytes_ > most_bytes || blocks_.size() > most_blocks;) {
      bytes_ -= blocks_.back().bytes;
      ::operator delete(blocks_.back().memory);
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
Pool& pool() {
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
    is_gone = true;
    for (Shelf& shelf : shelves_) {
      std::for_each_n(shelf.blocks.begin(), shelf.count, [](void* b) { ::operator delete(b); });
    }
  }

  static void* take(std::size_t bytes) {
    Shelf* shelf = shelf_for(bytes);
    return shelf != nullptr && shelf->count > 0 ? shelf->blocks[--shelf->count]
                                                : ::operator new(std::bit_ceil(bytes));
  }

  static void give_back(void* memory, std::size_t bytes) {
    Shelf* shelf = shelf_for(bytes);
    if (shelf != nullptr && shelf->count < shelf->blocks.size()) {
      shelf->blocks[shelf->count++] = memory;
    } else {
      ::operator delete(memory);
    }
  }

 private:
  struct Shelf {
    std::array<void*, 64> blocks{};
    std::size_t count = 0;
  };

  /// Null while the thread ends.
  static Shelf* shelf_for(std::size_t bytes) {
    if (is_gone) {
      return nullptr;
    }
    thread_local Shelves own;
    return &own.shelves_[std::bit_width(bytes - 1)];
  }

  static inline thread_local bool is_gone = false;
  std::array<Shelf, std::bit_width(largest_small)> shelves_{};
};

/// Lets a shared pointer's count and the elements be one block.
template <class T>
struct WithElements {
  using value_type = T;

  WithElements(std::size_t element_bytes, void** where) : extra(element_bytes), elements(where) {}
  template <class Other>
  WithElements(const WithElements<Other>& other) : extra(other.extra), elements(other.elements) {}

  T* allocate(std::size_t n) {
    const std::size_t bytes = n * sizeof(T) + alignment + extra;
    auto* block = static_cast<T*>(take_block(bytes));
    std::size_t space = alignment + extra;
    *elements = block + n;
    std::align(alignment, extra, *elements, space);
    return block;
  }
  void deallocate(T* block, std::size_t n) {
    give_back_block(block, n * sizeof(T) + alignment + extra);
  }
  friend bool operator==(const WithElements& a, const WithElements& b) {
    return a.extra == b.extra;
  }

  std::size_t extra;
  void** elements;
};

}  // namespace

void* take_block(std::size_t bytes) {
  return bytes <= largest_small ? Shelves::take(bytes) : pool().take(bytes);
}

void give_back_block(void* block, std::size_t bytes) {
  if (bytes <= largest_small) {
    Shelves::give_back(block, bytes);
  } else {
    pool().give_back(block, bytes);
  }
}

std::shared_ptr<void> allocate_storage(std::size_t bytes) {
  void* elements = nullptr;
  std::shared_ptr<char> owner = std::allocate_shared<char>(WithElements<char>(bytes, &elements));
  return {std::move(owner), elements};
}

}  // namespace relent::detail
