#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>

#include "core/text.hpp"
#include "relent/tensor.hpp"

// The safetensors container, as the README of github.com/huggingface/safetensors defines it: the
// header's length in 8 bytes, the header in JSON, and the elements, little-endian and row-major.
namespace relent::detail::inline checkpoint {

using Metadata = std::map<std::string, std::string>;  ///< The header's "__metadata__" object.

/// The contents of a .safetensors file.
struct Safetensors {
  std::map<std::string, Tensor> tensors{};
  Metadata metadata{};
};

/// Serialises `contents` through `write`. Throws first if SafetensorsReader would reject the file.
void write_safetensors(const Safetensors& contents,
                       const std::function<void(std::string_view bytes)>& write);

/// Reads tensors on demand. Error messages say "it" for the file, which the caller must name.
class SafetensorsReader {
 public:
  /// The header's description of one tensor.
  struct Entry {
    std::string dtype{};  ///< Such as "F32".
    Shape shape{};
    Index begin = 0;  ///< The byte offset of the tensor's data, from the end of the header.
    Index end = 0;    ///< The byte offset just past the tensor's data.
  };

  /// Parses the header and checks it against the length of `stream`, which must be seekable and
  /// must outlive the reader.
  explicit SafetensorsReader(std::istream& stream);

  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
  [[nodiscard]] const Metadata& metadata() const { return metadata_; }

  /// The header's entry for the tensor `name`. Throws if there is none.
  [[nodiscard]] const Entry& entry(const std::string& name) const;
  /// Loads the tensor `name`: F64 as float64, and F32, F16 or BF16 as float32. Other dtypes throw.
  [[nodiscard]] Tensor read(const std::string& name) const;

 private:
  /// Reads `count` bytes from file offset `position`. Throws if the file is too short.
  void read_bytes(Index position, Index count, void* out) const;

  std::istream& stream_;
  Index data_start_ = 0;  ///< The offset in the file of the first byte after the header.
  std::map<std::string, Entry> entries_;
  Metadata metadata_;
};

/// Quotes a name for a message. The limit is high, since parameter paths are long.
inline std::string quote_name(std::string_view name) { return quote(name, 200); }

}  // namespace relent::detail::inline checkpoint
