#include "nn/checkpoint/safetensors.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>
#include <relent/nn/checkpoint.hpp>
#include <relent/operations.hpp>

#include "safetensors_file.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

std::string item(const std::string& name, const std::string& shape, const std::string& offsets,
                 const std::string& dtype = "F32") {
  return '"' + name + R"(":{"dtype":")" + dtype + R"(","shape":[)" + shape +
         R"(],"data_offsets":[)" + offsets + "]}";
}

Safetensors parsed_items(const std::string& items, std::size_t data_bytes = 0) {
  return parse_safetensors(safetensors_file("{" + items + "}", std::string(data_bytes, '\0')));
}

Safetensors assortment() {
  return {.tensors = {{"a \"quoted\"\\\n σ 重み", linspace(1, 3, 3)},
                      {"empty", zeros({2, 0})},
                      {"scalar", full({}, 0.1, DType::float64)},
                      {"view", slice(linspace(0, 4, 5), 0, 1, 3)}},
          .metadata = {{"\"", "é"}}};
}

TEST_CASE("names, shapes, dtypes and values come back as they were") {
  const Safetensors original = assortment();
  const Safetensors copy = parse_safetensors(safetensors_bytes(original));
  CHECK((copy.metadata == original.metadata));
  CHECK(copy.tensors.size() == original.tensors.size());
  for (const auto& [name, tensor] : original.tensors) {
    CHECK((copy.tensors.at(name).shape() == tensor.shape()));
    CHECK((copy.tensors.at(name).dtype() == tensor.dtype()));
    CHECK((copy.tensors.at(name).values() == tensor.values()));
  }
}

TEST_CASE("the bytes are the format's, with every tensor aligned") {
  const std::string header =
      R"({"__metadata__":{"k":"v"},"a":{"data_offsets":[8,12],"dtype":"F32","shape":[1]},)"
      R"("b":{"data_offsets":[0,8],"dtype":"F64","shape":[]}}    )";
  CHECK(header.size() % 8 == 0);
  CHECK(safetensors_bytes({{{"a", ones({1})}, {"b", full({}, 2, DType::float64)}}, {{"k", "v"}}}) ==
        safetensors_file(header, {"\0\0\0\0\0\0\0\x40\0\0\x80\x3f", 12}));
}

TEST_CASE("every 16-bit number is converted exactly") {
  std::vector<std::uint16_t> all(65536);
  std::iota(all.begin(), all.end(), 0);
  const std::string data(reinterpret_cast<const char*>(all.data()), 2 * all.size());
  for (const int fraction_bits : {10, 7}) {
    const std::string entry = item("x", "65536", "0,131072", fraction_bits == 10 ? "F16" : "BF16");
    const auto values =
        parse_safetensors(safetensors_file("{" + entry + "}", data)).tensors["x"].values();
    const int top = 0x7FFF >> fraction_bits;
    int wrong = 0;
    for (const int bits : all) {
      const int exponent = (bits & 0x7FFF) >> fraction_bits;
      const double fraction = std::ldexp(bits % (1 << fraction_bits), -fraction_bits);
      const double size = std::abs(values[bits]);
      const bool is_right = exponent == top ? (fraction == 0 ? std::isinf(size) : std::isnan(size))
                                            : size == std::ldexp(fraction + (exponent > 0),
                                                                 std::max(exponent, 1) - top / 2);
      wrong += static_cast<int>(!is_right || std::signbit(values[bits]) != (bits >= 0x8000));
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("unusual headers that the format allows") {
  CHECK(parsed_items("").tensors.empty());
  CHECK(parsed_items(R"("__metadata__":null)").metadata.empty());
  CHECK(parsed_items(item("a", "", "0,4") + "," + item("b", "0", "0,0"), 4).tensors.size() == 2);
  // This length has the first bytes of a pickle.
  CHECK(parsed_items(std::string(0x280 - 2, ' ')).tensors.empty());
}

TEST_CASE("other kinds of file are named") {
  CHECK_REFUSES(parse_safetensors(""), "empty");
  CHECK_REFUSES(parse_safetensors({"PK\3\4\0\0\x08\x08\0\0", 10}), "zip archive");
  CHECK_REFUSES(parse_safetensors("\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9"), "pickle");
  CHECK_REFUSES(parse_safetensors("version 1\n"), "text, starting 'version '");
}

TEST_CASE("absurd headers") {
  CHECK_REFUSES(parse_safetensors(length_prefix(UINT64_MAX) + "{}"), "past the limit of 16 MiB");
  CHECK_REFUSES(parse_safetensors(length_prefix(1 << 20) + "{}"), "truncated");
  CHECK_REFUSES(parse_safetensors(safetensors_file(std::string(100'000, '['))),
                "not a JSON object");
  for (const std::string& header : std::vector<std::string>{
           "", "{", "{}{}", {"{}\0x", 4}, "{\"\xff\":{}}", R"({"\ud800":{}})"}) {
    CHECK_REFUSES(parse_safetensors(safetensors_file(header)), "not valid JSON in UTF-8");
  }
  CHECK_REFUSES(parsed_items(item("a", "0", "0,0") + "," + item("\\u0061", "0", "0,0")),
                "'a' twice");
  CHECK_REFUSES(parsed_items(R"("a":{"shape":[],"shape":[]})"), "'shape' twice");
  CHECK_REFUSES(parsed_items(R"("__metadata__":{"k":"","k":""})"), "'k' twice");
  for (const std::string value : {"[]", R"("")", R"({"k":1})", R"({"shape":[]})", R"({"k":{}})"}) {
    CHECK_REFUSES(parsed_items(R"("__metadata__":)" + value), "object of strings");
  }
  for (const std::string& entry : std::vector<std::string>{
           R"("a":null)", R"("a":{})", R"("a":{"dtype":{}})", R"("a":{"dtype":true})",
           R"("a":{"dtype":"F32","data_offsets":[0,4]})", R"("a":{"other":""})",
           item("a", std::string(100'000, '['), "0,4"), item("a", "-1", "0,4"),
           item("a", "1.0", "0,4"), item("a", "9223372036854775808", "0,4"), item("a", "1", "4"),
           item("a", "1", "0,4,4")}) {
    CHECK_REFUSES(parsed_items(entry, 4), "'a' must have a dtype, a shape and two");
  }
}

TEST_CASE("a tensor's unknown fields are skipped") {
  for (const std::string value :
       {"1.5", "-1", "true", "null", R"("")", R"([[1], {"shape": [2]}])"}) {
    std::string entry = R"("a":{"extra":)" + value;
    entry.append(R"(,"dtype":"F32","shape":[1],"more":)")
        .append(value)
        .append(R"(,"data_offsets":[0,4]})");
    CHECK((parsed_items(entry, 4).tensors.at("a").shape() == Shape{1}));
  }
}

TEST_CASE("shapes and offsets must account for every byte once") {
  const std::string first = item("a", "2", "0,8") + ",";
  CHECK_REFUSES(parsed_items(first + item("b", "2", "4,12"), 12), "'b' overlaps");
  CHECK_REFUSES(parsed_items(first + item("b", "2", "0,8"), 8), "'b' overlaps");
  CHECK_REFUSES(parsed_items(first + item("b", "1", "12,16"), 16), "'b' comes after a gap");
  CHECK_REFUSES(parsed_items(item("a", "1", "0,4"), 5), "too long");
  CHECK_REFUSES(parsed_items(item("a", "1", "4,0"), 4), "ends before it begins");
  CHECK_REFUSES(parsed_items(item("a", "3", "0,4"), 4), "4 bytes, but F32 of shape (3) needs 12");
  CHECK_REFUSES(parsed_items(item("a", "4294967296,4294967296", "0,0")), "'a' is too large");
  CHECK_REFUSES(parsed_items(item("a", "4294967296", "0,17179869184")), "truncated");
  CHECK_REFUSES(parsed_items(item("a", "1", "0,8", "I64"), 8), "F32 or F64, but it is 'I64'");
  std::string axes = "1";
  for (Index i = 0; i < limits::checkpoint_axes; ++i) {
    axes += ",1";
  }
  CHECK_REFUSES(parsed_items(item("a", axes, "0,4"), 4), "limit of 64 axes");
}

TEST_CASE("a file cut anywhere is refused") {
  const std::string whole = safetensors_bytes(assortment());
  for (std::size_t length = 1; length < whole.size(); ++length) {
    CHECK_REFUSES(parse_safetensors(whole.substr(0, length)), "truncated");
  }
}

TEST_CASE("what could not be read is not written") {
  CHECK_REFUSES(safetensors_bytes({{{"__metadata__", ones({})}}}), "keeps the name");
  CHECK_REFUSES(safetensors_bytes({{{"\xff", ones({})}}}), "must be UTF-8");
  CHECK_REFUSES(safetensors_bytes({{{"a", ones(Shape(65, 1))}}}), "limit of 64 axes");
  CHECK_REFUSES(
      safetensors_bytes({.metadata = {{"k", std::string(limits::checkpoint_header_bytes, 'v')}}}),
      "limit of 16 MiB");
}

}  // namespace
}  // namespace relent::test
