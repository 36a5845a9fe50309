#include "sample_file.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "columns.hpp"
#include "messages.hpp"
#include "records.hpp"

namespace relent::cli {
namespace {

using namespace tables;

std::unique_ptr<Reader> reader_of(Input input) {
  const auto make = is_npy(input) ? npy_reader : text_reader;
  return make(std::move(input));
}

SampleTable read(Input input, const ColumnChoice& columns) {
  const std::unique_ptr<Reader> reader = reader_of(std::move(input));
  return reader->read(find_columns(*reader, columns));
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

SampleTable read_sample_file(std::string_view path, const ColumnChoice& columns) {
  return read(Input::open(path), columns);
}

SampleTable read_sample_bytes(std::string_view bytes, const std::string& source,
                              const ColumnChoice& columns) {
  return read(Input(bytes, source), columns);
}

std::array<SampleTable, 2> read_sample_files(std::string_view first, std::string_view second,
                                             const ColumnChoice& columns) {
  if (first == "-" && second == "-") {
    throw std::invalid_argument("standard input can be only one of the two files");
  }
  const std::array files{reader_of(Input::open(first)), reader_of(Input::open(second))};
  const std::size_t lead = lacks_names_for(*files[0], columns) ? 1 : 0;
  const Reader& other = *files[1 - lead];
  const bool borrows_names = lacks_names_for(other, columns);
  std::array<Positions, 2> chosen;
  chosen[lead] = find_columns(*files[lead], columns);
  chosen[1 - lead] = borrows_names ? find_columns_by_position(other, *files[lead], chosen[lead])
                                   : find_columns(other, columns);

  std::array both{files[0]->read(chosen[0]), files[1]->read(chosen[1])};
  if (borrows_names && other.columns().size() > columns.size()) {
    std::vector<std::string> numbers;
    for (const std::size_t position : chosen[1 - lead]) {
      numbers.push_back(std::to_string(position + 1));
    }
    both[1 - lead].warnings.push_back(
        {"columns_by_position",
         other.source() + " has no names, so of its columns, " + listed(numbers) + " were taken"});
  }
  match_columns(both[0], both[1]);
  return both;
}

}  // namespace relent::cli
