#include "core/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/checks.hpp"

namespace relent::detail::inline core {
namespace {

/// The restricted Damerau-Levenshtein distance, in which a swap of neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> two_above = above;
    above = row;
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string format_number(double value) {
  if (std::isnan(value)) {
    return "nan";
  }
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string format_rounded(double value, int digits) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value,
                                     std::chars_format::general, digits)
                           .ptr};
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return result;
}

std::string fold_name(std::string_view name) {
  std::string folded = lower_case(name);
  std::erase_if(folded, [](char c) { return c == '_' || c == '-'; });
  return folded;
}

std::string printable(std::string_view text, std::size_t limit) {
  constexpr std::string_view hex_digits = "0123456789abcdef";
  std::size_t end = std::min(text.size(), limit);
  while (end > 0 && end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) {
    --end;  // A byte 10xxxxxx continues a UTF-8 character.
  }
  std::string result;
  for (const char c : text.substr(0, end)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20U || byte == 0x7FU) {
      result += {'\\', 'x', hex_digits[byte / 16], hex_digits[byte % 16]};
    } else {
      result += c;
    }
  }
  return end < text.size() ? result + "..." : result;
}

std::string quote(std::string_view text, std::size_t limit) {
  return "'" + printable(text, limit) + "'";
}

std::string unknown_name_message(std::string_view kind, std::string_view name,
                                 std::span<const std::string_view> known) {
  constexpr std::size_t longest = 60;
  const std::string message = "unknown " + std::string(kind) + " " + quote(name, longest);
  const std::string folded = fold_name(name.substr(0, longest));
  std::string_view nearest;
  std::size_t least = folded.size() / 3 + 2;
  std::string all;
  for (const std::string_view candidate : known) {
    const std::size_t distance = edit_distance(folded, fold_name(candidate));
    if (distance < least && distance < std::max(folded.size(), candidate.size())) {
      least = distance;
      nearest = candidate;
    }
    all += (all.empty() ? "" : ", ") + std::string(candidate);
  }
  return nearest.empty() ? message + "; the choices are " + all
                         : message + "; did you mean '" + std::string(nearest) + "'?";
}

std::size_t find_name(std::string_view kind, std::string_view name,
                      std::span<const std::string_view> known) {
  const std::string folded = fold_name(name);
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (fold_name(known[i]) == folded) {
      return i;
    }
  }
  refuse(unknown_name_message(kind, name, known));
}

}  // namespace relent::detail::inline core
