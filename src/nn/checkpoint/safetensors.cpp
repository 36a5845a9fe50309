#include "nn/checkpoint/safetensors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <istream>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>
#include <vector>

#include "core/checks.hpp"
#include "relent/nn/checkpoint.hpp"
#include "tensor/node.hpp"

namespace relent::detail::inline checkpoint {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are copied as they are");

using Json = nlohmann::json;
using Entry = SafetensorsReader::Entry;
using Entries = std::map<std::string, Entry>;

constexpr Index length_bytes = 8;
constexpr const char* metadata_key = "__metadata__";

/// 0 for a dtype that we cannot read.
Index element_bytes(std::string_view dtype) {
  return dtype == "F64" ? 8 : dtype == "F32" ? 4 : dtype == "F16" || dtype == "BF16" ? 2 : 0;
}

const char* dtype_name(DType dtype) { return dtype == DType::float32 ? "F32" : "F64"; }

Index bytes_of(const Tensor& tensor) {
  return tensor.size() * element_bytes(dtype_name(tensor.dtype()));
}

float from_bfloat16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }

float from_float16(std::uint16_t bits) {
  const std::uint32_t sign = (bits & 0x8000U) << 16U;
  const std::uint32_t magnitude = bits & 0x7FFFU;
  if (magnitude < 0x400U) {
    return (sign != 0 ? -0x1p-24F : 0x1p-24F) * static_cast<float>(magnitude);
  }
  // The exponent's bias goes from 15 to 127, and an exponent of all ones stays so.
  const std::uint32_t added_exponent = magnitude >= 0x7C00U ? 255 - 31 : 127 - 15;
  return std::bit_cast<float>(sign | ((magnitude << 13U) + (added_exponent << 23U)));
}

void require_header_length(std::uint64_t length) {
  if (length > limits::checkpoint_header_bytes) {
    refuse("a safetensors header of " + std::to_string(length) + " bytes is past the limit of " +
           std::to_string(limits::checkpoint_header_bytes >> 20U) + " MiB");
  }
}

void require_axes(const std::string& name, const Shape& shape) {
  if (std::ssize(shape) > limits::checkpoint_axes) {
    refuse("the tensor " + quote_name(name) + " is past the limit of " +
           std::to_string(limits::checkpoint_axes) + " axes");
  }
}

/// Recognises other formats by their first bytes. Call it only if those are no valid header length,
/// since a real length may also begin like a pickle.
void refuse_other_formats(std::string_view start) {
  if (start.starts_with("PK\3\4")) {
    refuse("it is a zip archive, such as torch.save writes, and not a safetensors file");
  }
  if (start[0] == '\x80' && start[1] >= 2 && start[1] <= 5) {
    refuse("it is a Python pickle, and not a safetensors file");
  }
  if (std::ranges::all_of(start, [](char c) { return c >= '\t' && c <= '~'; })) {
    refuse("it is text, starting " + quote_name(start) + ", and not a safetensors file");
  }
}

/// Follows the JSON parser's events, so that it sees repeated keys, builds no tree, and stops at
/// the first thing out of place. It skips the fields of a tensor that it does not know.
class HeaderParser final : public Json::json_sax_t {
 public:
  HeaderParser(Entries& entries, Metadata& metadata) : entries_(entries), metadata_(metadata) {}

  bool start_object(std::size_t /*size*/) override {
    if (skips(1)) {
      return true;
    }
    require(depth_ <= Depth::header);
    depth_ = depth_ == Depth::outside ? Depth::header : Depth::item;
    entry_ = {};
    offsets_.clear();
    fields_.clear();
    return true;
  }

  bool end_object() override {
    if (skips(-1)) {
      return true;
    }
    if (depth_ == Depth::item && name_ != metadata_key) {
      require(fields_.size() == 3 && offsets_.size() == 2);
      entry_.begin = offsets_[0];
      entry_.end = offsets_[1];
      entries_.emplace(name_, std::move(entry_));
    }
    depth_ = depth_ == Depth::item ? Depth::header : Depth::outside;
    return true;
  }

  bool key(std::string& text) override {
    is_skipping_ = is_skipping_ || (depth_ == Depth::item && name_ != metadata_key &&
                                    text != "dtype" && text != "shape" && text != "data_offsets");
    if (is_skipping_) {
      return true;
    }
    if (!(depth_ == Depth::header ? names_ : fields_).insert(text).second) {
      refuse("its header has the key " + quote_name(text) + " twice");
    }
    (depth_ == Depth::header ? name_ : field_) = text;
    return true;
  }

