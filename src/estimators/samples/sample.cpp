#include "relent/sample.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/checks.hpp"

namespace relent {

Sample::Sample(std::vector<double> values, Index dimension)
    : dimension_(detail::require_count("sample", "dimension", dimension, 1, limits::dimension)) {
  const Index count = detail::require_count("sample", "the number of values", std::ssize(values), 1,
                                            limits::sample_values);
  if (count % dimension != 0) {
    detail::refuse("sample: " + std::to_string(count) + " values do not make whole rows of " +
                   std::to_string(dimension));
  }
  const auto bad =
      std::find_if(values.begin(), values.end(), [](double x) { return !std::isfinite(x); });
  if (bad != values.end()) {
    const Index at = bad - values.begin();
    detail::refuse_value("sample",
                         "coordinate " + std::to_string(at % dimension) + " of row " +
                             std::to_string(at / dimension),
                         "finite", *bad);
  }
  values_ = std::make_shared<const std::vector<double>>(std::move(values));
}

}  // namespace relent
