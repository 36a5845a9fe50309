#include "columns.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <stdexcept>

#include "cells.hpp"
#include "messages.hpp"

namespace relent::cli::tables {
namespace {

/// Finds names exactly, or failing that, in any letter case.
class NameIndex {
 public:
  explicit NameIndex(const std::vector<std::string>& names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!names[i].empty()) {
        exact_[names[i]].push_back(i);
        folded_[lower_case(names[i])].push_back(i);
      }
    }
  }

  [[nodiscard]] Positions find(const std::string& name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) {
      return found->second;
    }
    const auto found = folded_.find(lower_case(name));
    return found == folded_.end() ? Positions() : found->second;
  }

 private:
  std::map<std::string, Positions> exact_;
  std::map<std::string, Positions> folded_;
};

std::vector<std::string> names_of(const Reader& file) {
  std::vector<std::string> names;
  for (const Column& column : file.columns()) {
    names.push_back(column.name);
  }
  return names;
}

bool has_names(const std::vector<std::string>& names) {
  return !std::ranges::all_of(names, &std::string::empty);
}

Positions numeric_columns(const Reader& file) {
  Positions positions;
  for (std::size_t i = 0; i < file.columns().size(); ++i) {
    if (file.columns()[i].is_numeric && !file.columns()[i].is_index) {
      positions.push_back(i);
    }
  }
  return positions;
}

[[noreturn]] void refuse_unknown(const Reader& file, const std::string& item) {
  const std::string count = std::to_string(file.columns().size());
  if (is_digits(item)) {
    refuse(file.source(), "unknown column " + detail::printable(item, longest_quote) +
                              "; they go from 1 to " + count);
  }
  std::vector<std::string> names = names_of(file);
  std::erase(names, "");
  if (names.empty()) {
    refuse(file.source(), "unknown column " + quote(item) +
                              "; the file has no names, so give numbers from 1 to " + count);
  }
  for (std::string& name : names) {
    name = detail::printable(name, longest_quote);
  }
  const std::vector<std::string_view> known(names.begin(), names.end());
  refuse(file.source(),
         detail::printable(detail::unknown_name_message("column", item, known), 500));
}

std::string describe_columns(const SampleTable& table) {
  std::vector<std::string> names;
  for (const std::string& name : table.names) {
    names.push_back(quote(name));
  }
  return table.source + " has " + counted(table.n_columns(), "column") +
         (has_names(table.names) ? " (" + listed(names) + ")" : "");
}

void reorder(SampleTable& table, const Positions& order) {
  const auto permute = [&](auto items, auto& before) {
    std::copy_n(items, order.size(), before.begin());
    for (const std::size_t position : order) {
      *items++ = before[position];
    }
  };
  std::vector<std::string> names(order.size());
  permute(table.names.begin(), names);
  std::vector<double> values(order.size());
  for (auto row = table.values.begin(); row != table.values.end(); row += table.n_columns()) {
    permute(row, values);
  }
}

}  // namespace

Positions find_columns(const Reader& file, const ColumnChoice& choice) {
  const NameIndex index(choice.empty() ? std::vector<std::string>() : names_of(file));
  Positions positions;
  for (const std::string& item : choice) {
    Positions found = index.find(item);
    std::size_t number = 0;
    if (is_digits(item)) {
      std::from_chars(item.data(), item.data() + item.size(), number);
    }
    if (number >= 1 && number <= file.columns().size() && found != Positions{number - 1}) {
      found.push_back(number - 1);
    }
    if (found.empty()) {
      refuse_unknown(file, item);
    }
    if (found.size() > 1) {
      refuse(file.source(), "column " + quote(item) + " is ambiguous: it may be number " +
                                std::to_string(found[0] + 1) + " or " +
                                std::to_string(found[1] + 1));
    }
    if (std::ranges::find(positions, found[0]) != positions.end()) {
      refuse(file.source(),
             "column " + column_label(file.columns(), found[0]) + " is chosen twice");
    }
    positions.push_back(found[0]);
  }
  return positions;
}

bool lacks_names_for(const Reader& file, const ColumnChoice& choice) {
  return !has_names(names_of(file)) && !std::ranges::all_of(choice, is_digits);
}

Positions find_columns_by_position(const Reader& nameless, const Reader& named,
                                   const Positions& chosen) {
  Positions own = numeric_columns(nameless);
  const Positions theirs = numeric_columns(named);
  if (own.size() == chosen.size()) {
    if (own.size() == theirs.size() && !std::ranges::is_sorted(chosen)) {
      refuse(nameless.source(),
             "it has no names, and its order is ambiguous: that of --columns, "
             "or that of " +
                 named.source() + "; give the names in that file's order");
    }
    return own;
  }
  Positions positions;
  for (const std::size_t position : chosen) {
    const auto found = std::ranges::find(theirs, position);
    if (own.size() != theirs.size() || found == theirs.end()) {
      refuse(nameless.source(),
             "it has no names, so it needs as many columns of numbers as are "
             "chosen (" +
                 std::to_string(chosen.size()) + ") or as " + named.source() + " has (" +
                 std::to_string(theirs.size()) + "), but it has " + std::to_string(own.size()));
    }
    positions.push_back(own[static_cast<std::size_t>(found - theirs.begin())]);
  }
  return positions;
}

void match_columns(const SampleTable& first, SampleTable& second) {
  const auto both = [&] { return describe_columns(first) + ", and " + describe_columns(second); };
  if (first.n_columns() != second.n_columns()) {
    throw std::invalid_argument(both() + "; choose among them with --columns");
  }
  if (!has_names(first.names) || !has_names(second.names) || first.names == second.names) {
    return;
  }
  const NameIndex index(second.names);
  Positions order;
  bool any_has_moved = false;
  for (std::size_t i = 0; i < first.names.size(); ++i) {
    const Positions found = index.find(first.names[i]);
    any_has_moved |= !found.empty() && !std::ranges::binary_search(found, i);
    if (found.size() == 1) {
      order.push_back(found[0]);
    }
  }
  Positions distinct = order;
  std::ranges::sort(distinct);
  if (order.size() == first.names.size() &&
      std::ranges::adjacent_find(distinct) == distinct.end()) {
    reorder(second, order);
  } else if (any_has_moved) {
    throw std::invalid_argument(both() +
                                ", which match neither by name nor by position; rename "
                                "them, or choose among them with --columns");
  } else if (first.n_columns() > 1) {
    second.warnings.push_back({"columns_by_position", both() + ", which were paired in order"});
  }
}

}  // namespace relent::cli::tables
