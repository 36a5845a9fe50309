#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tensor/node.hpp"

namespace relent::detail::inline tensor {

/// The nodes that `backward` has reached but not yet run, each with its accumulated gradient. Nodes
/// are keyed by sequence number, so all values of one Parameter count as one node.
class BackwardQueue {
 public:
  BackwardQueue();

  /// Accumulates `gradient`, which is detached and has the node's shape and dtype.
  void add(const TensorNode& node, Tensor gradient);
  /// Removes the newest node. All its consumers have run, so its gradient is complete.
  std::pair<const TensorNode*, Tensor> pop();

  [[nodiscard]] std::size_t size() const { return heap_.size(); }
  [[nodiscard]] bool empty() const { return heap_.empty(); }

 private:
  struct Slot {
    const TensorNode* node = nullptr;
    /// Undefined once the node has been popped.
    Tensor gradient;
  };

  /// The slot with this sequence number, or else the empty slot where it belongs.
  Slot& find_slot(std::uint64_t sequence_nr);
  void rehash();

  /// A hash table with linear probing, a power of two long and at most half full.
  PooledVector<Slot> slots_;
  std::size_t used_slots_ = 0;
  PooledVector<std::uint64_t> heap_;
};

}  // namespace relent::detail::inline tensor
