#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>

#include "distributions/model/model.hpp"
#include "distributions/model/unconstrained.hpp"

namespace relent::detail::inline model {

/// Returns `*slot`, which is `make()` on first use. It takes no lock, since `make` may call a
/// user's hook that switches to another coroutine. Callers may each make one, and the first is
/// kept.
template <class T, class Make>
const T& made_once(std::atomic<const T*>& slot, const Make& make) {
  const T* found = slot.load(std::memory_order_acquire);
  if (found == nullptr) {
    std::unique_ptr<const T> made = make();
    if (slot.compare_exchange_strong(found, made.get())) {
      found = made.release();
    }
  }
  return *found;
}

/// A continuous model's quantile as a function of the normal score z = Φ^-1(F(x)), and the inverse,
/// as piecewise polynomials in an unconstrained variable t(x). Each piece is made when it is first
/// met. One that misses the tolerance, as at a kink, is left to the model, and so is |z| > 8.
class QuantileTable {
 public:
  /// It borrows the model. The tolerance is of t, and so is mostly a relative one of x.
  QuantileTable(const Model& model, double tolerance);
  ~QuantileTable();
  QuantileTable(const QuantileTable&) = delete;
  QuantileTable& operator=(const QuantileTable&) = delete;

  /// As the hook `quantile`.
  void quantile(std::span<const double> probabilities, Points& out) const;
  /// Writes the points that have these scores.
  void place(Index n, const double* scores, Column& out) const;
  /// Writes each point's score, which is infinite on or beyond an edge.
  void measure(const Column& points, Index n, double* scores) const;

 private:
  static constexpr int pieces = 32;
  static constexpr int terms = 14;
  static constexpr double reach = 8;
  static constexpr double width = 2 * reach / pieces;

  /// A polynomial on [-1, 1], the constant first. All are NaN if it is not to be used.
  using Piece = std::array<double, terms>;
  using Knots = std::array<double, pieces + 1>;

  template <class Function>
  [[nodiscard]] std::unique_ptr<Piece> interpolate(const Function& function) const;
  template <class Exact>
  void place_or(Index n, const double* scores, Column& out, const Exact& exact) const;
  [[nodiscard]] Point exact_point(double score) const;
  [[nodiscard]] double exact_score(const Point& point) const;

  const Model& model_;
  double tolerance_;
  UnconstrainedVariable variable_;
  mutable std::array<std::atomic<const Piece*>, pieces> forward_{};  ///< From z to t.
  mutable std::array<std::atomic<const Piece*>, pieces> backward_{};
  mutable std::atomic<const Knots*> knots_ = nullptr;  ///< t at the ends of the pieces.
};

}  // namespace relent::detail::inline model
