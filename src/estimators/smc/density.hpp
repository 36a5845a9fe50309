#pragma once

#include <optional>
#include <string>

#include "engine/rank_scheduler.hpp"
#include "estimators/proposal/common_support.hpp"
#include "estimators/smc/cloud.hpp"
#include "relent/unnormalized.hpp"

namespace relent::detail::inline smc {

/// What one call of the library may use, and how far it has got.
struct TargetRun {
  Index threads;
  ProgressMonitor& monitor;
  RankScheduler& scheduler;
  Index callers_threads;    ///< OpenMP's setting before the call, which the user's function keeps.
  Index expected = 1;       ///< The evaluations that will finish the call.
  Index evaluated = 0;      ///< The evaluations so far.
  Index nans = 0;           ///< How many of them gave NaN, which counts as no mass.
  std::string first_nan{};  ///< The first point that did.

  [[nodiscard]] bool stopped() const { return scheduler.stopped(); }
  /// Reports the progress, with so many evaluations that have not been counted yet.
  void report(Index more = 0) const {
    monitor.report(static_cast<double>(evaluated + more) / static_cast<double>(expected));
  }
};

/// Unconstrained vectors y, and what is known at the points x(y).
struct Evaluated {
  Cloud y{};
  Vector x{};             ///< Point after point.
  Vector log_density{};   ///< The target's, at x.
  Vector log_jacobian{};  ///< log |dx/dy|
  Vector log_start{};     ///< The log density of y, when x is a draw from the start.
};

/// A user's log density, with the space that its start gives it.
class TargetDensity {
 public:
  TargetDensity(Unnormalized::LogDensity function, AnyDistribution start,
                const UnnormalizedOptions& options);

  [[nodiscard]] const AnyDistribution& start() const { return start_; }
  /// The length of y.
  [[nodiscard]] Index free_dimension() const { return space_.dimension(); }
  [[nodiscard]] bool is_logit(Index c) const { return space_.is_logit(c); }

  /// Draws from the start, as unconstrained vectors.
  [[nodiscard]] Cloud start_draws(Index n, RandomStream& stream) const;
  [[nodiscard]] Evaluated at(Cloud y, TargetRun& run) const;
  /// The log density at points x, given one after another. It is -inf, with no call of the user's
  /// function, outside the start's support.
  [[nodiscard]] Vector log_densities(Vector x, TargetRun& run) const;
  /// Whether a point is so near a bound, or so large, that doubles cannot go much further.
  [[nodiscard]] bool is_extreme(const double* x) const;

 private:
  /// Moves points that have rounded onto a bound to the next double inside.
  void keep_off_bounds(std::span<double> x) const;
  [[nodiscard]] Vector evaluate(const Vector& x, const Vector& log_start, TargetRun& run) const;

  Unnormalized::LogDensity function_;
  AnyDistribution start_;
  UnnormalizedOptions options_;
  CommonSupport space_;
  /// For each coordinate, its range. That of a discrete one is the whole line.
  std::vector<Interval> bounds_;
};

}  // namespace relent::detail::inline smc
