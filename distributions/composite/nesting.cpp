#include "distributions/composite/composite.hpp"

#include <algorithm>
#include <string>

#include "core/checks.hpp"
#include "distributions/copulas/copula_model.hpp"

namespace relent::detail::inline composite {
namespace {

using Kind = ParameterValue::Kind;

/// How deep the brackets of a spec go, with a user's class counted as a plain call.
Index bracket_depth(const ParameterValue& value) {
  Index inner = 0;
  for (const AnyDistribution& part : parts_of(value)) {
    for (const ParameterValue& argument : Access::model(part).arguments()) {
      inner = std::max(inner, bracket_depth(argument));
    }
  }
  if (value.kind() == Kind::copula) {
    return 1 + bracket_depth(value.copula().detail_model().arguments()[0]);
  }
  const bool has_two = value.kind() == Kind::matrix || value.kind() == Kind::distributions;
  return inner + (has_two ? 2 : value.kind() == Kind::number ? 0 : 1);
}

void require_shallow(std::string_view owner, const ParameterValue& value) {
  require_count(owner, "the nesting of the brackets in its spec", 1 + bracket_depth(value), 1,
                limits::spec_nesting);
}

}  // namespace

void require_nestable(std::string_view owner, std::string_view name,
                      const std::vector<AnyDistribution>& list) {
  if (list.empty()) {
    refuse(std::string(owner) + ": " + std::string(name) + " must not be empty");
  }
  require_shallow(owner, list);
}

void require_base(std::string_view owner, const AnyDistribution& base) {
  if (base.dimension() != 1) {
    refuse(std::string(owner) + ": base must be univariate, but it has dimension " +
           std::to_string(base.dimension()));
  }
  require_shallow(owner, base);
}

}  // namespace relent::detail::inline composite
