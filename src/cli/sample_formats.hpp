#pragma once

#include <span>
#include <string>
#include <string_view>

#include "output.hpp"
#include "relent/types.hpp"

namespace relent::cli {

/// How points are laid out in a file: a header, then any number of batches.
struct SampleFormat {
  std::string (*header)(Index n_points, Index dimension);  ///< The bytes that start the file.
  void (*write_points)(Output& output, std::span<const double> points, Index dimension);
};

/// NumPy's format for a name that ends in .npy in any letter case, and otherwise CSV.
SampleFormat sample_format_for(std::string_view path);

}  // namespace relent::cli
