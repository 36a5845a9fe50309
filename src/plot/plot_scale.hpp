#pragma once

#include <span>
#include <string>
#include <vector>

namespace relent::detail::inline plot {

struct Tick {
  /// From 0 to 1 along the axis.
  double position = 0;
  std::string label{};
};

/// Places numbers along an axis that has room for all of `values` that are finite on it.
class PlotScale {
 public:
  PlotScale(std::span<const double> values, bool logarithmic);

  /// From 0 to 1, or -inf or inf for a value beyond any axis of this kind. A nan stays one.
  [[nodiscard]] double position(double value) const;
  /// At round numbers, or on a logarithmic axis at powers of 10.
  [[nodiscard]] std::vector<Tick> ticks() const;

 private:
  [[nodiscard]] double transformed(double value) const;
  [[nodiscard]] double position_of_transformed(double value) const;

  bool logarithmic_;
  double low_ = 0;
  double high_ = 1;
};

}  // namespace relent::detail::inline plot
