#include "tensor/backward_queue.hpp"

#include <algorithm>
#include <bit>

#include "tensor/binary.hpp"

namespace relent::detail::inline tensor {
namespace {

constexpr std::size_t fewest_slots = 64;

bool is_unshared(const Tensor& tensor) {
  return is_sole_owner(tensor) && !node_of(tensor).storage->is_shared();
}

/// Reuses the memory of a term that nothing else holds.
void accumulate(Tensor& total, Tensor term) {
  if (!is_unshared(total)) {
    std::swap(total, term);
  }
  if (is_unshared(total)) {
    add_in_place(total, term);
  } else {
    total = binary_op(BinaryOp::add, total, term);
  }
}

}  // namespace

BackwardQueue::BackwardQueue() : slots_(fewest_slots) { heap_.reserve(fewest_slots); }

void BackwardQueue::add(const TensorNode& node, Tensor gradient) {
  Slot& slot = find_slot(node.sequence_nr);
  if (slot.node != nullptr) {
    accumulate(slot.gradient, std::move(gradient));
    return;
  }
  slot = {&node, std::move(gradient)};
  heap_.push_back(node.sequence_nr);
  std::push_heap(heap_.begin(), heap_.end());
  if (2 * ++used_slots_ > slots_.size()) {
    rehash();
  }
}

std::pair<const TensorNode*, Tensor> BackwardQueue::pop() {
  Slot& slot = find_slot(heap_.front());
  std::pop_heap(heap_.begin(), heap_.end());
  heap_.pop_back();
  return {slot.node, std::move(slot.gradient)};
}

inline BackwardQueue::Slot& BackwardQueue::find_slot(std::uint64_t sequence_nr) {
  // Fibonacci hashing, which spreads consecutive numbers evenly.
  std::size_t i = sequence_nr * 0x9E3779B97F4A7C15 >> (64 - std::countr_zero(slots_.size()));
  while (slots_[i].node != nullptr && slots_[i].node->sequence_nr != sequence_nr) {
    i = (i + 1) & (slots_.size() - 1);
  }
  return slots_[i];
}

void BackwardQueue::rehash() {
  PooledVector<Slot> old(std::max(fewest_slots, std::bit_ceil(4 * size())));
  slots_.swap(old);
  for (Slot& slot : old) {
    if (slot.gradient.defined()) {
      Slot& place = find_slot(slot.node->sequence_nr);
      place = std::move(slot);
    }
  }
  used_slots_ = size();
}

}  // namespace relent::detail::inline tensor
