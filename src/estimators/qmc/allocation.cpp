#include "estimators/qmc/allocation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "estimators/partition/peaks.hpp"
#include "estimators/partition/quantile_grid.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline qmc {
namespace {

constexpr Index nodes = 8;
// Relative to an integral: what may be left beyond an end, and beyond one that can go no further.
constexpr double negligible = 1e-16;
constexpr double tolerable = 1e-10;

/// One integrand over one stratum. All but `is_uneven` are in units of e^log_scale.
struct PilotSummary {
  double mass = 0;
  /// The width times the root mean square change across it. With m points the error is
  /// proportional to this over m^1.5, so the best m goes as its square root.
  double variation = 0;
  /// What lies past an open end, if the integrand goes on falling as it does there.
  double beyond = 0;
  /// About what is lost where a log density overflows.
  double dropped = 0;
  double log_scale = 0;
  /// Whether nearly all of the change is in one or two steps.
  bool is_uneven = false;
};

struct PilotStratum {
  Stratum range;
  /// -1 or 1 if nothing below or above it has been looked at.
  int open_end = 0;
  std::array<PilotSummary, ValueAndGradient::max_integrals> profiles{};
};

PilotSummary profile_of(const PilotStratum& stratum, const double* values, double log_scale) {
  double sum = std::abs(values[0]);
  double steps = 0;
  for (Index i = 1; i < nodes; ++i) {
    sum += std::abs(values[i]);
    steps += std::abs(values[i] - values[i - 1]);
  }
  double concentration = 0;
  for (Index i = 1; i < nodes && steps > 0; ++i) {
    concentration += square((values[i] - values[i - 1]) / steps);
  }
  const double width = stratum.range.width();
  PilotSummary profile{.mass = width * sum / nodes,
                       .variation = width * steps * std::sqrt((nodes - 1) * concentration),
                       .log_scale = log_scale,
                       .is_uneven = concentration > 0.4};
  const double last = std::abs(values[stratum.open_end > 0 ? nodes - 1 : 0]);
  if (stratum.open_end != 0 && last > 0) {
    const double fall = std::log(std::abs(values[stratum.open_end > 0 ? nodes - 3 : 2]) / last);
    // One that is not falling is followed unless it is far too small to matter, as rounding is.
    profile.beyond = last * width / (fall > 1e-6 ? fall * (nodes - 1) / 2 : 1e-6);
  }
  return profile;
}

std::vector<PilotStratum> strata_along(const std::vector<LogAxis>& axes) {
  std::vector<PilotStratum> strata;
  for (const LogAxis& axis : axes) {
    const std::vector<double>& breakpoints = axis.breakpoints;
    const auto open = [&](double at, int direction, double gap) {
      const double width =
          std::max(std::min(direction > 0 ? 1.0 : 3.0, 4 * gap), 1e-13 * std::abs(at));
      const double far = std::clamp(at + direction * width, axis.t_range.lower, axis.t_range.upper);
      strata.push_back({{&axis, std::min(at, far), std::max(at, far)}, direction});
    };
    open(breakpoints.front(), -1,
         breakpoints.size() > 1 ? breakpoints[1] - breakpoints[0] : infinity);
    for (std::size_t i = 1; i < breakpoints.size(); ++i) {
      strata.push_back({{&axis, breakpoints[i - 1], breakpoints[i]}});
    }
    if (axis.is_unbounded) {
      open(breakpoints.back(), 1,
           breakpoints.size() > 1 ? breakpoints.back() - breakpoints.end()[-2] : infinity);
    }
  }
  return strata;
}

/// Returns false if the leaf has too many masses that may differ from their neighbours' in any way.
bool add_integer_breakpoints(const Model& leaf, std::vector<double>& breakpoints) {
  constexpr double most_rough_terms = 0x1p21;
  std::vector<double> own;
  for (const Point& quantile : quantile_grid(leaf)) {
    own.push_back(std::floor(quantile.x()));
  }
  const Interval bounds = leaf.support_of(0).value_or(Interval{-infinity, infinity});
  own.insert(own.end(), {bounds.lower, bounds.upper + 1});
  std::erase_if(own, [](double x) { return !std::isfinite(x); });
  breakpoints.insert(breakpoints.end(), own.begin(), own.end());
  if (leaf.has_smooth_masses() || own.empty()) {
    return !own.empty();
  }
  const auto [lowest, highest] = std::minmax_element(own.begin(), own.end());
  const double terms = *highest - *lowest;
  if (terms > most_rough_terms) {
    return false;
  }
  for (Index i = nodes; i < static_cast<Index>(terms); i += nodes) {
    breakpoints.push_back(*lowest + static_cast<double>(i));
  }
  return true;
}

std::vector<PilotStratum> strata_of_integers(const Task& task) {
  const Pair& pair = task.pair;
  std::vector<double> breakpoints;
  for (const Source source : sources) {
    for (const Model* leaf : flattened_components(pair[source])) {
      if (!add_integer_breakpoints(*leaf, breakpoints)) {
        return {};
      }
    }
  }
  add_integer_peaks(task, breakpoints);
  const std::array supports{pair.p.support_set(0), pair.q.support_set(0)};
  std::vector<PilotStratum> strata;
  const auto add = [&](double from, double to, int open_end) {
    const Interval around{from - 0.5, to - 0.5};
    if (may_have_mass(supports[0], around) || may_have_mass(supports[1], around)) {
      strata.push_back({{nullptr, from, to}, open_end});
    }
  };
  const auto margin = [](double at) {
    return std::max<double>(nodes, std::floor(0x1p-44 * std::abs(at)));
  };
  add(breakpoints.front() - margin(breakpoints.front()), breakpoints.front(), -1);
  for (std::size_t i = 1; i < breakpoints.size(); ++i) {
    add(breakpoints[i - 1], breakpoints[i], 0);
  }
  add(breakpoints.back(), breakpoints.back() + margin(breakpoints.back()), 1);
  return strata;
}

class Pilot {
 public:
  explicit Pilot(const Task& task)
      : formula_(task.formula()), integrals_(formula_.integrands().size()), batch_(task) {}

