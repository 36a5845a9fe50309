#include "decimal_marks.hpp"

#include <cmath>

#include "messages.hpp"

namespace relent::cli::tables {

void ColumnMarks::add(const Cell& cell, std::string_view text, Index line, std::size_t position) {
  if (cell.mark == 0) {
    has_integers_ = true;
    has_three_digit_integers_ |= std::abs(cell.value) >= 100 && std::abs(cell.value) < 1000;
    return;
  }
  Mark& mark = cell.mark == '.' ? point_ : comma_;
  if (!cell.is_ambiguous) {
    mark.unambiguous.keep_first(line, text);
  } else if (!mark.unambiguous) {
    mark.ambiguous.keep_first(line, text);
    mark.ambiguous_positions.push_back(static_cast<std::uint32_t>(position));
  }
}

void ColumnMarks::resolve(std::vector<double>& values, const MarkEvidence& file, char separator,
                          const std::string& source) const {
  if (point_.unambiguous && comma_.unambiguous) {
    const bool point_first = point_.unambiguous.line < comma_.unambiguous.line;
    const CellLocation& first = point_first ? point_.unambiguous : comma_.unambiguous;
    const CellLocation& second = point_first ? comma_.unambiguous : point_.unambiguous;
    refuse(source, second.line,
           quote(second.text) + " has another decimal mark than " + quote(first.text) +
               " on line " + std::to_string(first.line));
  }
  for (const bool is_point : {true, false}) {
    const Mark& mark = is_point ? point_ : comma_;
    const Mark& other = is_point ? comma_ : point_;
    if (!mark.ambiguous || mark.unambiguous) {
      continue;
    }
    const bool is_decimal_elsewhere = is_point ? file.point : file.comma;
    const bool other_is_decimal = is_point ? file.comma : file.point;
    if (!other.unambiguous && !other.ambiguous && !other_is_decimal) {
      // Semicolons come from places that write decimal commas.
      const bool point_is_usual =
          separator == ',' || !(separator == ';' ? has_integers_ : has_three_digit_integers_);
      const bool is_usual = is_point ? point_is_usual : separator == ';';
      if (is_decimal_elsewhere || is_usual) {
        continue;
      }
    }
    const bool is_thousands = other.unambiguous ? file.thousands
                                                : other_is_decimal && !is_decimal_elsewhere &&
                                                      (file.thousands || has_integers_ ||
                                                       (!is_point && separator == ','));
    if (is_thousands) {
      for (const std::uint32_t position : mark.ambiguous_positions) {
        values[position] = std::round(values[position] * 1000);
      }
    } else if (other.unambiguous || other_is_decimal || !is_decimal_elsewhere) {
      refuse(source, mark.ambiguous.line,
             quote(mark.ambiguous.text) + " is ambiguous: its " + (is_point ? "point" : "comma") +
                 " may mark decimals or thousands; remove marks of thousands, or add a fourth "
                 "decimal");
    }
  }
}

}  // namespace relent::cli::tables
