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

using Metadata = std::map<std::string, std::string>;

/// The contents of a .safetensors file.
struct Safetensors {
  std::map<std::string, Tensor> tensors{};
  Metadata metadata{};
};

/// Refuses, before it writes anything, whatever SafetensorsReader would refuse.
void write_safetensors(const Safetensors& contents,
                       const std::function<void(std::string_view bytes)>& write);

/// Reads tensors on demand. Error messages say "it" for the file, which the caller must name.
class SafetensorsReader {
 public:
  struct Entry {
    std::string dtype{};
    Shape shape{};
    /// Offsets from the end of the header.
    Index begin = 0;
    Index end = 0;
  };

  /// Checks the whole header against the length of the stream, which must be able to seek and must
  /// outlive the reader.
  explicit SafetensorsReader(std::istream& stream);

  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
  [[nodiscard]] const Metadata& metadata() const { return metadata_; }

  /// Refuses a name that is absent.
  [[nodiscard]] const Entry& entry(const std::string& name) const;
  /// F64 gives float64, and F32, F16 and BF16 give float32. Other dtypes are refused.
  [[nodiscard]] Tensor read(const std::string& name) const;

 private:
  void read_bytes(Index position, Index count, void* out) const;

  std::istream& stream_;
  Index data_start_ = 0;
  std::map<std::string, Entry> entries_;
  Metadata metadata_;
};

/// Quotes a name for a message. The limit is high, since parameter paths are long.
inline std::string quote_name(std::string_view name) { return quote(name, 200); }

}  // namespace relent::detail::inline checkpoint
