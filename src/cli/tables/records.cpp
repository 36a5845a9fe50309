#include "records.hpp"

#include <algorithm>

#include "cells.hpp"
#include "messages.hpp"

namespace relent::cli::tables {

Records::Records(Input& input, char separator) : lines_(input), separator_(separator) {
  restart(0);
}

Records::~Records() { csv_free(&parser_); }

void Records::restart(unsigned char options) {
  csv_free(&parser_);
  csv_init(&parser_, options | CSV_EMPTY_IS_NULL);
  csv_set_delim(&parser_, static_cast<unsigned char>(separator_));
  csv_set_blk_size(&parser_, std::size_t{1} << 16U);
}

/// Returns false if a quote is out of place.
bool Records::feed(std::string_view line) {
  const auto on_cell = [](void* text, std::size_t size, void* data) {
    Records& self = *static_cast<Records*>(data);
    const std::string_view cell = trim({static_cast<const char*>(text), size});
    // Runs of spaces make empty cells, but "" is a cell in its own right.
    if (self.separator_ != white_space || !cell.empty() || (text != nullptr && size == 0)) {
      self.contents_ += cell;
      self.ends_.push_back(self.contents_.size());
    }
  };
  const auto on_row = [](int /*end*/, void* data) {
    static_cast<Records*>(data)->has_ended_ = true;
  };
  if (separator_ == white_space && line.find('\t') != std::string_view::npos) {
    without_tabs_ = line;
    std::ranges::replace(without_tabs_, '\t', ' ');
    line = without_tabs_;
  }
  return csv_parse(&parser_, line.data(), line.size(), on_cell, on_row, this) == line.size() &&
         csv_parse(&parser_, "\n", 1, on_cell, on_row, this) == 1;
}

void Records::split(std::string_view line) {
  contents_.clear();
  ends_.clear();
  has_ended_ = false;
  feed(line);
  if (!has_ended_) {
    split_across_lines(line);
  }
  std::size_t start = 0;
  for (const std::size_t end : ends_) {
    cells_.emplace_back(contents_.data() + start, end - start);
    start = end;
  }
}

// A stray quote, as in 5" pipe, is harmless within a line. Across lines it could swallow rows, so
// there the rules are strict.
void Records::split_across_lines(std::string_view line) {
  contents_.clear();
  ends_.clear();
  restart(CSV_STRICT);
  if (!feed(line)) {
    contents_ = text_;
    ends_ = {contents_.size()};
    has_ended_ = true;
  }
  for (std::size_t size = 0; !has_ended_; size += text_.size() + 1) {
    const std::optional<std::string_view> more = lines_.next();
    if (!more || size > longest_line || !feed(*more)) {
      refuse(lines_.source(), line_, "a quote is opened and not closed");
    }
    text_ = *more;
  }
  restart(0);
}

bool Records::next() {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  while (std::optional<std::string_view> line = lines_.next()) {
    line_ = lines_.number();
    text_ = trim(*line);
    cells_.clear();
    if (is_comment(text_)) {
      return true;
    }
    if (!text_.empty()) {
      line->remove_prefix(line->starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
      split(*line);
      // A lone "" is how pandas writes a missing value in a single column.
      if (cells_.size() == 1 || !std::ranges::all_of(cells_, &std::string_view::empty)) {
        return true;
      }
    }
  }
  return false;
}

bool is_comment(std::string_view line) {
  return line.starts_with('#') && !is_spreadsheet_error(line);
}

std::vector<std::string> split_line(std::string_view line, char separator,
                                    const std::string& source) {
  // The cell in front keeps the line from being taken for a comment or an empty row.
  const std::string text = std::string{'_', separator} + std::string(line);
  Input input(text, source);
  Records records(input, separator);
  records.next();
  return {records.cells().begin() + 1, records.cells().end()};
}

}  // namespace relent::cli::tables
