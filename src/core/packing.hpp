#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

// Values as bytes, for processes of one build. A type is plain bytes, a string or a vector, or has
// a function `fields_of` that ties its members.
namespace relent::detail::inline core {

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

template <class T>
void pack(T value, std::string& out) {
  visit_bytes(value, [&](const void* bytes, std::size_t size) {
    out.append(static_cast<const char*>(bytes), size);
  });
}

/// Takes a value off the front of `in`.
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
