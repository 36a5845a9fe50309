#include "columns.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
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

std::vector<std::string> names_of(const Reader& file, std::string Column::*name = &Column::name) {
  std::vector<std::string> names;
  for (const Column& column : file.columns()) {
    names.push_back(column.*name);
  }
  return names;
}

bool has_names(const std::vector<std::string>& names) {
  return !std::ranges::all_of(names, &std::string::empty);
}

Positions numeric_columns(const Reader& file, std::optional<std::size_t> weights) {
  Positions positions;
  for (std::size_t i = 0; i < file.columns().size(); ++i) {
    if (file.columns()[i].is_numeric && file.columns()[i].not_data.empty() && i != weights) {
      positions.push_back(i);
    }
  }
  return positions;
}

/// The first and last of "2-5", or twice the number of "3".
std::optional<std::array<std::size_t, 2>> range_of(std::string_view item) {
  const std::size_t dash = item.find('-');
  const std::array ends{item.substr(0, dash), item.substr(dash + 1)};
  std::array<std::size_t, 2> numbers{};
  for (std::size_t i = 0; i < ends.size(); ++i) {
    std::from_chars(ends[i].data(), ends[i].data() + ends[i].size(), numbers[i]);
  }
  return std::ranges::all_of(ends, is_digits) ? std::optional(numbers) : std::nullopt;
}

/// Finds a file's columns by name, by second name, or by number.
class ColumnFinder {
 public:
  explicit ColumnFinder(const Reader& file)
      : file_(file), names_(names_of(file)), second_names_(names_of(file, &Column::second_name)) {}

  /// Empty if the file has no such column. Throws if it has several.
  [[nodiscard]] Positions find(const std::string& item) const {
    Positions found = names_.find(item);
    const auto [first, last] = range_of(item).value_or(std::array<std::size_t, 2>{});
    const bool is_range = first >= 1 && first <= last && last <= file_.columns().size();
    if (is_range && found.empty()) {
      found.resize(last - first + 1);
      std::iota(found.begin(), found.end(), first - 1);
      return found;
    }
    if (is_range && first == last && found != Positions{first - 1}) {
      found.push_back(first - 1);
    }
    found = found.empty() ? second_names_.find(item) : found;
    if (found.size() > 1) {
      refuse(file_.source(), "column " + quote(item) + " is ambiguous: it may be number " +
                                 std::to_string(found[0] + 1) + " or " +
                                 std::to_string(found[1] + 1));
    }
    return found;
  }

 private:
  const Reader& file_;
  NameIndex names_;
  NameIndex second_names_;
};

[[noreturn]] void refuse_unknown(const Reader& file, const std::string& item) {
  const std::string count = std::to_string(file.columns().size());
  if (range_of(item)) {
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
  std::vector<std::vector<std::string>> categories(order.size());
  permute(table.categories.begin(), categories);
  std::vector<double> values(order.size());
  for (auto row = table.values.begin(); row != table.values.end(); row += table.n_columns()) {
    permute(row, values);
  }
}

}  // namespace

Selection select_columns(const Reader& file, const ReadOptions& options) {
  const ColumnFinder finder(file);
  Selection selection{.is_chosen = !options.columns.empty(), .keeps_text = options.keeps_text};
  std::vector<bool> is_left_out(file.columns().size());
  if (const Positions found = finder.find(options.weights); found.size() == 1) {
    selection.weights = found[0];
    is_left_out[found[0]] = true;
  } else if (!found.empty()) {
    refuse(file.source(), "the weights must be one column, but they are " + quote(options.weights));
  }
  for (const std::string& item : options.exclude) {
    std::ranges::for_each(finder.find(item), [&](std::size_t i) { is_left_out[i] = true; });
  }
  std::vector<bool> is_taken(file.columns().size());
  const auto take = [&](const ColumnChoice& choice) {
    Positions taken;
    for (const std::string& item : choice) {
      const Positions found = finder.find(item);
      if (found.empty()) {
        refuse_unknown(file, item);
      }
      for (const std::size_t i : found) {
        if (is_taken[i]) {
          refuse(file.source(), "column " + column_label(file.columns(), i) + " is chosen twice");
        }
        is_taken[i] = true;
        taken.push_back(i);
      }
    }
    return taken;
  };
  selection.data = take(options.columns);
  std::ranges::transform(options.parts, std::back_inserter(selection.parts), take);
  for (std::size_t i = 0; i < is_taken.size() && !selection.is_chosen; ++i) {
    selection.data.insert(selection.data.end(), is_taken[i] ? 0 : 1, i);
  }
  std::erase_if(selection.data, [&](std::size_t i) { return is_left_out[i]; });
  if (selection.data.empty()) {
    refuse(file.source(), "no column is left for data");
  }
  for (const Positions& part : selection.parts) {
    if (selection.weights && std::ranges::count(part, *selection.weights) > 0) {
      refuse(file.source(), "column " + column_label(file.columns(), *selection.weights) +
                                " holds the weights, so it is not data");
    }
    selection.data.insert(selection.data.end(), part.begin(), part.end());
  }
  return selection;
}

void require_known_columns(std::span<Reader* const> files, const ReadOptions& options) {
  ColumnChoice items = options.exclude;
  items.insert(items.end(), options.weights.empty() ? 0 : 1, options.weights);
  std::vector<ColumnFinder> finders;
  std::ranges::for_each(files, [&](const Reader* file) { finders.emplace_back(*file); });
  for (const std::string& item : items) {
    if (std::ranges::all_of(
            finders, [&](const ColumnFinder& finder) { return finder.find(item).empty(); })) {
      refuse_unknown(*files[0], item);
    }
  }
}

bool lacks_names_for(const Reader& file, const ColumnChoice& choice) {
  return !has_names(names_of(file)) && !std::ranges::all_of(choice, [](const std::string& item) {
    return range_of(item).has_value();
  });
}

Positions find_columns_by_position(const Reader& nameless, const Reader& named,
                                   const Positions& chosen,
                                   const std::array<std::optional<std::size_t>, 2>& weights) {
  Positions own = numeric_columns(nameless, weights[0]);
  const Positions theirs = numeric_columns(named, weights[1]);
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
