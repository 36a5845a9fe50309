#include "values.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <system_error>

#include "relent/detail/arguments.hpp"
#include "relent/study.hpp"

namespace relent::cli {
namespace {

[[noreturn]] void refuse(const std::string& requirement, std::string_view text) {
  throw std::invalid_argument("the value must be " + requirement + ", but it is " + quote(text));
}

Index parse_count(std::string_view text, Index least, Index limit) {
  const double value = parse_real(text);
  if (value != std::floor(value)) {
    refuse("a whole number", text);
  }
  if (value < static_cast<double>(least)) {
    refuse("at least " + std::to_string(least), text);
  }
  if (value > static_cast<double>(limit)) {
    refuse("within the limit of " + std::to_string(limit), text);
  }
  return static_cast<Index>(value);
}

}  // namespace

double parse_real(std::string_view text) {
  // parse_number would suggest a list, which no option takes.
  if (text.find(',') != std::string_view::npos) {
    refuse("one number with no comma, such as 0.5, 1000 or 1e6", text);
  }
  return detail::parse_number(text);
}

Index parse_samples(std::string_view text) { return parse_count(text, 1, limits::samples); }

Index parse_threads(std::string_view text) { return parse_count(text, 1, limits::threads); }

Index parse_repeats(std::string_view text) { return parse_count(text, 1, limits::repeats); }

std::uint64_t parse_seed(std::string_view text) {
  // Plain digits keep all 64 bits. Other forms pass through a double, which is exact below 2^53.
  if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos) {
    return static_cast<std::uint64_t>(parse_count(text, 0, (Index{1} << 53) - 1));
  }
  std::uint64_t seed = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), seed).ec != std::errc{}) {
    refuse("within the limit of " + std::to_string(std::numeric_limits<std::uint64_t>::max()),
           text);
  }
  return seed;
}

double parse_tolerance(std::string_view text) {
  const double value = parse_real(text);
  if (!std::isfinite(value) || value < 0) {
    refuse("finite and not negative", text);
  }
  return value;
}

bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         std::equal(extension.rbegin(), extension.rend(), path.rbegin(),
                    [](char wanted, unsigned char c) { return wanted == std::tolower(c); });
}

void append_number(std::string& out, double value) {
  if (std::isnan(value)) {
    out += "nan";
    return;
  }
  std::array<char, 32> text{};
  char* const last = text.data() + text.size();
  const std::to_chars_result result =
      std::abs(value) < 1e18 && value == std::trunc(value)
          ? std::to_chars(text.data(), last, value, std::chars_format::fixed)
          : std::to_chars(text.data(), last, value);
  out.append(text.data(), static_cast<std::size_t>(result.ptr - text.data()));
}

std::string to_text(double value) {
  std::string text;
  append_number(text, value);
  return text;
}

}  // namespace relent::cli
