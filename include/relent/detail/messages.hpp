#pragma once

#include <span>
#include <string>
#include <string_view>

// Parts of error messages, for the library and its command line. They are not in the interface.
namespace relent::detail {
inline namespace core {

/// `text` with control characters escaped as \xNN, so that they cannot act on a terminal. Past
/// `limit` bytes it is cut between two UTF-8 characters, and ends in "...".
std::string printable(std::string_view text, std::size_t limit);

/// `printable(text, limit)` in single quotes.
std::string quote(std::string_view text, std::size_t limit = 40);

/// A copy of `text` with its ASCII letters in lower case. Other bytes are unchanged.
std::string lower_case(std::string_view text);

/// "unknown command 'smaple'; did you mean 'sample'?". If none of `known` is near, it lists them.
std::string unknown_name_message(std::string_view kind, std::string_view name,
                                 std::span<const std::string_view> known);

}  // namespace core
}  // namespace relent::detail
