#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "dialect.hpp"
#include "messages.hpp"
#include "reader.hpp"
#include "records.hpp"
#include "row_kinds.hpp"

namespace relent::cli::tables {
namespace {

/// What has been seen in one column.
struct Tally {
  std::size_t position = 0;
  Index n_numbers = 0;
  Index n_words = 0;
  Index first_missing = 0;
  CellLocation word{};
  CellLocation infinity{};
  ColumnMarks marks{};
  /// Kept only for a chosen column that may be text: the code of each label, and of each row.
  std::optional<std::map<std::string, double, std::less<>>> labels{};
  std::vector<double> codes{};

  /// Labels are sometimes digits, so a few numbers among words do not count.
  [[nodiscard]] bool is_text() const { return n_words > 3 * n_numbers; }
};

/// The whole lines at the start.
std::string_view start_of(Input& input) {
  constexpr std::size_t size = 2 * longest_line;
  const std::string_view text = input.peek(size).substr(0, size);
  const std::size_t end = text.find_last_of("\r\n");
  return text.size() < size || end < size - longest_line ? text : text.substr(0, end);
}

class TextReader final : public Reader {
 public:
  TextReader(Input input, const MissingValues& missing)
      : input_(std::move(input)),
        missing_(missing),
        dialect_(sniff_dialect(start_of(input_), input_.source(), missing)) {}

  [[nodiscard]] const std::string& source() const override { return input_.source(); }
  [[nodiscard]] const std::vector<Column>& columns() const override { return dialect_.columns; }

  SampleTable read(const Selection& selection) override {
    for (const std::size_t position : selection.all()) {
      const Column& column = columns()[position];
      const bool is_data = position != selection.weights;
      if (!selection.names(position) && !column.not_data.empty()) {
        left_out_.push_back(column_label(columns(), position) + " (" +
                            std::string(column.not_data) + ")");
        continue;
      }
      tallies_.push_back({.position = position});
      if (is_data && (selection.names(position) || selection.keeps_text) && !column.is_numeric) {
        tallies_.back().labels.emplace();
      }
    }
    check_dimension(source(), std::ranges::count_if(tallies_, [&](const Tally& tally) {
                      return columns()[tally.position].is_numeric;
                    }));
    table_.source = source();
    make_room();
    read_rows();
    keep_columns(selection);
    warn();
    return std::move(table_);
  }

 private:
  [[nodiscard]] Index most_rows() const { return limits::sample_values / std::ssize(columns()); }

  void make_room() {
    const Index bytes = input_.remaining().value_or(0);
    // Counting lines is many times quicker than reading them, and takes no memory.
    if (bytes > limits::sample_values) {
      Input copy = input_;
      Lines lines(copy);
      Index n_rows = 0;
      while (const std::optional<std::string_view> line = lines.next()) {
        if (lines.number() >= dialect_.first_line && !line->empty() && !is_comment(*line) &&
            ++n_rows > most_rows()) {
          refuse_too_many_values(source());
        }
      }
    }
    const Index n_values = std::min(bytes / dialect_.row_bytes, most_rows()) * std::ssize(tallies_);
    table_.values.reserve(static_cast<std::size_t>(std::min(n_values + n_values / 4, bytes)));
  }

  void read_rows() {
    Records records(input_, dialect_.separator);
    Index n_rows = 0;
    CellLocation summary;
    bool summary_words_are_labels = false;
    while (records.next()) {
      const std::span<const std::string_view> cells = records.cells();
      if (cells.empty()) {
        note_comment(records);
      } else if (records.line() >= dialect_.first_line && records.text() != dialect_.header &&
                 (dialect_.comment == '#' || !records.text().starts_with(dialect_.comment))) {
        if (++n_rows > most_rows()) {
          refuse_too_many_values(source());
        }
        check_width(records);
        if ((cells[0].empty() || cells[0].front() > '9') && is_summary_row(cells)) {
          summary.keep_first(records.line(), records.text());
          summary_words_are_labels |= n_rows == 1;
        } else if (summary) {
          summary_words_are_labels = true;
        }
        for (Tally& tally : tallies_) {
          add(tally, cells[tally.position], records.line());
        }
      }
    }
    if (summary && !summary_words_are_labels) {
      refuse(source(), summary.line,
             quote(summary.text) +
                 " looks like a summary of the rows above, not a point; "
                 "remove it, or put # before it");
    }
  }

  /// A row whose label starts with # is lost as a comment, which the user must hear of.
  void note_comment(const Records& records) {
    const std::string_view text = records.text();
    if (!columns().front().is_numeric && text.size() > 1 && text[1] != ' ' &&
        contains(text, dialect_.separator) && std::ranges::any_of(text, is_digit)) {
      dialect_.doubtful_lines.push_back(records.line());
    }
  }

  void check_width(const Records& records) const {
    const std::span<const std::string_view> cells = records.cells();
    const std::size_t width = columns().size();
    if (cells.size() < width ||
        !std::ranges::all_of(cells.subspan(width), &std::string_view::empty)) {
      refuse(source(), records.line(),
             "the row " + quote(records.text()) + " has " + counted(std::ssize(cells), "cell") +
                 ", but the table has " + counted(std::ssize(columns()), "column"));
    }
  }

