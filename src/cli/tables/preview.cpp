#include "preview.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "records.hpp"

namespace relent::cli::tables {
namespace {

using Kind = Cell::Kind;

void read_rows(Records& records, const MissingValues& missing, std::vector<Row>& rows) {
  constexpr std::size_t most_rows = 1000;
  constexpr std::size_t most_cells = 200'000;
  std::size_t n_cells = 0;
  Index previous_line = 0;
  Row row;
  while (rows.size() < most_rows && (n_cells < most_cells || rows.size() < 4) && records.next()) {
    row.follows_gap = records.line() > previous_line + 1;
    previous_line = records.line();
    if (records.cells().empty()) {
      row.comment = records.text().substr(1);
      continue;
    }
    row.line = records.line();
    row.text = records.text();
    for (const std::string_view cell : records.cells()) {
      row.texts.emplace_back(cell);
      // A number that stands for a missing value still shows that its row is data.
      const Cell plain = read_cell(cell);
      row.cells.push_back(plain.is_word() ? missing.read(cell) : plain);
    }
    n_cells += row.size();
    rows.push_back(std::exchange(row, {}));
  }
}

/// A header and a first row of numbers that agree resolve it. Otherwise later rows count double,
/// since titles come first.
std::size_t commonest_size(const std::vector<Row>& rows) {
  for (std::size_t i = 1; i < rows.size() && rows[i - 1].count(Kind::number) == 0; ++i) {
    const Index size = std::ssize(rows[i].cells);
    if (size > 1 && rows[i].count(Kind::number) == size && rows[i - 1].size() == rows[i].size()) {
      return rows[i].size();
    }
  }
  std::map<std::size_t, Index> votes;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].count(Kind::number) > 0) {
      votes[rows[i].size()] += i < rows.size() / 2 ? 2 : 4;
    }
  }
  for (const Row& row : rows) {
    if (row.count(Kind::number) == 0 && votes.contains(row.size())) {
      votes[row.size()] += 3;
      break;
    }
  }
  const auto best = std::ranges::max_element(votes, {}, [](auto vote) { return vote.second; });
  return best == votes.end() ? 0 : best->first;
}

}  // namespace

std::size_t Row::filled() const {
  std::size_t end = texts.size();
  while (end > 0 && texts[end - 1].empty()) {
    --end;
  }
  return end;
}

Index Row::count(Kind kind) const { return std::ranges::count(cells, kind, &Cell::kind); }

Preview::Preview(std::string_view text, char separated_by, const std::string& source,
                 const MissingValues& missing)
    : separator(separated_by) {
  try {
    Input input(text, source);
    Records records(input, separator);
    read_rows(records, missing, rows);
  } catch (const std::invalid_argument&) {
    failure = std::current_exception();
  }
  size = commonest_size(rows);
  std::vector<Index> balance(size);
  for (const Row& row : rows) {
    if (row.size() == size && row.count(Kind::number) > 0) {
      filled = std::max(filled, row.filled());
      for (std::size_t column = 0; column < size; ++column) {
        balance[column] += row.cells[column].is_number() ? 3 : row.cells[column].is_word() ? -2 : 0;
      }
    }
  }
  for (std::size_t column = 0; column < filled; ++column) {
    is_numeric.push_back(balance[column] > 0);
  }
}

Index Preview::count(const Row& row, Kind kind) const {
  Index total = 0;
  for (std::size_t column = 0; column < std::min(filled, row.size()); ++column) {
    total += is_numeric[column] && row.cells[column].kind == kind ? 1 : 0;
  }
  return total;
}

bool Preview::is_data(const Row& row) const {
  return row.size() >= filled && row.filled() <= size && count(row, Kind::number) > 0 &&
         count(row, Kind::word) == 0;
}

}  // namespace relent::cli::tables
