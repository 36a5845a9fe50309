#pragma once

#include <cstddef>
#include <string_view>

// The lexer of specs, which are distributions written as calls, such as "gamma(2.5, scale=2)".
namespace relent::detail::inline spec {

/// The length of the white space and # comments that `text` starts with.
std::size_t blank_length(std::string_view text);

/// The identifier that `text` starts with, which is empty if there is none.
std::string_view leading_name(std::string_view text);

struct NumberToken {
  enum class Status { absent, valid, malformed, out_of_range };

  Status status = Status::absent;
  /// All the text that looks like part of the number, so that "1.2.3" and "2x" are refused whole.
  std::string_view text{};
  double value = 0;
};

/// The number that `text` starts with: a Python decimal, inf or nan, with at most one sign.
NumberToken leading_number(std::string_view text);

}  // namespace relent::detail::inline spec
