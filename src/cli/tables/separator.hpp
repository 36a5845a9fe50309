#pragma once

#include "preview.hpp"

namespace relent::cli::tables {

/// Splits the start of a table by the separator that fits it best. Throws if two fit equally.
Preview sniff_separator(std::string_view text, const std::string& source,
                        const MissingValues& missing);

}  // namespace relent::cli::tables
