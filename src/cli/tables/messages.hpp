#pragma once

#include <span>
#include <string>
#include <string_view>

#include "relent/types.hpp"

// The pieces of what the readers tell their user.
namespace relent::cli::tables {

/// Throws std::invalid_argument with "SOURCE: CAUSE" or "SOURCE, line LINE: CAUSE".
[[noreturn]] void refuse(const std::string& source, const std::string& cause);
[[noreturn]] void refuse(const std::string& source, Index line, const std::string& cause);

/// The start of `text`, with control characters escaped so that they cannot act on a terminal.
std::string printable(std::string_view text, std::size_t longest = 60);
/// The same in quotes.
std::string shown(std::string_view text, std::size_t longest = 60);

/// "1 row" or "2 rows".
std::string counted(Index count, std::string_view noun);

/// The first few items, between commas.
std::string listed(std::span<const std::string> items);

}  // namespace relent::cli::tables
