// NumPy's format, versions 1 to 3: a magic string, the version, the length of a Python dict, the
// dict, and the array's elements.
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

#include "cells.hpp"
#include "messages.hpp"
#include "reader.hpp"

namespace relent::cli::tables {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

template <class Number>
Number load(const char* bytes, bool is_swapped) {
  std::array<char, sizeof(Number)> copy{};
  std::memcpy(copy.data(), bytes, copy.size());
  if (is_swapped) {
    std::ranges::reverse(copy);
  }
  return std::bit_cast<Number>(copy);
}

template <class Number>
double decode(const char* bytes, bool is_swapped) {
  return static_cast<double>(load<Number>(bytes, is_swapped));
}

// IEEE 754 binary16: a sign, 5 bits of exponent with a bias of 15, and 10 of fraction.
double decode_half(const char* bytes, bool is_swapped) {
  const int bits = load<std::uint16_t>(bytes, is_swapped);
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double size = std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
  if (exponent == 31) {
    size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  }
  return bits >> 15 == 0 ? size : -size;
}

double decode_bool(const char* bytes, bool /*is_swapped*/) { return *bytes == 0 ? 0 : 1; }

struct Element {
  /// NumPy's letter, and the size in bytes.
  std::string_view code;
  double (*decode)(const char* bytes, bool is_swapped);

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(code[1] - '0'); }
};

constexpr std::array<Element, 12> elements{{{"f8", decode<double>},
                                            {"f4", decode<float>},
                                            {"f2", decode_half},
                                            {"i8", decode<std::int64_t>},
                                            {"i4", decode<std::int32_t>},
                                            {"i2", decode<std::int16_t>},
                                            {"i1", decode<std::int8_t>},
                                            {"u8", decode<std::uint64_t>},
                                            {"u4", decode<std::uint32_t>},
                                            {"u2", decode<std::uint16_t>},
                                            {"u1", decode<std::uint8_t>},
                                            {"b1", decode_bool}}};

class NpyReader final : public Reader {
 public:
  NpyReader(Input input, const MissingValues& missing)
      : input_(std::move(input)), missing_(missing.numbers()) {
    const std::string dict = take_dict();
    read_element(value_of(dict, "descr"));
    const std::string_view order = value_of(dict, "fortran_order");
    is_by_column_ = order.starts_with("True");
    if (!is_by_column_ && !order.starts_with("False")) {
      refuse_header("fortran_order");
    }
    read_shape(value_of(dict, "shape"));
  }

  [[nodiscard]] const std::string& source() const override { return input_.source(); }
  [[nodiscard]] const std::vector<Column>& columns() const override { return columns_; }

  SampleTable read(const Selection& selection) override {
    const Positions positions = selection.all();
    SampleTable table{.source = source(),
                      .names = std::vector<std::string>(positions.size()),
                      .values = read_values(positions),
                      .categories = std::vector<std::vector<std::string>>(positions.size())};
    for (const double code : missing_) {
      const bool is_single =
          element_.code == "f4" && std::abs(code) <= std::numeric_limits<float>::max();
      std::ranges::replace(table.values, is_single ? static_cast<float>(code) : code, std::nan(""));
    }
    const auto row_of = [&](auto value) {
      return "in row " + std::to_string((value - table.values.begin()) / table.n_columns() + 1);
    };
    const auto infinity =
        std::ranges::find_if(table.values, [](double x) { return std::isinf(x); });
    if (infinity != table.values.end()) {
      refuse(
          source(),
          "the value " + row_of(infinity) + " of column " +
              std::to_string(positions[(infinity - table.values.begin()) % table.n_columns()] + 1) +
              " is not a finite number");
    }
    const auto missing = std::ranges::find_if(table.values, [](double x) { return std::isnan(x); });
    if (missing != table.values.end()) {
      skip_incomplete_rows(table, row_of(missing));
    }
    return table;
  }

 private:
  [[noreturn]] void refuse_truncated() const {
    refuse(source(), "the .npy file is truncated" +
                         (columns_.empty() ? " within its header"
                                           : ": its header promises " +
                                                 counted(static_cast<Index>(n_rows_), "row")));
  }

  [[noreturn]] void refuse_header(std::string_view key) const {
    refuse(source(), "the .npy header has no valid " + quote(key));
  }

  std::string_view take(std::size_t count) {
    const std::string_view bytes = input_.peek(count);
    if (bytes.size() < count) {
      refuse_truncated();
    }
    input_.skip(count);
    return bytes.substr(0, count);
  }

