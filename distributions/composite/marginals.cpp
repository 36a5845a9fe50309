#include "distributions/composite/marginals.hpp"

#include <algorithm>
#include <set>

#include "relent/composite.hpp"

namespace relent::detail::inline composite {
namespace {

std::optional<AnyDistribution> marginal_of_mixture(const Model& model,
                                                   std::span<const Index> coordinates) {
  std::vector<double> weights;
  std::vector<AnyDistribution> parts;
  for (const Component& component : model.mixture_components()) {
    const std::optional<AnyDistribution> part = marginal_over(*component.model, coordinates);
    if (!part) {
      return std::nullopt;
    }
    weights.push_back(component.weight);
    parts.push_back(*part);
  }
  return Mixture(std::move(weights), std::move(parts));
}

/// The coordinates of each factor must stand together.
std::optional<AnyDistribution> marginal_of_product(const Model& model,
                                                   std::span<const Index> coordinates) {
  const std::span<const IndependentFactor> factors = model.independent_factors();
  const auto owner = [&](Index c) {
    return &*(std::ranges::upper_bound(factors, c, {}, &IndependentFactor::start) - 1);
  };
  std::set<const IndependentFactor*> used;
  std::vector<AnyDistribution> parts;
  for (std::size_t i = 0; i < coordinates.size();) {
    const IndependentFactor* factor = owner(coordinates[i]);
    std::vector<Index> own;
    for (; i < coordinates.size() && owner(coordinates[i]) == factor; ++i) {
      own.push_back(coordinates[i] - factor->start);
    }
    const std::optional<AnyDistribution> part = marginal_over(*factor->model, own);
    if (!part || !used.insert(factor).second) {
      return std::nullopt;
    }
    parts.push_back(*part);
  }
  return parts.size() == 1 ? parts[0] : JointIndependent(std::move(parts));
}

}  // namespace

std::optional<AnyDistribution> marginal_over(const Model& model,
                                             std::span<const Index> coordinates) {
  if (std::ssize(coordinates) == model.dimension() && std::ranges::is_sorted(coordinates) &&
      std::ranges::none_of(coordinates,
                           [&](Index c) { return model.space_of(c) == Space::simplex; })) {
    return Access::wrap(SharedModel(SharedModel(), &model));
  }
  if (!model.mixture_components().empty()) {
    return marginal_of_mixture(model, coordinates);
  }
  if (!model.independent_factors().empty()) {
    return marginal_of_product(model, coordinates);
  }
  SharedModel found = coordinates.size() == 1 ? model.marginal_of(coordinates[0])
                                              : model.joint_marginal_of(coordinates);
  return found ? std::optional(Access::wrap(std::move(found))) : std::nullopt;
}

}  // namespace relent::detail::inline composite
