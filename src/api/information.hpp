#pragma once

#include <functional>
#include <string>
#include <vector>

#include "relent/mutual_information.hpp"

// What the mutual information of a sample and of a distribution share.
namespace relent::detail::inline api {

std::vector<Index> joined(std::vector<Index> first, const std::vector<Index>& second);

/// Throws unless the divergence is KL, which is all that `user` can take.
void require_kl(const Divergence& divergence, const std::string& user);

/// The sum of some estimates less that of others. Errors add in squares, which overstates the error
/// of terms that rise and fall together.
Estimate difference_of(const std::vector<Estimate>& added, const std::vector<Estimate>& taken);

using PlainInformation = std::function<Estimate(
    const std::vector<Index>& x, const std::vector<Index>& y, const EstimateOptions&)>;

/// I(x; y | z) = I(x; y, z) - I(x; z), or just I(x; y) if nothing is given.
Estimate by_chain_rule(const Coordinates& parts, const Divergence& divergence,
                       const EstimateOptions& options, const PlainInformation& plain);

}  // namespace relent::detail::inline api
