#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "relent/types.hpp"

namespace relent::cli::tables {

/// The bytes of a file, a pipe or memory, seen through a window that moves forward. If the size is
/// known, a copy reads on independently.
class Input {
 public:
  /// "-" is standard input.
  static Input open(std::string_view path);
  /// Borrows `bytes`.
  Input(std::string_view bytes, std::string source);

  /// The input's name in messages.
  [[nodiscard]] const std::string& source() const { return source_; }
  /// The number of bytes not yet skipped, which is unknown for a pipe.
  [[nodiscard]] std::optional<Index> remaining() const;

  /// Returns at least `count` bytes, unless the input ends first. The next peek invalidates them.
  std::string_view peek(std::size_t count) {
    if (window().size() < count && file_) {
      fill(count);
    }
    return window();
  }
  void skip(std::size_t count) { position_ += count; }

 private:
  [[nodiscard]] std::string_view window() const {
    return (buffer_.empty() ? memory_ : std::string_view(buffer_)).substr(position_);
  }
  void fill(std::size_t count);

  std::string source_;
  std::string_view memory_;
  /// The file is null if the input is in memory, or has been read to its end.
  std::shared_ptr<std::FILE> file_;
  /// For a regular file, these are the offset of the next read and the whole size.
  Index offset_ = 0;
  std::optional<Index> size_;
  std::string buffer_;
  std::size_t position_ = 0;
};

}  // namespace relent::cli::tables
