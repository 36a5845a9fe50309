#pragma once

#include <optional>
#include <string_view>

#include "input.hpp"

namespace relent::cli::tables {

inline constexpr std::size_t longest_line = std::size_t{4} << 20U;  ///< In bytes: 4 MiB.

/// The lines of UTF-8 text, which end in LF, CRLF or CR. Other bytes are refused.
class Lines {
 public:
  /// Reads lines from `input`, which must outlive this object.
  explicit Lines(Input& input) : input_(input) {}

  /// Returns the next line without its line ending. The next call invalidates it.
  std::optional<std::string_view> next();
  /// The number of the latest line, counted from 1.
  [[nodiscard]] Index number() const { return number_; }
  [[nodiscard]] const std::string& source() const { return input_.source(); }

 private:
  bool take_block();  ///< Refills `block_` with whole lines. False at the end of the input.

  Input& input_;
  std::string_view block_;    ///< Whole lines taken from the input, and not yet returned.
  bool has_returns_ = false;  ///< Whether `block_` held a carriage return when it was read.
  Index number_ = 0;          ///< The number of the latest line, counted from 1.
};

}  // namespace relent::cli::tables
