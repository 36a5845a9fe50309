#pragma once

#include <csv.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lines.hpp"

namespace relent::cli::tables {

/// The `separator` value that stands for any run of spaces and tabs.
inline constexpr char white_space = ' ';

/// Splits text into rows of cells. It passes over rows with nothing in them.
class Records {
 public:
  /// Reads rows from `input`, which must outlive this object.
  Records(Input& input, char separator);
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;
  ~Records();

  /// Moves to the next row or comment, and returns false at the end.
  bool next();

  [[nodiscard]] Index line() const { return line_; }  ///< The line on which the row starts.
  [[nodiscard]] std::string_view text() const { return text_; }  ///< The row's last line, trimmed.
  /// The row's cells, trimmed and unquoted. A comment line has none.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }

 private:
  void restart(unsigned char options);  ///< Resets the libcsv parser, with these CSV_* flags.
  bool feed(std::string_view line);   ///< Gives libcsv one line. False if a quote is out of place.
  void split(std::string_view line);  ///< Fills `cells_` from the row that starts with `line`.
  void split_across_lines(std::string_view line);  ///< Parses a row with a quoted line break.

  Lines lines_;
  char separator_;
  csv_parser parser_{};
  bool has_ended_ = false;         ///< Whether the parser has reached the end of the current row.
  std::string contents_;           ///< The text of the row's cells, concatenated.
  std::vector<std::size_t> ends_;  ///< Where each cell ends in `contents_`.
  std::string without_tabs_;       ///< A copy of the current line, with tabs replaced by spaces.

  Index line_ = 0;                       ///< The line on which the current row starts.
  std::string_view text_;                ///< The current row's last line, trimmed.
  std::vector<std::string_view> cells_;  ///< The current row's cells, viewing `contents_`.
};

/// Whether a trimmed line is a # comment.
bool is_comment(std::string_view line);

/// The cells of one line. `source` is for messages.
std::vector<std::string> split_line(std::string_view line, char separator,
                                    const std::string& source);

}  // namespace relent::cli::tables
