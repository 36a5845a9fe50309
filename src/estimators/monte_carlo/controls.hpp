#pragma once

#include <vector>

#include "engine/task.hpp"

namespace relent::detail::inline monte_carlo {

/// A control variate: a function of one side's draws with mean 0 and a finite fourth moment.
struct Control {
  enum class Kind {
    ratio,        ///< The other side's density over the source's, less 1.
    log_density,  ///< The source's log density, less `centre`.
    coordinate,   ///< z = (x - centre) / spread
    square,       ///< z^2 - 1
  };

  Kind kind = Kind::ratio;
  Index coordinate = 0;  ///< Which coordinate of a draw is the x in z = (x - centre) / spread.
  double centre = 0;     ///< The known mean of the coordinate or of the log density.
  double spread = 1;     ///< The coordinate's known standard deviation.

  /// Writes the control at each draw, given the source's log density and log(source / other side).
  void evaluate(const Points& points, const double* log_density, const double* log_ratio,
                double* out) const;
};

/// At most `room` control variates known to be valid for draws from `source`, most useful first.
std::vector<Control> controls_of(const Task& task, Source source, Index room);

}  // namespace relent::detail::inline monte_carlo