  std::string take_dict() {
    constexpr std::size_t longest = std::size_t{1} << 20U;
    const int version = static_cast<unsigned char>(take(magic.size() + 2)[magic.size()]);
    if (version < 1 || version > 3) {
      refuse(source(), ".npy version " + std::to_string(version) + " is not one of 1 to 3");
    }
    const bool is_swapped = std::endian::native != std::endian::little;
    const std::size_t size = version == 1 ? load<std::uint16_t>(take(2).data(), is_swapped)
                                          : load<std::uint32_t>(take(4).data(), is_swapped);
    if (size > longest) {
      refuse(source(), "the .npy header is past the limit of 1 MiB");
    }
    std::string dict(take(size));
    std::ranges::replace(dict, '"', '\'');
    std::erase(dict, ' ');
    return dict;
  }

  /// What follows the key, to the end of the dict.
  [[nodiscard]] std::string_view value_of(std::string_view dict, std::string_view key) const {
    const std::string label = "'" + std::string(key) + "':";
    const std::size_t start = dict.find(label);
    if (start == std::string_view::npos) {
      refuse_header(key);
    }
    return dict.substr(start + label.size());
  }

  void read_element(std::string_view text) {
    if (!text.starts_with('\'')) {
      refuse(source(), "the array has named fields; save a plain array of numbers");
    }
    const std::string_view type = text.substr(1, text.find('\'', 1) - 1);
    const std::size_t start = std::min(type.find_first_not_of("<>|="), type.size());
    const auto* const found = std::ranges::find(elements, type.substr(start), &Element::code);
    if (found == elements.end()) {
      refuse(source(), "the array's type is " + quote(type) +
                           ", but it must be bool, or a float or an integer of up to 64 bits");
    }
    element_ = *found;
    is_swapped_ = type.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  }

  void read_shape(std::string_view text) {
    if (!text.starts_with('(') || text.find(')') == std::string_view::npos) {
      refuse_header("shape");
    }
    std::vector<Index> extents;
    for (text = text.substr(1, text.find(')') - 1); !text.empty();) {
      std::string_view digits = text.substr(0, text.find(','));
      text.remove_prefix(std::min(digits.size() + 1, text.size()));
      digits.remove_suffix(digits.ends_with('L') ? 1 : 0);  // Python 2
      if (!is_digits(digits)) {
        refuse_header("shape");
      }
      Index extent = limits::sample_values + 1;
      std::from_chars(digits.data(), digits.data() + digits.size(), extent);
      extents.push_back(std::min(extent, limits::sample_values + 1));
    }
    if (extents.empty() || extents.size() > 3) {
      refuse(source(), "the array has " + counted(std::ssize(extents), "dimension") +
                           ", but it must be rows, rows by columns, or chains by draws by columns");
    }
    if (extents.size() == 3) {
      n_chains_ = static_cast<std::size_t>(extents[0]);
      extents = {std::min(extents[0] * extents[1], limits::sample_values + 1), extents[2]};
    }
    extents.resize(2, 1);
    const Index n_values = extents[0] * extents[1];
    if (n_values == 0) {
      refuse(source(), "the array is empty");
    }
    if (n_values > limits::sample_values) {
      refuse_too_many_values(source());
    }
    check_dimension(source(), extents[1]);
    n_rows_ = static_cast<std::size_t>(extents[0]);
    columns_.resize(static_cast<std::size_t>(extents[1]));
    const Index n_bytes = n_values * static_cast<Index>(element_.size());
    if (input_.remaining().value_or(n_bytes) < n_bytes) {
      refuse_truncated();
    }
  }

  std::vector<double> read_values(const Positions& positions) {
    const std::size_t size = element_.size();
    const std::size_t width = positions.size();
    std::vector<double> values(n_rows_ * width);
    if (is_by_column_) {
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        const auto slot =
            static_cast<std::size_t>(std::ranges::find(positions, column) - positions.begin());
        for (std::size_t i = 0; i < n_rows_; ++i) {
          // The chain is the index that changes fastest.
          const std::size_t row = i % n_chains_ * (n_rows_ / n_chains_) + i / n_chains_;
          const char* const bytes = take(size).data();
          if (slot < width) {
            values[row * width + slot] = element_.decode(bytes, is_swapped_);
          }
        }
      }
    } else {
      for (auto value = values.begin(); value != values.end();) {
        const char* const row = take(size * columns_.size()).data();
        for (const std::size_t column : positions) {
          *value++ = element_.decode(row + column * size, is_swapped_);
        }
      }
    }
    if (!input_.peek(1).empty()) {
      refuse(source(), "more bytes follow the array; the file must hold just one");
    }
    return values;
  }

  Input input_;
  std::vector<double> missing_;
  Element element_{};
  bool is_swapped_ = false;
  bool is_by_column_ = false;
  std::size_t n_rows_ = 0;
  std::size_t n_chains_ = 1;
  std::vector<Column> columns_;
};

}  // namespace

bool is_npy(Input& input) { return input.peek(magic.size()).starts_with(magic); }

std::unique_ptr<Reader> npy_reader(Input input, const MissingValues& missing) {
  return std::make_unique<NpyReader>(std::move(input), missing);
}

}  // namespace relent::cli::tables
