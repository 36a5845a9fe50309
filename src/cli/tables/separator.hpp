#pragma once

#include "head.hpp"

namespace relent::cli::tables {

/// The start of a table, split by the separator that suits it. Throws if two suit it equally.
Head split_best(std::string_view text, const std::string& source);

}  // namespace relent::cli::tables
