#include "plot/xml_text.hpp"

#include <array>
#include <bit>

namespace relent::detail::inline plot {
namespace {

/// The length in bytes of the first character, or 0 if it is not one of XML 1.0's (section 2.2).
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) {
    return lead >= ' ' || lead == '\t' || lead == '\n' || lead == '\r' ? 1 : 0;
  }
  if (length == 1 || length > 4 || length > text.size()) {
    return 0;
  }
  char32_t code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::countl_one(byte) != 1) {
      return 0;
    }
    code = code << 6U | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 3> least_of_length{0x80, 0x800, 0x10000};
  const bool allowed =
      code < 0xD800 || (code >= 0xE000 && code <= 0xFFFD) || (code >= 0x10000 && code <= 0x10FFFF);
  return allowed && code >= least_of_length[length - 2] ? length : 0;
}

std::string_view escaped(std::string_view character) {
  if (character.empty()) {
    return "\uFFFD";
  }
  switch (character.front()) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    default:
      return character;
  }
}

}  // namespace

std::string xml_text(std::string_view text, std::size_t most_characters) {
  std::string out;
  for (std::size_t count = 0; !text.empty(); ++count) {
    if (count == most_characters) {
      return out + "…";
    }
    const std::size_t length = character_length(text);
    out += escaped(text.substr(0, length));
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return out;
}

}  // namespace relent::detail::inline plot
