#include "tensor/storage.hpp"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <new>

namespace relent::detail {
namespace {

constexpr std::size_t alignment = 64;
constexpr std::size_t least_kept = std::size_t{32} << 10;
constexpr std::size_t most_bytes_kept = std::size_t{256} << 20;
constexpr std::size_t most_blocks_kept = 256;

// Aligned by hand, since aligned_alloc takes the allocator's slow path.
void* allocate_block(std::size_t bytes) {
  void* block = std::malloc(bytes + alignment);
  if (block == nullptr) {
    throw std::bad_alloc();
  }
  return block;
}

void* aligned(void* block, std::size_t bytes) {
  std::size_t space = bytes + alignment;
  return std::align(alignment, bytes, block, space);
}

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
    return allocate_block(bytes);
  }

  void give_back(void* memory, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    blocks_.push_front({memory, bytes});
    for (bytes_ += bytes; bytes_ > most_bytes_kept || blocks_.size() > most_blocks_kept;) {
      bytes_ -= blocks_.back().bytes;
      std::free(blocks_.back().memory);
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

}  // namespace

std::shared_ptr<void> allocate_storage(std::size_t bytes) {
  if (bytes < least_kept) {
    void* block = allocate_block(bytes);
    return {aligned(block, bytes), [block](void* /*start*/) { std::free(block); }};
  }
  void* block = pool().take(bytes);
  return {aligned(block, bytes), [=](void* /*start*/) { pool().give_back(block, bytes); }};
}

}  // namespace relent::detail
