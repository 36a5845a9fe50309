#pragma once

#include <functional>
#include <span>
#include <vector>

#include "math/matrix_product.hpp"

namespace relent::detail::inline smc {

using Vector = std::vector<double>;

/// Many points of a few dimensions, stored one coordinate after another.
class Cloud {
 public:
  Cloud() = default;
  Cloud(Index dimension, Index size)
      : dimension_(dimension), size_(size), values_(dimension * size) {}

  [[nodiscard]] Index dimension() const { return dimension_; }
  [[nodiscard]] Index size() const { return size_; }
  /// One coordinate of every point.
  [[nodiscard]] double* operator[](Index c) { return values_.data() + c * size_; }
  [[nodiscard]] const double* operator[](Index c) const { return values_.data() + c * size_; }
  /// As a matrix with a column for each point.
  [[nodiscard]] MatrixView<double> view() const { return {values_.data(), size_, 1}; }

  [[nodiscard]] Cloud picked(std::span<const Index> positions) const;
  /// The points [start, start + count).
  [[nodiscard]] Cloud slice(Index start, Index count) const;
  /// Overwrites the points at `positions` with those of `from`, in order.
  void put(std::span<const Index> positions, const Cloud& from);
  /// Overwrites the points from `start` on with those of `from`.
  void put(Index start, const Cloud& from);
  void append(const Cloud& more);

 private:
  Index dimension_ = 0;
  Index size_ = 0;
  Vector values_;
};

/// Calls `body(i)` for each i below `count`, on the threads that the call's ThreadLimit allows.
void in_parallel(Index count, const std::function<void(Index)>& body);
/// The same for `body(start, n)` on blocks of `size` points, each at most a batch. The blocks do
/// not depend on the threads.
void for_each_block(Index size, const std::function<void(Index, Index)>& body);

/// The product of a matrix with `rows` rows and each point.
Cloud transformed(MatrixView<double> matrix, Index rows, const Cloud& points);

/// Points with weights, at any scale.
struct Particles {
  Cloud points{};
  Vector weights{};
};

double total_of(std::span<const double> weights);
double inner(const Vector& a, const Vector& b);
/// Kish's effective sample size: (sum of w)^2 / sum of w^2.
double effective_size(std::span<const double> weights);
/// Turns logarithms into weights that sum to 1, and returns the log of their former sum.
double normalise_logs(Vector& logs);

}  // namespace relent::detail::inline smc
