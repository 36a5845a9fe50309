#pragma once

#include <optional>
#include <vector>

#include "distributions/composite/mixture.hpp"
#include "distributions/fit/fit.hpp"

// What a mixture has no formula for.
namespace relent::detail::inline composite {

/// The components, with each one that is a mixture replaced by its own.
std::vector<const Model*> leaves_of(const MixtureParts& mixture);

/// For a univariate mixture with a cdf. A continuous one's is anchored where the nearest component
/// anchors its own points. In the lower tail the probability may be above 1/2.
Point mixture_quantile(const MixtureParts& mixture, double probability, Tail tail);

/// For a univariate mixture, by integration or summation. Nothing if a component has no quantile,
/// or if the sum has more than 10^8 terms.
std::optional<double> mixture_entropy(const MixtureParts& mixture);

/// Every component must be normal, or be held whole.
AnyDistribution fit_mixture(const MixtureParts& mixture, const Observations& data,
                            const FixedParameters& held);

/// The same points, as disjoint intervals in increasing order.
SupportSet merged(std::vector<Interval> intervals, Space space);

}  // namespace relent::detail::inline composite
