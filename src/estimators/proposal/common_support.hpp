#pragma once

#include <optional>
#include <vector>

#include "distributions/model/unconstrained.hpp"
#include "divergence/formula.hpp"

namespace relent::detail::inline proposal {

/// A map from unconstrained vectors y onto the box that both sides of a pair have in common, so
/// that one kind of proposal serves every kind of space.
///
/// A simplex has the additive log-ratio transform. An integer is dequantised: its mass is spread
/// evenly over the unit around it. If the integers have a fixed sum, one is left out of y.
class CommonSupport {
 public:
  /// Nothing if the box is empty, or is too near the limits of doubles.
  static std::optional<CommonSupport> of(const Pair& pair);

  /// The length of y.
  [[nodiscard]] Index dimension() const { return static_cast<Index>(coordinates_.size()); }
  /// Whether a coordinate of y is the logit of a position between two bounds.
  [[nodiscard]] bool is_logit(Index c) const {
    return !is_simplex_ && coordinates_[c].variable.is_logit();
  }
  /// Writes x(y) and log |dx/dy|, which is -inf where x cannot be represented.
  void place(const Points& y, Points& x, double* log_jacobian) const;
  /// Writes y(x) and log |dx/dy|, with `dither` to dequantise. A point outside the box gets y = 0
  /// and -inf.
  void measure(const Points& x, RandomStream& dither, Points& y, double* log_jacobian) const;

 private:
  struct Coordinate {
    Index index;  ///< The position in x.
    UnconstrainedVariable variable;
    bool is_discrete;
  };

  void place_on_simplex(const Points& y, Points& x, double* log_jacobian) const;
  /// Writes y, with NaN or inf for a point outside the box.
  void invert(const Points& x, RandomStream& dither, Points& y) const;

  std::vector<Coordinate> coordinates_;
  bool is_simplex_ = false;
  /// The coordinate of x that the others determine, if all must add up to `total_`.
  std::optional<Index> dependent_;
  double total_ = 0;
};

/// The median and the interquartile range of the finite values, if there are a few.
struct Quartiles {
  double median = 0;
  double range = 0;
};
std::optional<Quartiles> quartiles_of(std::vector<double> values);

}  // namespace relent::detail::inline proposal
