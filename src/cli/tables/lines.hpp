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

  /// The line, without its end, lasts until the next call.
  std::optional<std::string_view> next();
  /// Of the latest line, from 1.
  [[nodiscard]] Index number() const { return number_; }
  [[nodiscard]] const std::string& source() const { return input_.source(); }

 private:
  bool take_block();

  Input& input_;
  /// Whole lines that the input has already skipped.
  std::string_view block_;
  bool has_returns_ = false;
  Index number_ = 0;
};

}  // namespace relent::cli::tables
