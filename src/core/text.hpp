#pragma once

#include <span>
#include <string>
#include <string_view>
#include <typeinfo>

#include "relent/detail/messages.hpp"

namespace relent::detail::inline core {

/// The shortest text that reads back as the same double.
std::string format_number(double value);
/// The same, rounded to so many significant digits.
std::string format_rounded(double value, int digits);

/// A name in lower case and without underscores or hyphens: the form in which names are compared.
std::string fold_name(std::string_view name);

/// The position of `name` in `known`, compared after `fold_name`. Throws if it is absent.
std::size_t find_name(std::string_view kind, std::string_view name,
                      std::span<const std::string_view> known);

/// The demangled name of a type, without namespaces.
std::string class_name_of(const std::type_info& type);

}  // namespace relent::detail::inline core
