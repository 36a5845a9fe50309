#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "core/text.hpp"

namespace relent::detail::inline core {
namespace {

/// Scopes within template arguments stay.
std::string without_scopes(const std::string& name) {
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    depth += static_cast<int>(name[i] == '<') - static_cast<int>(name[i] == '>');
    if (depth <= 0 && name[i] == ':') {
      start = i + 1;
    }
  }
  return name.substr(start);
}

}  // namespace

std::string class_name_of(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return without_scopes(readable ? readable.get() : type.name());
}

}  // namespace relent::detail::inline core
