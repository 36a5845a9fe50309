#pragma once

#include <optional>

#include "preview.hpp"

namespace relent::cli::tables {

/// Where a table's header and data start. Earlier rows are titles.
struct Layout {
  std::optional<std::size_t> header{};  ///< The header's index in Preview::rows, if there is one.
  std::size_t data = 0;                 ///< The index in Preview::rows of the first data row.
};

Layout find_layout(const Preview& preview);  ///< Guesses which rows are header and data.

}  // namespace relent::cli::tables
