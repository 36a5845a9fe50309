#pragma once

#include <optional>
#include <string_view>

#include "input.hpp"

namespace relent::cli::tables {

inline constexpr std::size_t longest_line = std::size_t{4} << 20U;

/// The lines of UTF-8 text, which end in LF, CRLF or CR. Other bytes are refused.
class Lines {
 public:
  /// Borrows `input`.
  explicit Lines(Input& input) : input_(input) {}

  /// Returns the next line without its line ending. The next call invalidates it.
  std::optional<std::string_view> next();
  /// The number of the latest line, counted from 1.
  [[nodiscard]] Index number() const { return number_; }
  [[nodiscard]] const std::string& source() const { return input_.source(); }

 private:
  bool take_block();

  Input& input_;
  /// Whole lines that have been taken from the input, and not yet returned.
  std::string_view block_;
  /// Whether `block_` held a carriage return when it was read.
  bool has_returns_ = false;
  Index number_ = 0;
};

}  // namespace relent::cli::tables
