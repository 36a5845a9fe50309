#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "estimators/samples/rows.hpp"

namespace relent::detail::inline samples {

struct Neighbor {
  double squared_distance = 0;
  std::uint32_t row = 0;
};

/// A k-d tree, which may be searched from several threads at once.
class NeighborTree {
 public:
  virtual ~NeighborTree() = default;

  /// The rows in an order that keeps near ones together. Searches in that order stay in the cache.
  [[nodiscard]] virtual std::span<const std::uint32_t> order() const = 0;
  /// Fills `nearest`, nearest first. It must be no longer than the tree has rows.
  virtual void search(const double* point, std::span<Neighbor> nearest) const = 0;
};

std::unique_ptr<const NeighborTree> neighbor_tree(const Rows& rows);

}  // namespace relent::detail::inline samples
