// The methods of Distribution that need a family: reading and changing parameters.
#include "distributions/model/parametric_model.hpp"

#include <vector>

#include "core/checks.hpp"

namespace relent {
namespace detail::inline model {

AnyDistribution ParametricModel::fitted(const Observations& /*data*/,
                                        const FixedParameters& /*held*/) const {
  refuse(std::string(family_->name) + " cannot be fitted");
}

const ParametricModel& member_of(const Distribution& distribution, std::string_view what) {
  const auto* member =
      dynamic_cast<const ParametricModel*>(Access::built_in_model(distribution).get());
  if (member == nullptr) {
    refuse(distribution.spec() + " is not of a built-in family, so it has no " + std::string(what));
  }
  return *member;
}

}  // namespace detail::inline model

Parameters Distribution::get_parameters() const {
  const detail::ParametricModel& member = detail::member_of(*this, "get_parameters");
  Parameters parameters;
  for (std::size_t i = 0; i < member.arguments().size(); ++i) {
    parameters.emplace(member.family().parameters[i].name, member.arguments()[i]);
  }
  return parameters;
}

AnyDistribution Distribution::with_parameters(const Parameters& changes) const {
  const detail::ParametricModel& member = detail::member_of(*this, "with_parameters");
  detail::Arguments arguments = member.arguments();
  for (const auto& [name, value] : changes) {
    arguments[detail::find_parameter(member.family(), name)] = value;
  }
  return detail::make_member(member.family(), arguments);
}

}  // namespace relent
