#include "messages.hpp"

#include <algorithm>
#include <stdexcept>

namespace relent::cli::tables {

void refuse(const std::string& source, const std::string& cause) {
  throw std::invalid_argument(source + ": " + cause);
}

void refuse(const std::string& source, Index line, const std::string& cause) {
  refuse(source + ", line " + std::to_string(line), cause);
}

std::string printable(std::string_view text, std::size_t longest) {
  constexpr std::string_view hex_digits = "0123456789abcdef";
  std::size_t end = std::min(text.size(), longest);
  while (end > 0 && end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) {
    --end;  // Not in the middle of a UTF-8 character.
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

std::string shown(std::string_view text, std::size_t longest) {
  return "'" + printable(text, longest) + "'";
}

std::string counted(Index count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string listed(std::span<const std::string> items) {
  constexpr std::size_t most = 20;
  std::string text;
  for (const std::string& item : items.first(std::min(items.size(), most))) {
    text += (text.empty() ? "" : ", ") + item;
  }
  return items.size() > most ? text + " and " + std::to_string(items.size() - most) + " more"
                             : text;
}

}  // namespace relent::cli::tables
