#pragma once

#include <span>
#include <vector>

#include "relent/random.hpp"
#include "relent/sample.hpp"

namespace relent::detail::inline samples {

/// A working copy of some of a sample.
struct Rows {
  Index dimension = 1;
  /// Row after row.
  std::vector<double> values{};
  /// How many of the sample's rows each stands for.
  std::vector<double> weights{};
  /// The position of each in the sample.
  std::vector<Index> origins{};

  [[nodiscard]] Index size() const { return std::ssize(weights); }
  [[nodiscard]] double* operator[](Index row) { return values.data() + row * dimension; }
  [[nodiscard]] const double* operator[](Index row) const {
    return values.data() + row * dimension;
  }
  [[nodiscard]] std::vector<double> column(Index coordinate) const;

  void append(const Rows& from, Index row);
  [[nodiscard]] Rows picked(std::span<const Index> positions) const;
  /// All of them, if there are no more than `count`.
  [[nodiscard]] Rows first(Index count) const;
};

Rows rows_of(const Sample& sample, std::span<const Index> columns);

/// 0, 1, ..., count - 1.
std::vector<Index> positions_below(Index count);
std::vector<Index> random_order(Index count, RandomStream stream);
/// The positions of the rows in lexicographic order, with the column `last` compared last.
std::vector<Index> sorted_order(std::span<const double> values, Index dimension, Index last);

}  // namespace relent::detail::inline samples
