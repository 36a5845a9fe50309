#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tensor/node.hpp"

namespace relent::detail::inline tensor {

/// The nodes that `backward` has reached and not yet passed, each with its gradient so far. They
/// are told apart by serial number, so the values of one Parameter count as one.
class Frontier {
 public:
  Frontier();

  /// The gradient is a constant of the node's shape and dtype.
  void add(const TensorNode& node, Tensor gradient);
  /// Every use of the latest node has been seen, so its gradient is complete.
  std::pair<const TensorNode*, Tensor> take_latest();

  [[nodiscard]] std::size_t size() const { return heap_.size(); }
  [[nodiscard]] bool empty() const { return heap_.empty(); }

 private:
  struct Slot {
    const TensorNode* node = nullptr;
    /// Undefined once it is taken.
    Tensor gradient;
  };

  /// The slot with this serial number, or else the free one that is for it.
  Slot& slot_of(std::uint64_t serial);
  void make_room();

  /// A hash table with linear probing, a power of two long and at most half full.
  ReusedVector<Slot> slots_;
  std::size_t used_slots_ = 0;
  ReusedVector<std::uint64_t> heap_;
};

}  // namespace relent::detail::inline tensor
