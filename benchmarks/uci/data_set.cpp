#include "data_set.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <functional>
#include <relent/operations.hpp>
#include <set>
#include <sstream>
#include <stdexcept>

namespace relent::uci {
namespace {

/// Recipes hold rows out of a split's training rows, so they need a few.
constexpr Index least_training_rows = 10;

template <class Number>
std::vector<Number> numbers_in(const std::string& line) {
  std::vector<Number> numbers;
  std::istringstream words(line);
  for (std::string word; words >> word;) {
    const char* const last = word.data() + word.size();
    const auto [end, error] = std::from_chars(word.data(), last, numbers.emplace_back());
    if (error != std::errc{} || end != last || !std::isfinite(numbers.back())) {
      throw std::invalid_argument("'" + word + "' is not a " +
                                  (std::is_integral_v<Number> ? "row number" : "finite number"));
    }
  }
  return numbers;
}

template <class Number>
void for_each_line(const std::filesystem::path& path,
                   const std::function<void(const std::vector<Number>&)>& use) {
  std::ifstream file(path);
  bool any = false;
  Index line_number = 1;
  for (std::string line; std::getline(file, line); ++line_number) {
    try {
      if (const std::vector<Number> numbers = numbers_in<Number>(line); !numbers.empty()) {
        use(numbers);
        any = true;
      }
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(path.string() + ":" + std::to_string(line_number) + ": " +
                                  error.what());
    }
  }
  if (!any) {
    throw std::invalid_argument(path.string() + (file.is_open() ? " is empty" : " cannot be read"));
  }
}

nn::Dataset read_examples(const std::filesystem::path& path) {
  std::vector<double> values;
  Index width = 0;
  for_each_line<double>(path, [&](const std::vector<double>& row) {
    width = width == 0 ? std::max<Index>(std::ssize(row), 2) : width;
    if (std::ssize(row) != width) {
      throw std::invalid_argument("expected " + std::to_string(width) + " numbers, but found " +
                                  std::to_string(row.size()));
    }
    values.insert(values.end(), row.begin(), row.end());
  });
  const Tensor table(values, {std::ssize(values) / width, width}, DType::float64);
  return {slice(table, 1, 0, width - 1), slice(table, 1, width - 1, width)};
}

}  // namespace

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".splits") {
      names.push_back(entry.path().stem().string());
    }
  }
  if (names.empty()) {
    throw std::invalid_argument(folder.string() + " has no file named NAME.splits");
  }
  std::ranges::sort(names);
  return names;
}

DataSet read_data_set(const std::filesystem::path& folder, const std::string& name) {
  DataSet set{read_examples(folder / (name + ".txt")), {}};
  const Index count = set.examples.inputs.shape()[0];
  for_each_line<Index>(folder / (name + ".splits"), [&](const std::vector<Index>& rows) {
    const std::set<Index> distinct(rows.begin(), rows.end());
    if (*distinct.begin() < 0 || *distinct.rbegin() >= count || distinct.size() < rows.size()) {
      throw std::invalid_argument("rows must be distinct, and from 0 to " +
                                  std::to_string(count - 1));
    }
    if (count - std::ssize(rows) < least_training_rows) {
      throw std::invalid_argument("fewer than " + std::to_string(least_training_rows) +
                                  " rows are left for training");
    }
    set.splits.push_back(rows);
  });
  return set;
}

std::pair<nn::Dataset, nn::Dataset> hold_out(const nn::Dataset& examples,
                                             const std::vector<Index>& rows) {
  const std::set<Index> held(rows.begin(), rows.end());
  std::vector<Index> others;
  for (Index row = 0; row < examples.inputs.shape()[0]; ++row) {
    if (!held.contains(row)) {
      others.push_back(row);
    }
  }
  return {{take(examples.inputs, others), take(examples.targets, others)},
          {take(examples.inputs, rows), take(examples.targets, rows)}};
}

}  // namespace relent::uci
