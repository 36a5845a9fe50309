#pragma once

#include <string>
#include <string_view>

namespace relent::detail::inline layers {

/// Adds "name=value" to a list with commas, as `extra_repr` returns one.
inline void append_option(std::string& list, std::string_view name, std::string_view value) {
  list.append(list.empty() ? "" : ", ").append(name).append("=").append(value);
}

}  // namespace relent::detail::inline layers
