#include "divergences/formula.hpp"

#include <algorithm>

namespace relent::detail {

bool Formula::draws_from(Source source) const {
  return std::any_of(integrands_.begin(), integrands_.end(),
                     [source](const auto& integrand) { return integrand->draws_from(source); });
}

Closing Formula::close(std::span<const Scaled> integrals) const {
  return {integrals[0].plain(), {{{1, 0}}}};
}

std::optional<double> Formula::closed_form(const Pair& /*pair*/) const { return std::nullopt; }

std::optional<Warning> Formula::why_infinite(const Pair& /*pair*/) const { return std::nullopt; }

}  // namespace relent::detail