  bool string(std::string& text) override {
    if (skips()) {
      return true;
    }
    require(depth_ == Depth::item && (name_ == metadata_key || field_ == "dtype"));
    (name_ == metadata_key ? metadata_[field_] : entry_.dtype) = text;
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    if (skips(1)) {
      return true;
    }
    require(depth_ == Depth::item && name_ != metadata_key &&
            (field_ == "shape" || field_ == "data_offsets"));
    depth_ = Depth::list;
    return true;
  }

  bool end_array() override {
    if (skips(-1)) {
      return true;
    }
    depth_ = Depth::item;
    return true;
  }

  bool number_unsigned(std::uint64_t number) override {
    if (skips()) {
      return true;
    }
    require(depth_ == Depth::list && std::in_range<Index>(number));
    (field_ == "shape" ? entry_.shape : offsets_).push_back(static_cast<Index>(number));
    require(offsets_.size() <= 2);
    require_axes(name_, entry_.shape);
    return true;
  }

  bool null() override {
    if (skips()) {
      return true;
    }
    require(depth_ == Depth::header && name_ == metadata_key);
    return true;
  }

  bool boolean(bool /*value*/) override { return skip_or_refuse(); }
  bool number_integer(std::int64_t /*negative*/) override { return skip_or_refuse(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override {
    return skip_or_refuse();
  }
  bool binary(Json::binary_t& /*bytes*/) override { refuse_here(); }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    refuse("its header is not valid JSON in UTF-8, at byte " + std::to_string(position));
  }

 private:
  enum class Depth { outside, header, item, list };

  /// Whether an event is part of an unknown field. `nesting` is how it changes the depth.
  bool skips(int nesting = 0) {
    const bool was_skipping = is_skipping_;
    skipped_depth_ += was_skipping ? nesting : 0;
    is_skipping_ = skipped_depth_ > 0;
    return was_skipping;
  }

  bool skip_or_refuse() {
    require(skips());
    return true;
  }

  void require(bool is_in_place) const {
    if (!is_in_place) {
      refuse_here();
    }
  }

  [[noreturn]] void refuse_here() const {
    if (depth_ == Depth::outside) {
      refuse("its header is not a JSON object");
    }
    if (name_ == metadata_key) {
      refuse("its metadata must be an object of strings");
    }
    refuse("the tensor " + quote_name(name_) +
           " must have a dtype, a shape and two data_offsets, with whole numbers from 0 to "
           "2^63 - 1");
  }

  Entries& entries_;
  Metadata& metadata_;
  Depth depth_ = Depth::outside;
  bool is_skipping_ = false;
  Index skipped_depth_ = 0;
  std::set<std::string> names_;
  std::set<std::string> fields_;
  std::string name_;
  std::string field_;
  Entry entry_;
  std::vector<Index> offsets_;
};

void require_fitting_range(const std::string& name, const Entry& entry) {
  const auto refuse_tensor = [&](const std::string& cause) {
    refuse("the tensor " + quote_name(name) + cause);
  };
  if (entry.end < entry.begin) {
    refuse_tensor(" ends before it begins");
  }
  Index needed = 0;
  try {
    needed = size_of(entry.shape) * element_bytes(entry.dtype);
  } catch (const std::invalid_argument& error) {
    refuse_tensor(std::string(" is too large: ") + error.what());
  }
  if (element_bytes(entry.dtype) != 0 && needed != entry.end - entry.begin) {
    refuse_tensor(" has " + std::to_string(entry.end - entry.begin) + " bytes, but " + entry.dtype +
                  " of shape " + format_shape(entry.shape) + " needs " + std::to_string(needed));
  }
}

/// Each byte of the data belongs to one tensor, so the file's length bounds what reading allocates.
void require_contiguous_ranges(const Entries& entries, Index data_bytes) {
  std::multimap<std::pair<Index, Index>, std::string_view> in_order;
  for (const auto& [name, entry] : entries) {
    require_fitting_range(name, entry);
    in_order.emplace(std::pair(entry.begin, entry.end), name);
  }
  Index covered = 0;
  for (const auto& [range, name] : in_order) {
    if (range.first != covered) {
      refuse("the tensor " + quote_name(name) +
             (range.first < covered ? " overlaps another" : " comes after a gap"));
    }
    covered = range.second;
  }
  if (covered != data_bytes) {
    refuse(std::string(covered > data_bytes ? "it is truncated" : "it is too long") +
           ": its tensors need " + std::to_string(covered) + " bytes, but there are " +
           std::to_string(data_bytes));
  }
}

void require_tensor_name(const std::string& name) {
  if (name == metadata_key) {
    refuse("safetensors keeps the name " + quote_name(name) + " for itself");
  }
  try {
    static_cast<void>(Json(name).dump());
  } catch (const Json::type_error&) {
    refuse("a tensor's name must be UTF-8, but it is " + quote_name(name));
  }
}

}  // namespace