  void add(Tally& tally, std::string_view text, Index line) {
    const Cell cell = missing_.read(text);
    if (tally.labels) {
      const auto next = static_cast<double>(tally.labels->size());
      tally.codes.push_back(cell.kind == Cell::Kind::missing
                                ? std::numeric_limits<double>::quiet_NaN()
                                : tally.labels->try_emplace(std::string(text), next).first->second);
    }
    if (cell.is_number()) {
      ++tally.n_numbers;
      dialect_.marks.add(cell);
      tally.marks.add(cell, text, line, table_.values.size());
      if (std::isinf(cell.value)) {
        tally.infinity.keep_first(line, text);
      }
    } else if (cell.is_word()) {
      ++tally.n_words;
      tally.word.keep_first(line, text);
    } else if (tally.first_missing == 0) {
      tally.first_missing = line;
    }
    table_.values.push_back(cell.is_number() ? cell.value
                                             : std::numeric_limits<double>::quiet_NaN());
  }

  void check_numbers(const Tally& tally) const {
    const std::string column = "column " + column_label(columns(), tally.position);
    if (tally.word) {
      refuse(source(), tally.word.line,
             quote(tally.word.text) + " in " + column + " is not a number");
    }
    if (tally.infinity) {
      refuse(source(), tally.infinity.line,
             quote(tally.infinity.text) + " in " + column + " is not a finite number");
    }
    if (tally.n_numbers == 0) {
      refuse(source(), column + " has no values");
    }
  }

  /// Puts the codes of the column of text `i` in the table, and returns its labels.
  std::vector<std::string> take_categories(std::size_t i) {
    const Tally& tally = tallies_[i];
    for (std::size_t row = 0; row < tally.codes.size(); ++row) {
      table_.values[row * tallies_.size() + i] = tally.codes[row];
    }
    std::vector<std::string> labels(tally.labels->size());
    for (const auto& [label, code] : *tally.labels) {
      labels[static_cast<std::size_t>(code)] = label;
    }
    return labels;
  }

  void keep_columns(const Selection& selection) {
    std::vector<double>& values = table_.values;
    std::vector<std::size_t> kept;
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      const Tally& tally = tallies_[i];
      const std::string& name = columns()[tally.position].name;
      if (!selection.names(tally.position) &&
          (tally.is_text() ? !tally.labels : tally.n_numbers == 0)) {
        if (tally.is_text() || !name.empty()) {
          left_out_.push_back(column_label(columns(), tally.position) +
                              (tally.is_text() ? " (text)" : " (empty)"));
        }
        continue;
      }
      if (tally.labels && tally.is_text()) {
        table_.categories.push_back(take_categories(i));
      } else {
        check_numbers(tally);
        tally.marks.resolve(values, dialect_.marks, dialect_.separator, source());
        table_.categories.emplace_back();
      }
      if (tally.first_missing != 0) {
        first_missing_ =
            std::min(first_missing_.value_or(tally.first_missing), tally.first_missing);
      }
      kept.push_back(i);
      table_.names.push_back(name);
    }
    if (kept.size() == (selection.weights ? 1 : 0)) {
      refuse(source(), "there are no columns of numbers" +
                           (left_out_.empty() ? "" : ", only " + listed(left_out_)) +
                           "; a column of text that --columns chooses holds categories");
    }
    check_dimension(source(), std::ssize(kept));
    if (kept.size() < tallies_.size()) {
      std::size_t size = 0;
      for (std::size_t row = 0; row < values.size(); row += tallies_.size()) {
        for (const std::size_t i : kept) {
          values[size++] = values[row + i];
        }
      }
      values.resize(size);
    }
  }

  void warn() {
    if (first_missing_) {
      skip_incomplete_rows(table_, "on line " + std::to_string(*first_missing_));
    }
    if (!left_out_.empty()) {
      table_.warnings.push_back({"columns_skipped", source() + ": left out column" +
                                                        (left_out_.size() > 1 ? "s " : " ") +
                                                        listed(left_out_)});
    }
    std::vector<std::string> lines;
    for (const Index line : dialect_.doubtful_lines) {
      lines.push_back(std::to_string(line));
    }
    if (!lines.empty()) {
      table_.warnings.push_back(
          {"lines_skipped", source() + ": took line" + (lines.size() > 1 ? "s " : " ") +
                                listed(lines) + " for a heading or a comment, not for data"});
    }
  }

  Input input_;
  MissingValues missing_;
  Dialect dialect_;
  std::vector<Tally> tallies_;
  std::vector<std::string> left_out_;
  std::optional<Index> first_missing_;
  SampleTable table_;
};

}  // namespace

std::unique_ptr<Reader> text_reader(Input input, const MissingValues& missing) {
  return std::make_unique<TextReader>(std::move(input), missing);
}

}  // namespace relent::cli::tables
