#pragma once

#include <optional>

#include "head.hpp"

namespace relent::cli::tables {

/// Positions among a Head's rows. Those before the header, or else before the data, are titles.
struct Layout {
  std::optional<std::size_t> header{};
  std::size_t data = 0;
};

Layout lay_out(const Head& head);

}  // namespace relent::cli::tables
