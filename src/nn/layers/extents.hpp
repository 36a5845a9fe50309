#pragma once

#include <string>
#include <string_view>

#include "core/checks.hpp"
#include "relent/nn/extents.hpp"
#include "relent/tensor.hpp"

namespace relent::detail::inline layers {

/// Expands `extents` to a size per axis. Throws unless each is in [least, tensor_elements].
inline nn::Extents require_extents(std::string_view owner, std::string_view name,
                                   const nn::Extents& extents, Index axes, Index least) {
  if (extents.size() != 1 && std::ssize(extents) != axes) {
    refuse_value(owner, "the number of sizes in " + std::string(name),
                 axes == 1 ? "1" : "1 or " + std::to_string(axes),
                 static_cast<double>(extents.size()));
  }
  nn::Extents each = extents;
  each.resize(axes, extents.front());
  for (const Index size : each) {
    require_count(owner, name, size, least, limits::tensor_elements);
  }
  return each;
}

}  // namespace relent::detail::inline layers
