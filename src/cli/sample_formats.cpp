#include "sample_formats.hpp"

#include <bit>

#include "values.hpp"

namespace relent::cli {
namespace {

std::string csv_header(Index /*n_points*/, Index dimension) {
  if (dimension == 1) {
    return "x\n";
  }
  std::string header;
  for (Index column = 1; column <= dimension; ++column) {
    header += "x" + std::to_string(column) + (column < dimension ? "," : "\n");
  }
  return header;
}

void write_csv(Output& output, std::span<const double> points, Index dimension) {
  constexpr std::size_t piece_bytes = std::size_t{1} << 16U;
  std::string text;
  Index column = 0;
  for (const double value : points) {
    append_number(text, value);
    column = column + 1 == dimension ? 0 : column + 1;
    text += column == 0 ? '\n' : ',';
    if (text.size() >= piece_bytes) {
      output.write(text);
      text.clear();
    }
  }
  output.write(text);
}

// Version 1.0: a magic string, the version, a 16-bit length, and a Python dict of that length,
// padded so that the data start at a multiple of 64 bytes.
std::string npy_header(Index n_points, Index dimension) {
  constexpr std::size_t alignment = 64;
  const std::string magic("\x93NUMPY\x01\x00", 8);
  std::string dict = std::string("{'descr': '") +
                     (std::endian::native == std::endian::little ? '<' : '>') +
                     "f8', 'fortran_order': False, 'shape': (" + std::to_string(n_points) +
                     (dimension == 1 ? "," : ", " + std::to_string(dimension)) + "), }";
  dict.append(alignment - 1 - (magic.size() + 2 + dict.size()) % alignment, ' ').append("\n");
  return magic + static_cast<char>(dict.size() % 256) + static_cast<char>(dict.size() / 256) + dict;
}

void write_npy(Output& output, std::span<const double> points, Index /*dimension*/) {
  output.write({reinterpret_cast<const char*>(points.data()), points.size_bytes()});
}

}  // namespace

SampleFormat sample_format_for(std::string_view path) {
  if (has_extension(path, ".npy")) {
    return {npy_header, write_npy};
  }
  return {csv_header, write_csv};
}

}  // namespace relent::cli
