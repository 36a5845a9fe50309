#include "spec/spec_source.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "core/checks.hpp"
#include "relent/types.hpp"

namespace relent::detail::inline spec {
namespace {

constexpr auto most_bytes = static_cast<std::size_t>(limits::spec_bytes);

std::string quote_path(const std::string& path) {
  constexpr std::size_t longest = 1024;
  return path.size() > longest ? quote_excerpt(path) : "'" + path + "'";
}

[[noreturn]] void refuse_size(const std::string& what) {
  refuse(what + " is past the limit of " + std::to_string(most_bytes >> 20U) + " MiB");
}

[[noreturn]] void refuse_unreadable(const std::string& path) {
  const std::string cause = std::generic_category().message(errno);
  refuse("cannot read the spec file " + quote_path(path) + ": " + cause);
}

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

std::string read_file(const std::string& path) {
  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
  if (!file) {
    refuse_unreadable(path);
  }
  std::string contents;
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size > most_bytes) {
      refuse_size("the spec file " + quote_path(path) + " of " + std::to_string(size) + " bytes");
    }
    contents.reserve(size);
  }
  // A pipe has no size and may never end, so the limit is also checked as it is read.
  std::string chunk(std::size_t{1} << 16U, '\0');
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    if (contents.size() + count > most_bytes) {
      refuse_size("the spec file " + quote_path(path));
    }
    contents.append(chunk, 0, count);
  }
  if (std::ferror(file.get()) != 0) {
    refuse_unreadable(path);
  }
  return contents;
}

}  // namespace

SpecSource SpecSource::literal(std::string_view text) {
  if (text.size() > most_bytes) {
    refuse_size("a spec of " + std::to_string(text.size()) + " bytes");
  }
  SpecSource source;
  source.literal_ = text;
  return source;
}

SpecSource SpecSource::literal_or_file(std::string_view text) {
  if (!text.starts_with('@')) {
    return literal(text);
  }
  if (text.size() == 1) {
    refuse("'@' must be followed by the path of a spec file");
  }
  SpecSource source;
  source.path_ = text.substr(1);
  source.contents_ = read_file(source.path_);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (source.contents_.starts_with(byte_order_mark)) {
    source.contents_.erase(0, byte_order_mark.size());
  }
  return source;
}

std::string SpecSource::locate(std::size_t position) const {
  const std::string_view before = text().substr(0, position);
  const std::size_t last_break = before.rfind('\n');
  const std::size_t line_start = last_break == std::string_view::npos ? 0 : last_break + 1;
  std::string place;
  if (!path_.empty() || text().find('\n') != std::string_view::npos) {
    place = "line " + std::to_string(std::count(before.begin(), before.end(), '\n') + 1) + ", ";
  }
  place += "column " + std::to_string(position - line_start + 1);
  return path_.empty() ? place : place + " of " + quote_path(path_);
}

std::string quote_excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  constexpr std::string_view hex_digits = "0123456789abcdef";
  const std::string_view start = text.substr(0, longest + 1);
  const std::string_view line = start.substr(0, start.find_first_of("\r\n"));
  std::string quoted = "'";
  for (const char c : line.substr(0, longest)) {
    if (c >= ' ' && c <= '~') {
      quoted += c;
    } else {
      const auto byte = static_cast<unsigned char>(c);
      quoted += {'\\', 'x', hex_digits[byte / 16], hex_digits[byte % 16]};
    }
  }
  return quoted + (line.size() > longest ? "...'" : "'");
}

}  // namespace relent::detail::inline spec
