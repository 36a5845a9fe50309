#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <sstream>
#include <string>

#include "nn/checkpoint/safetensors.hpp"

namespace relent::test {

inline std::string length_prefix(std::uint64_t length) {
  const auto bytes = std::bit_cast<std::array<char, 8>>(length);
  return {bytes.begin(), bytes.end()};
}

inline std::string safetensors_file(const std::string& header, const std::string& data = "") {
  return length_prefix(header.size()) + header + data;
}

using detail::Safetensors;

inline std::string safetensors_bytes(const Safetensors& contents) {
  std::string bytes;
  detail::write_safetensors(contents, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

inline Safetensors parse_safetensors(const std::string& bytes) {
  std::istringstream stream(bytes);
  const detail::SafetensorsReader reader(stream);
  Safetensors contents{.metadata = reader.metadata()};
  for (const auto& [name, entry] : reader.entries()) {
    contents.tensors[name] = reader.read(name);
  }
  return contents;
}

}  // namespace relent::test
