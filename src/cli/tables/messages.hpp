#pragma once

#include <span>
#include <string>
#include <string_view>

#include "relent/detail/messages.hpp"
#include "relent/types.hpp"

// The pieces of what the readers tell their user.
namespace relent::cli::tables {

/// Throws std::invalid_argument with "SOURCE: CAUSE".
[[noreturn]] void refuse(const std::string& source, const std::string& cause);
/// Throws std::invalid_argument with "SOURCE, line LINE: CAUSE".
[[noreturn]] void refuse(const std::string& source, Index line, const std::string& cause);

/// How many bytes of an argument, a cell or a row a message repeats.
inline constexpr std::size_t longest_quote = 60;
inline std::string quote(std::string_view text) { return detail::quote(text, longest_quote); }

/// A count with its noun, such as "1 row" or "2 rows".
std::string counted(Index count, std::string_view noun);

/// Joins the first 20 items with commas, and says how many more there are.
std::string listed(std::span<const std::string> items);

}  // namespace relent::cli::tables
