#pragma once

#include <optional>

#include "preview.hpp"

namespace relent::cli::tables {

/// The indices in Preview::rows of the header and the first data row. Earlier rows are titles.
struct Layout {
  std::optional<std::size_t> header{};
  std::size_t data = 0;
};

Layout find_layout(const Preview& preview);

}  // namespace relent::cli::tables
