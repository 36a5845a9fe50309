#include "distributions/composite/parts.hpp"

#include <algorithm>
#include <string>

#include "core/checks.hpp"
#include "distributions/model/parametric_model.hpp"

namespace relent::detail::inline composite {
namespace {

using Kind = ParameterValue::Kind;

/// How deep the brackets of a spec go, with a user's class counted as a plain call.
Index bracket_depth(const std::vector<AnyDistribution>& list) {
  Index deepest = 0;
  for (const AnyDistribution& item : list) {
    if (const auto* member = dynamic_cast<const ParametricModel*>(&Access::model(item))) {
      for (const ParameterValue& value : member->arguments()) {
        const Index depth = value.kind() == Kind::distributions
                                ? bracket_depth(value.distributions())
                            : value.kind() == Kind::matrix ? 2
                            : value.kind() == Kind::number ? 0
                                                           : 1;
        deepest = std::max(deepest, depth);
      }
    }
  }
  return deepest + 2;
}

bool are_equal(const ParameterValue& a, const ParameterValue& b) {
  if (a.kind() != Kind::distributions || b.kind() != Kind::distributions) {
    return a.spec() == b.spec();
  }
  return std::ranges::equal(a.distributions(), b.distributions(), are_identical, Access::model,
                            Access::model);
}

}  // namespace

void require_parts(std::string_view owner, std::string_view name,
                   const std::vector<AnyDistribution>& parts) {
  if (parts.empty()) {
    refuse(std::string(owner) + ": " + std::string(name) + " must not be empty");
  }
  require_count(owner, "the nesting of the brackets in its spec", 1 + bracket_depth(parts), 1,
                limits::spec_nesting);
}

bool are_identical(const Model& a, const Model& b) {
  const auto* first = dynamic_cast<const ParametricModel*>(&a);
  const auto* second = dynamic_cast<const ParametricModel*>(&b);
  return &a == &b ||
         (first != nullptr && second != nullptr && &first->family() == &second->family() &&
          std::ranges::equal(first->arguments(), second->arguments(), are_equal));
}

}  // namespace relent::detail::inline composite
