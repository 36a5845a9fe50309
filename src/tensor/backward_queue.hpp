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

  /// Queues `node`, or adds to its gradient. `gradient` is detached, with its shape and dtype.
  void add(const TensorNode& node, Tensor gradient);
  /// Removes the newest node. All its consumers have run, so its gradient is complete.
  std::pair<const TensorNode*, Tensor> pop();

  [[nodiscard]] std::size_t size() const { return heap_.size(); }
  [[nodiscard]] bool empty() const { return heap_.empty(); }

 private:
  struct Slot {  ///< An entry of the hash table, which is empty if `node` is null.
    const TensorNode* node = nullptr;
    Tensor gradient;  ///< The sum so far. Undefined once the node has been popped.
  };

  /// The slot with this sequence number, or else the empty slot where it belongs.
  Slot& find_slot(std::uint64_t sequence_nr);
  void rehash();  ///< Resizes the hash table, and drops the nodes that were popped.

  /// A hash table with linear probing, a power of two long and at most half full.
  PooledVector<Slot> slots_;
  std::size_t used_slots_ = 0;  ///< Occupied entries of the hash table, popped nodes included.
  PooledVector<std::uint64_t> heap_;  ///< A max-heap of the waiting nodes' sequence numbers.
};

}  // namespace relent::detail::inline tensor
