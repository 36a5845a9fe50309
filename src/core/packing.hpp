#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

// Serialisation between MPI ranks that run the same build. A type must be trivially copyable, be a
// string or a vector, or have a function `fields_of` that returns a std::tie of its members.
namespace relent::detail::inline core {

/// Calls `visit(address, size)` on each run of bytes in `value`, to write or to read it.
template <class T, class Visit>
void visit_bytes(T& value, const Visit& visit) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    visit(&value, sizeof value);
  } else if constexpr (requires { value.resize(0); }) {
    std::size_t size = value.size();
    visit(&size, sizeof size);
    value.resize(size);
    for (auto& item : value) {
      visit_bytes(item, visit);
    }
  } else {
    std::apply([&](auto&... field) { (visit_bytes(field, visit), ...); }, fields_of(value));
  }
}

/// Appends the bytes of `value` to `out`.
template <class T>
void pack(T value, std::string& out) {
  visit_bytes(value, [&](const void* bytes, std::size_t size) {
    out.append(static_cast<const char*>(bytes), size);
  });
}

/// Reads a value that `pack` wrote, and removes its bytes from the front of `in`.
template <class T>
T unpack(std::string_view& in) {
  T value{};
  visit_bytes(value, [&](void* bytes, std::size_t size) {
    if (size > in.size()) {
      throw std::runtime_error("the ranks are out of step: each must make the same call");
    }
    std::memcpy(bytes, in.data(), size);
    in.remove_prefix(size);
  });
  return value;
}

}  // namespace relent::detail::inline core
