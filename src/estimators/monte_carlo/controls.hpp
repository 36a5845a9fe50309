#pragma once

#include <vector>

#include "engine/task.hpp"

namespace relent::detail::inline monte_carlo {

/// A control variate: a function of one side's draws whose mean is 0 and whose fourth moment is
/// finite.
struct Control {
  enum class Kind {
    ratio,        ///< The other side's density over the source's, less 1.
    log_density,  ///< The source's log density, less `centre`.
    coordinate,   ///< z = (x - centre) / spread
    square,       ///< z^2 - 1
  };

  Kind kind = Kind::ratio;
  Index coordinate = 0;
  double centre = 0;
  double spread = 1;

  /// `log_density` is that of the side that drew, and `log_ratio` is that minus the other side's.
  void evaluate(const Points& points, const double* log_density, const double* log_ratio,
                double* out) const;
};

/// At most `room` controls that are known to be valid for draws from `source`, the most useful
/// first.
std::vector<Control> controls_of(const Task& task, Source source, Index room);

}  // namespace relent::detail::inline monte_carlo