void write_safetensors(const Safetensors& contents,
                       const std::function<void(std::string_view bytes)>& write) {
  Json header = {{metadata_key, contents.metadata}};
  std::vector<std::string_view> data;
  Index offset = 0;
  // With the wider first and a padded header, a reader that maps the file finds all of it aligned.
  for (const DType dtype : {DType::float64, DType::float32}) {
    for (const auto& [name, tensor] : contents.tensors) {
      if (tensor.dtype() != dtype) {
        continue;
      }
      require_tensor_name(name);
      require_axes(name, tensor.shape());
      const Index end = offset + bytes_of(tensor);
      header[name] = {
          {"dtype", dtype_name(dtype)}, {"shape", tensor.shape()}, {"data_offsets", {offset, end}}};
      data.emplace_back(elements<char>(tensor), end - offset);
      offset = end;
    }
  }
  std::string text = header.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  require_header_length(text.size());
  const auto length = std::bit_cast<std::array<char, length_bytes>>(std::uint64_t{text.size()});
  write(text.insert(0, length.data(), length.size()));
  std::ranges::for_each(data, std::cref(write));
}

SafetensorsReader::SafetensorsReader(std::istream& stream) : stream_(stream) {
  const Index size = stream_.seekg(0, std::ios::end).tellg();
  if (size == 0) {
    refuse("it is empty");
  }
  std::array<char, length_bytes> start{};
  read_bytes(0, length_bytes, start.data());
  const auto length = std::bit_cast<std::uint64_t>(start);
  if (length > limits::checkpoint_header_bytes) {
    refuse_other_formats({start.data(), start.size()});
  }
  require_header_length(length);
  data_start_ = length_bytes + static_cast<Index>(length);
  if (data_start_ > size) {
    refuse("it is truncated: its header ends at byte " + std::to_string(data_start_) +
           ", but there are " + std::to_string(size));
  }
  std::string header(length, '\0');
  read_bytes(length_bytes, std::ssize(header), header.data());
  // The parser would take a null byte for the end of the text.
  std::ranges::replace(header, '\0', '\1');
  HeaderParser parser(entries_, metadata_);
  Json::sax_parse(header, &parser);
  require_contiguous_ranges(entries_, size - data_start_);
}

const Entry& SafetensorsReader::entry(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) {
    refuse("it lacks the tensor " + quote_name(name));
  }
  return found->second;
}

Tensor SafetensorsReader::read(const std::string& name) const {
  const Entry& entry = this->entry(name);
  const Index width = element_bytes(entry.dtype);
  if (width == 0) {
    refuse("the tensor " + quote_name(name) + " must be F16, BF16, F32 or F64, but it is " +
           quote_name(entry.dtype));
  }
  Tensor tensor = uninitialised(entry.shape, width == 8 ? DType::float64 : DType::float32);
  std::vector<std::uint16_t> halves(width == 2 ? tensor.size() : 0);
  read_bytes(data_start_ + entry.begin, entry.end - entry.begin,
             width == 2 ? halves.data() : writable<void>(tensor));
  std::ranges::transform(halves, writable<float>(tensor),
                         entry.dtype == "F16" ? from_float16 : from_bfloat16);
  return tensor;
}

void SafetensorsReader::read_bytes(Index position, Index count, void* out) const {
  if (!stream_.seekg(position).read(static_cast<char*>(out), count)) {
    refuse(stream_.eof() ? "it is truncated before byte " + std::to_string(position + count)
                         : "reading it failed");
  }
}

}  // namespace relent::detail::inline checkpoint
