#pragma once

#include <span>
#include <string>
#include <vector>

namespace relent::detail::inline plot {

struct Tick {
  /// The position runs from 0 to 1 along the axis.
  double position = 0;
  std::string label{};
};

/// Maps numbers to [0, 1], linearly or by log10, with room for all `values` whose image is finite.
class PlotScale {
 public:
  PlotScale(std::span<const double> values, bool logarithmic);

  /// Infinities and nan pass through. On a logarithmic axis, a value <= 0 gives -inf.
  [[nodiscard]] double position(double value) const;
  /// Ticks are at round numbers, or on a logarithmic axis at powers of 10.
  [[nodiscard]] std::vector<Tick> ticks() const;

 private:
  /// The value itself, or its log10 on a logarithmic axis.
  [[nodiscard]] double transformed(double value) const;
  [[nodiscard]] double position_of_transformed(double value) const;

  bool logarithmic_;
  double low_ = 0;
  double high_ = 1;
};

}  // namespace relent::detail::inline plot
