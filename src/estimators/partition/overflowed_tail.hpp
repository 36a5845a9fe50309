#pragma once

#include <array>
#include <optional>

#include "distributions/model/model.hpp"

namespace relent::detail::inline partition {

/// Continues a density f to where log f overflows. By then log f is a single term to every digit:
/// a power or an exponential of the distance from the edge or the centre.
class OverflowedTail {
 public:
  /// `leaf` is a built-in continuous model that is not a mixture.
  explicit OverflowedTail(const Model& leaf);

  /// log(-log f) at a point where log f is -inf. It is inf outside the support, or if the tail has
  /// neither form.
  double depth_at(const Point& point);

 private:
  /// The depth log(-log f) at the distance e^u from the origin.
  struct Sounding {
    double u = 0;
    double depth = 0;
  };
  /// A straight line of the depth against u or, if `is_exponential`, against e^u.
  struct Line {
    Sounding last{};
    double slope = 0;
    bool is_exponential = false;
  };

  [[nodiscard]] std::optional<Sounding> sound(double side, double heading, Interval depths) const;
  [[nodiscard]] std::optional<Line> fit(double side, double heading) const;

  const Model& leaf_;
  Interval support_;
  double origin_ = 0;  ///< The edge, or without one the centre.
  double bulk_ = 0;    ///< The log of a typical distance from the origin.
  /// For the lower and the upper tail, once it has been asked for.
  std::array<std::optional<std::optional<Line>>, 2> lines_{};
};

}  // namespace relent::detail::inline partition
