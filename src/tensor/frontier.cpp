#include "tensor/frontier.hpp"

#include <algorithm>
#include <bit>

#include "tensor/combine.hpp"

namespace relent::detail::inline tensor {
namespace {

constexpr std::size_t fewest_slots = 64;

bool is_unshared(const Tensor& tensor) {
  return is_sole_holder(tensor) && !node_of(tensor).storage->is_shared();
}

/// Reuses the memory of a term that nothing else holds.
void accumulate(Tensor& total, Tensor term) {
  if (!is_unshared(total)) {
    std::swap(total, term);
  }
  if (is_unshared(total)) {
    add_in_place(total, term);
  } else {
    total = combine(Binary::add, total, term);
  }
}

}  // namespace

Frontier::Frontier() : slots_(fewest_slots) { heap_.reserve(fewest_slots); }

void Frontier::add(const TensorNode& node, Tensor gradient) {
  Slot& slot = slot_of(node.serial);
  if (slot.node != nullptr) {
    accumulate(slot.gradient, std::move(gradient));
    return;
  }
  slot = {&node, std::move(gradient)};
  heap_.push_back(node.serial);
  std::push_heap(heap_.begin(), heap_.end());
  if (2 * ++used_slots_ > slots_.size()) {
    make_room();
  }
}

std::pair<const TensorNode*, Tensor> Frontier::take_latest() {
  Slot& slot = slot_of(heap_.front());
  std::pop_heap(heap_.begin(), heap_.end());
  heap_.pop_back();
  return {slot.node, std::move(slot.gradient)};
}

inline Frontier::Slot& Frontier::slot_of(std::uint64_t serial) {
  // Fibonacci hashing, which spreads consecutive numbers evenly.
  std::size_t i = serial * 0x9E3779B97F4A7C15 >> (64 - std::countr_zero(slots_.size()));
  while (slots_[i].node != nullptr && slots_[i].node->serial != serial) {
    i = (i + 1) & (slots_.size() - 1);
  }
  return slots_[i];
}

void Frontier::make_room() {
  ReusedVector<Slot> old(std::max(fewest_slots, std::bit_ceil(4 * size())));
  slots_.swap(old);
  for (Slot& slot : old) {
    if (slot.gradient.defined()) {
      Slot& place = slot_of(slot.node->serial);
      place = std::move(slot);
    }
  }
  used_slots_ = size();
}

}  // namespace relent::detail::inline tensor
