#pragma once

#include <span>
#include <string>
#include <vector>

namespace relent::detail::inline plot {

struct Tick {
  double position = 0;  ///< From 0 to 1 along the axis.
  std::string label{};
};

/// Maps numbers to [0, 1], linearly or by log10, with room for all `values` whose image is finite.
class PlotScale {
 public:
  PlotScale(std::span<const double> values, bool logarithmic);

  /// Where `value` lies on the axis, from 0 to 1. Inf and nan pass through; log of <= 0 is -inf.
  [[nodiscard]] double position(double value) const;
  /// The axis's tick marks: at round numbers, or on a logarithmic axis at powers of 10.
  [[nodiscard]] std::vector<Tick> ticks() const;

 private:
  /// The value itself, or its log10 on a logarithmic axis.
  [[nodiscard]] double transformed(double value) const;
  [[nodiscard]] double position_of_transformed(double value) const;

  bool logarithmic_;
  double low_ = 0;   ///< The value at position 0, or its log10 on a logarithmic axis.
  double high_ = 1;  ///< The value at position 1, or its log10 on a logarithmic axis.
};

}  // namespace relent::detail::inline plot
