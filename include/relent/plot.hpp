#pragma once

#include <string>
#include <utility>
#include <vector>

#include "relent/side.hpp"

namespace relent {

struct DensityPlotOptions {
  std::string title{};
  std::string x_label = "x";
  /// Lets the samples alone set the range of x, as suits fits to them.
  bool range_of_samples = false;
};

/// An SVG document with the density or the masses of each distribution and a histogram of each
/// sample, under the names given. The range leaves out the far part of a heavy tail. Any text is
/// safe. Throws for a list, or a side of more than one dimension.
std::string to_svg(const std::vector<std::pair<std::string, Side>>& sides,
                   const DensityPlotOptions& options = {});

}  // namespace relent
