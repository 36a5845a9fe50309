#pragma once

#include <string_view>
#include <vector>

#include "distributions/model/model.hpp"
#include "relent/copula.hpp"

// The families that are built from other distributions.
namespace relent::detail::inline composite {

const Family& affine_family();
const Family& joint_copula_family();
const Family& joint_independent_family();
const Family& mixture_family();
const Family& truncated_family();

/// The copula of a copula joint, or null for any other model.
const CopulaModel* copula_of(const Model& model);

/// Throws unless `base` is univariate and can be nested in the family `owner`.
void require_base(std::string_view owner, const AnyDistribution& base);

/// Throws if `list`, the parameter `name` of the family `owner`, is empty or too nested to parse.
void require_nestable(std::string_view owner, std::string_view name,
                      const std::vector<AnyDistribution>& list);

/// Draws from a mixture, with each component's points together, which spares scattering them.
void draw_by_component(std::span<const Component> components, RandomStream& stream, Points& out);

}  // namespace relent::detail::inline composite
