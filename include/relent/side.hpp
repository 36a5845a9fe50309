#pragma once

#include <initializer_list>
#include <utility>
#include <vector>

#include "relent/any_distribution.hpp"

namespace relent {

/// One side of a divergence: a lone distribution or a list of them. Two lists pair up item by item
/// and must be equally long. A lone distribution pairs with every item of a list.
class Side {
 public:
  /// An object of a user's own class is borrowed, and must outlive the side.
  Side(const Distribution& lone);
  Side(std::vector<AnyDistribution> list) : distributions_(std::move(list)) {}
  Side(std::initializer_list<AnyDistribution> list) : distributions_(list) {}
  template <std::derived_from<Distribution> D>
  Side(const std::vector<D>& list) : distributions_(list.begin(), list.end()) {}

  [[nodiscard]] bool is_list() const { return is_list_; }
  [[nodiscard]] const std::vector<AnyDistribution>& distributions() const { return distributions_; }

 private:
  std::vector<AnyDistribution> distributions_;
  bool is_list_ = true;
};

}  // namespace relent
