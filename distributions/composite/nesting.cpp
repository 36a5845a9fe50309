#include "distributions/composite/composite.hpp"

#include <algorithm>
#include <string>

#include "core/checks.hpp"

namespace relent::detail::inline composite {
namespace {

using Kind = ParameterValue::Kind;

/// How deep the brackets of a spec go, with a user's class counted as a plain call.
Index bracket_depth(const std::vector<AnyDistribution>& list) {
  Index deepest = 0;
  for (const AnyDistribution& item : list) {
    for (const ParameterValue& value : Access::model(item).arguments()) {
      const Index depth = value.kind() == Kind::distributions ? bracket_depth(value.distributions())
                          : value.kind() == Kind::matrix      ? 2
                          : value.kind() == Kind::number      ? 0
                                                              : 1;
      deepest = std::max(deepest, depth);
    }
  }
  return deepest + 2;
}

}  // namespace

void require_nestable(std::string_view owner, std::string_view name,
                      const std::vector<AnyDistribution>& list) {
  if (list.empty()) {
    refuse(std::string(owner) + ": " + std::string(name) + " must not be empty");
  }
  require_count(owner, "the nesting of the brackets in its spec", 1 + bracket_depth(list), 1,
                limits::spec_nesting);
}

}  // namespace relent::detail::inline composite
