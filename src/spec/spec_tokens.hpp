#pragma once

#include <cstddef>
#include <string_view>

// The tokens of spec text. Each function looks at the start of the text that it is given.
namespace relent::detail::inline spec {

/// The length of the white space and # comments.
std::size_t blank_length(std::string_view text);

/// The name, or nothing.
std::string_view leading_name(std::string_view text);

struct NumberToken {
  enum class Status { absent, valid, malformed, out_of_range };

  Status status = Status::absent;
  /// All that looks like part of the number, so that "1.2.3" and "2x" are refused whole.
  std::string_view text{};
  double value = 0;
};

/// A decimal number as Python writes one, or inf or nan, with at most one sign.
NumberToken leading_number(std::string_view text);

}  // namespace relent::detail::inline spec
