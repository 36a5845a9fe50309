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
  /// Opens the file at `path`, or standard input for "-".
  static Input open(std::string_view path);
  /// Reads from `bytes`, which must outlive the input. `source` is its name in messages.
  Input(std::string_view bytes, std::string source);

  /// The input's name in messages.
  [[nodiscard]] const std::string& source() const { return source_; }
  /// The number of bytes not yet skipped, which is unknown for a pipe.
  [[nodiscard]] std::optional<Index> remaining() const;

  /// The next `count` bytes or more (fewer at the end), unconsumed. The next peek invalidates them.
  std::string_view peek(std::size_t count) {
    if (window().size() < count && file_) {
      fill(count);
    }
    return window();
  }
  void skip(std::size_t count) { position_ += count; }

 private:
  /// The bytes that are in memory and not yet skipped.
  [[nodiscard]] std::string_view window() const {
    return (buffer_.empty() ? memory_ : std::string_view(buffer_)).substr(position_);
  }
  void fill(std::size_t count);  ///< Reads the file until `count` bytes are buffered, or it ends.

  std::string source_;       ///< The input's name in messages.
  std::string_view memory_;  ///< The borrowed bytes, if the input is not a file.
  /// Null if the input is in memory, or has been read to its end.
  std::shared_ptr<std::FILE> file_;
  Index offset_ = 0;           ///< For a regular file, the byte offset of the next read.
  std::optional<Index> size_;  ///< The size in bytes, for a regular file only.
  std::string buffer_;         ///< Bytes read from the file.
  std::size_t position_ = 0;   ///< The first byte not yet skipped, in `buffer_` or `memory_`.
};

}  // namespace relent::cli::tables
