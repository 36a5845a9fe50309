#include "lines.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <string>
#include <system_error>

#include "messages.hpp"

namespace relent::cli::tables {
namespace {

/// NUL does not count: it marks UTF-16 or binary data.
bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) {
    bits |= static_cast<unsigned char>(c);
  }
  return bits < 0x80U && text.find('\0') == std::string_view::npos;
}

/// The length of the longest start of `text` that is UTF-8 without NUL.
std::size_t valid_length(std::string_view text) {
  iconv_t converter = iconv_open("UTF-8", "UTF-8");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw std::system_error(errno, std::generic_category(), "cannot check UTF-8");
  }
  text = text.substr(0, text.find('\0'));
  std::string copy(text.size(), '\0');
  char* from = const_cast<char*>(text.data());
  char* to = copy.data();
  std::size_t unread = text.size();
  std::size_t room = copy.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  return text.size() - unread;
}

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

}  // namespace

bool Lines::take_block() {
  // The block ends at a line end, and stays short of the window's last byte, which may be half of
  // a CRLF.
  std::string_view text;
  for (std::size_t size = std::size_t{1} << 16U;; size *= 2) {
    const std::string_view window = input_.peek(size + 1);
    text = window.substr(0, size);
    if (window.size() <= size) {
      break;
    }
    if (const std::size_t end = text.find_last_of("\r\n"); end != std::string_view::npos) {
      text = window.substr(0, end + (window.substr(end, 2) == "\r\n" ? 2 : 1));
      break;
    }
    if (text.find('\0') != std::string_view::npos) {
      break;
    }
    if (size >= longest_line) {
      refuse(source(), number_ + 1,
             "the line is past the limit of " + std::to_string(longest_line >> 20U) + " MiB");
    }
  }
  if (const std::size_t valid = is_ascii(text) ? text.size() : valid_length(text);
      valid < text.size()) {
    const std::size_t end = text.substr(0, valid).find_last_of("\r\n");
    if (end == std::string_view::npos) {
      refuse(source(), number_ + 1, "this is not UTF-8 text; save the table as UTF-8 CSV or .npy");
    }
    text = text.substr(0, end + 1);
  }
  has_returns_ = text.find('\r') != std::string_view::npos;
  input_.skip(text.size());
  block_ = text;
  return !text.empty();
}

std::optional<std::string_view> Lines::next() {
  if (block_.empty() && !take_block()) {
    return std::nullopt;
  }
  const std::size_t end =
      has_returns_ ? static_cast<std::size_t>(
                         std::find_if(block_.begin(), block_.end(), is_line_end) - block_.begin())
                   : block_.find('\n');
  const std::string_view line = block_.substr(0, end);
  block_.remove_prefix(line.size());
  block_.remove_prefix(block_.starts_with("\r\n") ? 2 : std::min<std::size_t>(block_.size(), 1));
  ++number_;
  return line;
}

}  // namespace relent::cli::tables