  std::optional<Allocation> run(std::vector<PilotStratum> fresh) {
    constexpr int most_rounds = 100;
    const std::size_t most_strata = 2 * fresh.size() + 200;
    for (int round = 0; !fresh.empty(); ++round) {
      if (round == most_rounds) {
        return std::nullopt;
      }
      measure(fresh);
      strata_.insert(strata_.end(), fresh.begin(), fresh.end());
      fresh.clear();
      take_totals();
      if (!extend(fresh)) {
        return std::nullopt;
      }
      if (round < most_rounds / 2 && strata_.size() < most_strata) {
        split(fresh);
      }
    }
    return strata_.empty() || drops_too_much() || !has_finite_value() ? std::nullopt
                                                                      : std::optional(shared_out());
  }

 private:
  struct Total {
    double mass = 0;
    double root_variation = 0;
    double log_scale = -infinity;
  };

  /// The largest of a stratum's values that has a dropped one beside it.
  [[nodiscard]] double beside_dropped(const double* values, Index start) const {
    double largest = 0;
    for (Index i = start + 1; i < start + nodes; ++i) {
      if (batch_.was_dropped(i - 1) != batch_.was_dropped(i)) {
        largest = std::max({largest, std::abs(values[i - 1]), std::abs(values[i])});
      }
    }
    return largest;
  }

  [[nodiscard]] bool drops_too_much() const {
    for (std::size_t k = 0; k < integrals_; ++k) {
      for (const PilotStratum& stratum : strata_) {
        if (stratum.profiles[k].dropped > tolerable * totals_[k].mass) {
          return true;
        }
      }
    }
    return false;
  }

  void measure(std::span<PilotStratum> strata) {
    for_each_piece(std::ssize(strata), batch_size / nodes, [&](Index first, Index count) {
      for (Index i = 0; i < count; ++i) {
        std::array<double, nodes> fractions{};
        for (Index j = 0; j < nodes; ++j) {
          fractions[j] = static_cast<double>(j) / (nodes - 1);
        }
        batch_.place(strata[first + i].range, i * nodes, nodes, fractions.data(), 0);
      }
      const std::span<ScaledValues> columns = batch_.evaluate(count * nodes);
      for (Index i = 0; i < count; ++i) {
        for (std::size_t k = 0; k < integrals_; ++k) {
          PilotStratum& stratum = strata[first + i];
          stratum.profiles[k] =
              profile_of(stratum, columns[k].values + i * nodes, columns[k].log_scale);
          stratum.profiles[k].dropped =
              stratum.range.width() * beside_dropped(columns[k].values, i * nodes);
          overflows_[k] = overflows_[k] ||
                          !std::isfinite(stratum.profiles[k].mass + stratum.profiles[k].variation);
        }
      }
    });
  }

  /// A formula may hold one integral in two forms, of which only the scaled one survives overflow.
  [[nodiscard]] bool has_finite_value() const {
    std::array<Scaled, ValueAndGradient::max_integrals> rough{};
    for (std::size_t k = 0; k < integrals_; ++k) {
      rough[k] = overflows_[k] ? Scaled{infinity} : Scaled{totals_[k].mass, totals_[k].log_scale};
    }
    return std::find(overflows_.begin(), overflows_.end(), true) == overflows_.end() ||
           std::isfinite(formula_.value_of(std::span(rough).first(integrals_)).value);
  }

