#include "spec/spec_tokens.hpp"

#include <algorithm>
#include <charconv>
#include <string>
#include <system_error>

namespace relent::detail::inline spec {
namespace {

using Status = NumberToken::Status;

// <cctype> depends on the locale.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_sign(char c) { return c == '+' || c == '-'; }

std::string_view leading_numeral(std::string_view text) {
  std::size_t end = 0;
  for (char before = ' '; end < text.size(); before = text[end++]) {
    const char c = text[end];
    const bool signs_exponent = is_sign(c) && (before == 'e' || before == 'E');
    if (!is_digit(c) && c != '.' && !starts_name(c) && !signs_exponent) {
      break;
    }
  }
  return text.substr(0, end);
}

// An underscore that is not between two digits stays, and makes the number malformed.
std::string without_separators(std::string_view numeral) {
  std::string digits;
  for (std::size_t i = 0; i < numeral.size(); ++i) {
    const bool separates = numeral[i] == '_' && i > 0 && i + 1 < numeral.size() &&
                           is_digit(numeral[i - 1]) && is_digit(numeral[i + 1]);
    if (!separates) {
      digits += numeral[i];
    }
  }
  return digits;
}

Status convert(std::string_view numeral, double& value) {
  const char* const end = numeral.data() + numeral.size();
  const std::from_chars_result result = std::from_chars(numeral.data(), end, value);
  if (result.ec == std::errc::invalid_argument || result.ptr != end) {
    return Status::malformed;
  }
  return result.ec == std::errc{} ? Status::valid : Status::out_of_range;
}

}  // namespace

std::size_t blank_length(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size()) {
    const char c = text[end];
    if (c == '#') {
      end = std::min(text.find_first_of("\r\n", end), text.size());
    } else if (c == ' ' || (c >= '\t' && c <= '\r')) {
      ++end;
    } else {
      break;
    }
  }
  return end;
}

std::string_view leading_name(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() && (starts_name(text[end]) || (end > 0 && is_digit(text[end])))) {
    ++end;
  }
  return text.substr(0, end);
}

NumberToken leading_number(std::string_view text) {
  const bool has_sign = !text.empty() && is_sign(text.front());
  const std::size_t start = has_sign ? 1 + blank_length(text.substr(1)) : 0;
  const std::string_view numeral = leading_numeral(text.substr(start));
  NumberToken token{.text = text.substr(0, start + numeral.size())};
  token.status = numeral.find('_') == std::string_view::npos
                     ? convert(numeral, token.value)
                     : convert(without_separators(numeral), token.value);
  const bool could_be_other = !has_sign && (numeral.empty() || starts_name(numeral.front()));
  if (token.status == Status::malformed && could_be_other) {
    return {};
  }
  if (text.starts_with('-')) {
    token.value = -token.value;
  }
  return token;
}

}  // namespace relent::detail::inline spec
