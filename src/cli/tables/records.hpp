#pragma once

#include <csv.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lines.hpp"

namespace relent::cli::tables {

/// This separator stands for any run of spaces and tabs.
inline constexpr char white_space = ' ';

/// Splits text into rows of cells. It passes over rows with nothing in them.
class Records {
 public:
  /// Borrows `input`.
  Records(Input& input, char separator);
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;
  ~Records();

  /// Moves to the next row or comment, and returns false at the end.
  bool next();

  /// The line on which the row starts, and the trimmed text of its last line.
  [[nodiscard]] Index line() const { return line_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  /// The row's cells, trimmed and unquoted. A comment line has none.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }

 private:
  void restart(unsigned char options);
  bool feed(std::string_view line);
  void split(std::string_view line);
  void split_across_lines(std::string_view line);

  Lines lines_;
  char separator_;
  csv_parser parser_{};
  bool has_ended_ = false;
  /// The cells' text, one after another, and where each ends.
  std::string contents_;
  std::vector<std::size_t> ends_;
  /// A copy of the current line, with its tabs replaced by spaces.
  std::string without_tabs_;

  Index line_ = 0;
  std::string_view text_;
  std::vector<std::string_view> cells_;
};

/// Whether a trimmed line is a # comment.
bool is_comment(std::string_view line);

/// The cells of one line. `source` is for messages.
std::vector<std::string> split_line(std::string_view line, char separator,
                                    const std::string& source);

}  // namespace relent::cli::tables
