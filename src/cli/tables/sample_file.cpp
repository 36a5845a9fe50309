#include "sample_file.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "columns.hpp"
#include "messages.hpp"
#include "records.hpp"

namespace relent::cli {
namespace {

using namespace tables;

/// Names a file that is in a common binary format, by the bytes that it starts with.
void refuse_other_formats(Input& input) {
  using namespace std::string_view_literals;
  const std::string_view start = input.peek(256).substr(0, 256);
  const bool is_zip = start.starts_with("PK\3\4");
  const char* const advice =
      is_zip && contains(start, ".npy")
          ? "a NumPy .npz archive; save one of its arrays with numpy.save"
      : is_zip ? "an .xlsx workbook or another zip archive; save the sheet as CSV"
      : start.starts_with("\xD0\xCF\x11\xE0") ? "an .xls workbook; save the sheet as CSV"
      : start.starts_with("PAR1\x15") || start.starts_with("PAR1\0"sv)
          ? "Parquet; convert it to CSV, as with pandas.read_parquet(path).to_csv(...)"
      : start.starts_with("\x1F\x8B")
          ? "compressed by gzip; unpack it with gunzip, or pipe it from zcat to -"
          : nullptr;
  if (advice != nullptr) {
    refuse(input.source(), std::string("the file is ") + advice);
  }
}

std::unique_ptr<Reader> reader_of(Input input, const ReadOptions& options) {
  refuse_other_formats(input);
  const auto make = is_npy(input) ? npy_reader : text_reader;
  return make(std::move(input), MissingValues(options.missing));
}

/// Moves the last column to the weights.
void split_off_weights(SampleTable& table, const std::string& label) {
  const auto width = static_cast<std::size_t>(table.n_columns());
  std::size_t size = 0;
  for (std::size_t i = 0; i < table.values.size(); ++i) {
    if (i % width + 1 < width) {
      table.values[size++] = table.values[i];
    } else if (table.weights.emplace_back(table.values[i]) < 0) {
      refuse(table.source, "the weights in column " + label + " must not be negative, but one is");
    }
  }
  if (std::ranges::max(table.weights) == 0) {
    refuse(table.source, "the weights in column " + label + " are all 0");
  }
  table.values.resize(size);
  table.names.pop_back();
  table.categories.pop_back();
}

SampleTable read_table(Reader& file, const Selection& selection) {
  SampleTable table = file.read(selection);
  for (const Positions& part : selection.parts) {
    table.part_sizes.push_back(std::ssize(part));
  }
  if (selection.weights) {
    split_off_weights(table, column_label(file.columns(), *selection.weights));
  }
  for (std::size_t i = 0; i < file.columns().size(); ++i) {
    const std::string& name = file.columns()[i].name;
    if ((lower_case(name) == "weight" || lower_case(name) == "weights") && i != selection.weights &&
        std::ranges::count(table.names, name) == 0) {
      table.warnings.push_back(
          {"weights_unused", table.source + ": column " + quote(name) +
                                 " was not used; if it holds the rows' weights, give --weights " +
                                 quote(name)});
    }
  }
  return table;
}

/// A title can pass for names, with the true names as a second row under it. So if the first rows
/// of two files do not show how to reorder the columns and a second row does, that is taken.
void prefer_matching_names(std::array<SampleTable, 2>& both,
                           const std::array<std::unique_ptr<Reader>, 2>& files) {
  std::array<std::vector<std::string>, 2> second{both[0].names, both[1].names};
  for (std::size_t k = 0; k < 2; ++k) {
    std::map<std::string, std::string> below;
    for (const Column& column : files[k]->columns()) {
      below[column.name] = column.second_name.empty() ? column.name : column.second_name;
    }
    std::ranges::for_each(second[k], [&](std::string& name) { name = below[name]; });
  }
  const auto is_reordering = [](const auto& a, const auto& b) {
    const std::set distinct(a.begin(), a.end());
    return a != b && distinct.size() == a.size() && distinct == std::set(b.begin(), b.end());
  };
  if (!is_reordering(both[0].names, both[1].names) && is_reordering(second[0], second[1])) {
    both[0].names = second[0];
    both[1].names = second[1];
  }
}

SampleTable read(Input input, const ReadOptions& options) {
  const std::unique_ptr<Reader> file = reader_of(std::move(input), options);
  require_known_columns(std::array{file.get()}, options);
  return read_table(*file, select_columns(*file, options));
}

}  // namespace

ColumnChoice parse_columns(std::string_view text) {
  ColumnChoice choice = split_line(text, ',', quote(text));
  if (choice.empty() || std::ranges::any_of(choice, &std::string::empty)) {
    throw std::invalid_argument(
        "the value must be names or numbers with commas between them, but it is " + quote(text));
  }
  return choice;
}

SampleTable read_sample_file(std::string_view path, const ReadOptions& options) {
  return read(Input::open(path), options);
}

SampleTable read_sample_bytes(std::string_view bytes, const std::string& source,
                              const ReadOptions& options) {
  return read(Input(bytes, source), options);
}

std::array<SampleTable, 2> read_sample_files(std::string_view first, std::string_view second,
                                             const ReadOptions& options) {
  if (first == "-" && second == "-") {
    throw std::invalid_argument("standard input can be only one of the two files");
  }
  const std::array files{reader_of(Input::open(first), options),
                         reader_of(Input::open(second), options)};
  require_known_columns(std::array{files[0].get(), files[1].get()}, options);
  const std::size_t lead = lacks_names_for(*files[0], options.columns) ? 1 : 0;
  const Reader& other = *files[1 - lead];
  const bool borrows_names = lacks_names_for(other, options.columns);
  std::array<Selection, 2> chosen;
  chosen[lead] = select_columns(*files[lead], options);
  chosen[1 - lead] =
      select_columns(other, borrows_names ? ReadOptions{.weights = options.weights} : options);
  if (borrows_names) {
    chosen[1 - lead].data = find_columns_by_position(
        other, *files[lead], chosen[lead].data, {chosen[1 - lead].weights, chosen[lead].weights});
    chosen[1 - lead].is_chosen = true;
  }

  std::array both{read_table(*files[0], chosen[0]), read_table(*files[1], chosen[1])};
  if (borrows_names && other.columns().size() > chosen[1 - lead].all().size()) {
    std::vector<std::string> numbers;
    for (const std::size_t position : chosen[1 - lead].data) {
      numbers.push_back(std::to_string(position + 1));
    }
    both[1 - lead].warnings.push_back(
        {"columns_by_position",
         other.source() + " has no names, so of its columns, " + listed(numbers) + " were taken"});
  }
  prefer_matching_names(both, files);
  match_columns(both[0], both[1]);
  return both;
}

}  // namespace relent::cli
