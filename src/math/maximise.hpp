#pragma once

#include <functional>
#include <vector>

#include "relent/types.hpp"

namespace relent::detail::inline math {

/// The function to maximise. It may return -inf, for a point that is not allowed, or +inf.
using Objective = std::function<double(const std::vector<double>&)>;

struct MaximiseResult {
  enum class End {
    maximum,    ///< A local maximum was found.
    plateau,    ///< The function rises towards a limit along `heading`.
    unbounded,  ///< The function is +inf next to `at`.
    stalled     ///< No higher point was found, or the steps ran out.
  };

  End end = End::stalled;    ///< Why the search ended.
  std::vector<double> at{};  ///< The point where the search ended.
  double value = 0;          ///< The objective at `at`.
  /// The last step that was proposed, or after a stall the whole way from the start.
  std::vector<double> heading{};
};

/// Climbs to a local maximum of a smooth function of a few variables, by Newton's method on finite
/// differences. A change of 1 should be large both in the function and in each variable, as it is
/// in a mean log likelihood and in the logarithm of a scale. The place is then right to about 1e-9.
MaximiseResult maximise(const Objective& objective, std::vector<double> start);

/// Where a function of one variable is greatest in `range`, to 1e-9. It takes the best of a grid of
/// steps of at most 1/2, and then golden sections, so the maximum may be at an end or next to -inf.
double golden_section_maximum(const std::function<double(double)>& height, Interval range);

}  // namespace relent::detail::inline math