  /// Also brings each integral's profiles to one scale.
  void take_totals() {
    for (std::size_t k = 0; k < integrals_; ++k) {
      Total& total = totals_[k] = {};
      for (PilotStratum& stratum : strata_) {
        if (overflows_[k]) {
          stratum.profiles[k] = {};
        }
        if (stratum.profiles[k].mass > 0) {
          total.log_scale = std::max(total.log_scale, stratum.profiles[k].log_scale);
        }
      }
      for (PilotStratum& stratum : strata_) {
        PilotSummary& profile = stratum.profiles[k];
        if (profile.mass > 0 && profile.log_scale != total.log_scale) {
          const double factor = std::exp(profile.log_scale - total.log_scale);
          profile = {profile.mass * factor,   profile.variation * factor,
                     profile.beyond * factor, profile.dropped * factor,
                     total.log_scale,         profile.is_uneven};
        }
        total.mass += profile.mass;
        total.root_variation += std::sqrt(profile.variation);
      }
    }
  }

  [[nodiscard]] bool leaves_out(const PilotStratum& stratum, double part) const {
    for (std::size_t k = 0; k < integrals_; ++k) {
      if (stratum.profiles[k].beyond > part * totals_[k].mass) {
        return true;
      }
    }
    return false;
  }

  /// Returns false if an end that matters can go no further.
  bool extend(std::vector<PilotStratum>& fresh) {
    for (PilotStratum& stratum : strata_) {
      if (stratum.open_end == 0 || !leaves_out(stratum, negligible)) {
        continue;
      }
      const Stratum& range = stratum.range;
      const Interval t_range =
          range.axis != nullptr ? range.axis->t_range : Interval{-infinity, infinity};
      const double at = stratum.open_end > 0 ? range.to : range.from;
      const double growth = stratum.open_end > 0 ? 2 : 3;
      const double far =
          std::clamp(at + stratum.open_end * growth * range.width(), t_range.lower, t_range.upper);
      if (far != at) {
        fresh.push_back({{range.axis, std::min(at, far), std::max(at, far)}, stratum.open_end});
        stratum.open_end = 0;
      } else if (leaves_out(stratum, tolerable)) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] bool needs_splitting(const PilotStratum& stratum) const {
    const Stratum& range = stratum.range;
    const double size = std::max(std::abs(range.from), std::abs(range.to));
    if (range.width() <= std::max<double>(1e-13 * size, range.axis != nullptr ? 0 : nodes)) {
      return false;
    }
    for (std::size_t k = 0; k < integrals_; ++k) {
      const PilotSummary& profile = stratum.profiles[k];
      if (profile.is_uneven && std::sqrt(profile.variation) > 0.02 * totals_[k].root_variation) {
        return true;
      }
    }
    return false;
  }

  void split(std::vector<PilotStratum>& fresh) {
    const auto coarse = std::stable_partition(
        strata_.begin(), strata_.end(),
        [this](const PilotStratum& stratum) { return !needs_splitting(stratum); });
    for (const PilotStratum& stratum : std::span(coarse, strata_.end())) {
      const auto& [axis, from, to] = stratum.range;
      const double half = stratum.range.width() / 2;
      const double middle = from + (axis != nullptr ? half : std::floor(half));
      fresh.push_back({{axis, from, middle}, std::min(stratum.open_end, 0)});
      fresh.push_back({{axis, middle, to}, std::max(stratum.open_end, 0)});
    }
    strata_.erase(coarse, strata_.end());
  }

  /// Shares by mass suit steps between whole numbers, and shares by variation suit smooth
  /// integrands. Every stratum gets something, for what lies between the nodes.
  [[nodiscard]] double share_of(const PilotStratum& stratum) const {
    const double by_mass = stratum.range.axis != nullptr ? 0.1 : 0.7;
    double share = 0.05 / static_cast<double>(strata_.size());
    for (std::size_t k = 0; k < integrals_; ++k) {
      const PilotSummary& profile = stratum.profiles[k];
      if (profile.mass > 0) {
        share += by_mass * (profile.mass / totals_[k].mass);
      }
      if (profile.variation > 0) {
        share += (1 - by_mass) * std::sqrt(profile.variation) / totals_[k].root_variation;
      }
    }
    return share;
  }

  Allocation shared_out() {
    std::sort(strata_.begin(), strata_.end(), [](const PilotStratum& a, const PilotStratum& b) {
      return a.range.axis != b.range.axis ? a.range.axis < b.range.axis
                                          : a.range.from < b.range.from;
    });
    Allocation result{{}, {0.0}};
    for (const PilotStratum& stratum : strata_) {
      result.strata.push_back(stratum.range);
      result.shares_before.push_back(result.shares_before.back() + share_of(stratum));
    }
    const double total = result.shares_before.back();
    for (double& share : result.shares_before) {
      share /= total;
    }
    return result;
  }

  const Formula& formula_;
  std::size_t integrals_;
  StratumBatch batch_;
  std::vector<PilotStratum> strata_;
  std::array<Total, ValueAndGradient::max_integrals> totals_{};
  std::array<bool, ValueAndGradient::max_integrals> overflows_{};
};

}  // namespace

std::optional<Allocation> allocate_strata(const Task& task, const std::vector<LogAxis>& axes) {
  const bool is_discrete = task.pair.p.space_of(0) == Space::discrete;
  return Pilot(task).run(is_discrete ? strata_of_integers(task) : strata_along(axes));
}

}  // namespace relent::detail::inline qmc
