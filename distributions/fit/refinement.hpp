#pragma once

#include "distributions/fit/free_parameters.hpp"

// A local search of the likelihood, and its curvature, for any distribution and any data.
namespace relent::detail::inline fit {

/// It allows for censoring, and is -inf in place of NaN.
double mean_log_likelihood(const AnyDistribution& distribution, const Observations& data);

/// What a search maximises. A change of 1 should be large in it.
using Height = std::function<double(const AnyDistribution&)>;

/// The numbers at a local maximum, to within `tolerance` of its height, or nothing if no finite
/// height is found. A start without one has its scales widened, at first by the part `widening`.
/// `is_converged` tells whether the search came to rest.
std::optional<FreeParameters::Numbers> climb(FreeParameters& free, const Height& height,
                                             double widening, double tolerance, bool& is_converged);
/// The same for the mean log likelihood.
std::optional<FreeParameters::Numbers> climb_likelihood(FreeParameters& free,
                                                        const Observations& data,
                                                        bool& is_converged);

/// The local maximum near `start`. Nothing if none is found, or if the parameters are too many.
std::optional<AnyDistribution> refine_fit(const AnyDistribution& start, const Observations& data,
                                          const FixedParameters& fixed);

/// The refinement of the first start that leads to a maximum. Throws, with the reason, if there is
/// none.
AnyDistribution first_refinement(const std::vector<std::function<AnyDistribution()>>& starts,
                                 const Observations& data, const FixedParameters& fixed);

/// The inverse of the observed information of `count` points, with NaN for numbers that have none.
/// It is empty if it would take too long.
Matrix covariance_of_estimates(FreeParameters& free, const FreeParameters::Numbers& at,
                               const Observations& data, double count);

}  // namespace relent::detail::inline fit
