#include "estimators/qmc/survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "estimators/partition/guides.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline qmc {
namespace {

constexpr Index nodes = 8;
// Relative to an integral: what may be left beyond an end, and beyond one that can go no further.
constexpr double negligible = 1e-16;
constexpr double tolerable = 1e-10;

/// One integrand over one stratum. All but `is_uneven` are in units of e^log_scale.
struct Profile {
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

struct Plot {
  Stratum cell;
  /// -1 or 1 if nothing below or above it has been looked at.
  int open_end = 0;
  std::array<Profile, Closing::max_integrals> profiles{};
};

Profile profile_of(const Plot& plot, const double* values, double log_scale) {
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
  const double width = plot.cell.width();
  Profile profile{.mass = width * sum / nodes,
                  .variation = width * steps * std::sqrt((nodes - 1) * concentration),
                  .log_scale = log_scale,
                  .is_uneven = concentration > 0.4};
  const double last = std::abs(values[plot.open_end > 0 ? nodes - 1 : 0]);
  if (plot.open_end != 0 && last > 0) {
    const double fall = std::log(std::abs(values[plot.open_end > 0 ? nodes - 3 : 2]) / last);
    // One that is not falling is followed unless it is far too small to matter, as rounding is.
    profile.beyond = last * width / (fall > 1e-6 ? fall * (nodes - 1) / 2 : 1e-6);
  }
  return profile;
}

std::vector<Plot> plots_along(const std::vector<Ray>& rays) {
  std::vector<Plot> plots;
  for (const Ray& ray : rays) {
    const std::vector<double>& cuts = ray.cuts;
    const auto open = [&](double at, int direction, double gap) {
      const double width =
          std::max(std::min(direction > 0 ? 1.0 : 3.0, 4 * gap), 1e-13 * std::abs(at));
      const double far = std::clamp(at + direction * width, ray.reach.lower, ray.reach.upper);
      plots.push_back({{&ray, std::min(at, far), std::max(at, far)}, direction});
    };
    open(cuts.front(), -1, cuts.size() > 1 ? cuts[1] - cuts[0] : infinity);
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      plots.push_back({{&ray, cuts[i - 1], cuts[i]}});
    }
    if (ray.is_endless) {
      open(cuts.back(), 1, cuts.size() > 1 ? cuts.back() - cuts.end()[-2] : infinity);
    }
  }
  return plots;
}

/// Returns false if the leaf has too many masses that may differ from their neighbours' in any way.
bool add_whole_cuts(const Model& leaf, std::vector<double>& cuts) {
  constexpr double most_rough_terms = 0x1p21;
  std::vector<double> own;
  for (const Point& guide : guides_of(leaf)) {
    own.push_back(std::floor(guide.x()));
  }
  const Interval bounds = leaf.support_of(0).value_or(Interval{-infinity, infinity});
  own.insert(own.end(), {bounds.lower, bounds.upper + 1});
  std::erase_if(own, [](double x) { return !std::isfinite(x); });
  cuts.insert(cuts.end(), own.begin(), own.end());
  if (leaf.has_smooth_masses() || own.empty()) {
    return !own.empty();
  }
  const auto [lowest, highest] = std::minmax_element(own.begin(), own.end());
  const double terms = *highest - *lowest;
  if (terms > most_rough_terms) {
    return false;
  }
  for (Index i = nodes; i < static_cast<Index>(terms); i += nodes) {
    cuts.push_back(*lowest + static_cast<double>(i));
  }
  return true;
}

std::vector<Plot> plots_of_whole_numbers(const Pair& pair) {
  std::vector<double> cuts;
  for (const Source source : sources) {
    for (const Model* leaf : leaves_of(pair[source])) {
      if (!add_whole_cuts(*leaf, cuts)) {
        return {};
      }
    }
  }
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  const std::array supports{pair.p.support_set(0), pair.q.support_set(0)};
  std::vector<Plot> plots;
  const auto add = [&](double from, double to, int open_end) {
    const Interval around{from - 0.5, to - 0.5};
    if (may_have_mass(supports[0], around) || may_have_mass(supports[1], around)) {
      plots.push_back({{nullptr, from, to}, open_end});
    }
  };
  const auto margin = [](double at) {
    return std::max<double>(nodes, std::floor(0x1p-44 * std::abs(at)));
  };
  add(cuts.front() - margin(cuts.front()), cuts.front(), -1);
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    add(cuts[i - 1], cuts[i], 0);
  }
  add(cuts.back(), cuts.back() + margin(cuts.back()), 1);
  return plots;
}

class Surveyor {
 public:
  explicit Surveyor(const Task& task)
      : formula_(task.formula()), integrals_(formula_.integrands().size()), batch_(task) {}

  std::optional<Survey> run(std::vector<Plot> fresh) {
    constexpr int most_rounds = 100;
    const std::size_t most_plots = 2 * fresh.size() + 200;
    for (int round = 0; !fresh.empty(); ++round) {
      if (round == most_rounds) {
        return std::nullopt;
      }
      measure(fresh);
      plots_.insert(plots_.end(), fresh.begin(), fresh.end());
      fresh.clear();
      take_totals();
      if (!extend(fresh)) {
        return std::nullopt;
      }
      if (round < most_rounds / 2 && plots_.size() < most_plots) {
        split(fresh);
      }
    }
    return plots_.empty() || drops_too_much() || !can_be_closed() ? std::nullopt
                                                                  : std::optional(shared_out());
  }

 private:
  struct Total {
    double mass = 0;
    double root_variation = 0;
    double log_scale = -infinity;
  };

  /// The largest of a cell's values that has a dropped one beside it.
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
      for (const Plot& plot : plots_) {
        if (plot.profiles[k].dropped > tolerable * totals_[k].mass) {
          return true;
        }
      }
    }
    return false;
  }

  void measure(std::span<Plot> plots) {
    for_each_piece(std::ssize(plots), batch_size / nodes, [&](Index first, Index count) {
      for (Index i = 0; i < count; ++i) {
        std::array<double, nodes> fractions{};
        for (Index j = 0; j < nodes; ++j) {
          fractions[j] = static_cast<double>(j) / (nodes - 1);
        }
        batch_.place(plots[first + i].cell, i * nodes, nodes, fractions.data(), 0);
      }
      const std::span<ScaledValues> columns = batch_.evaluate(count * nodes);
      for (Index i = 0; i < count; ++i) {
        for (std::size_t k = 0; k < integrals_; ++k) {
          Plot& plot = plots[first + i];
          plot.profiles[k] = profile_of(plot, columns[k].values + i * nodes, columns[k].log_scale);
          plot.profiles[k].dropped =
              plot.cell.width() * beside_dropped(columns[k].values, i * nodes);
          overflows_[k] =
              overflows_[k] || !std::isfinite(plot.profiles[k].mass + plot.profiles[k].variation);
        }
      }
    });
  }

  /// A formula may hold one integral in two forms, of which only the scaled one survives overflow.
  [[nodiscard]] bool can_be_closed() const {
    std::array<Scaled, Closing::max_integrals> rough{};
    for (std::size_t k = 0; k < integrals_; ++k) {
      rough[k] = overflows_[k] ? Scaled{infinity} : Scaled{totals_[k].mass, totals_[k].log_scale};
    }
    return std::find(overflows_.begin(), overflows_.end(), true) == overflows_.end() ||
           std::isfinite(formula_.close(std::span(rough).first(integrals_)).value);
  }

  /// Also brings each integral's profiles to one scale.
  void take_totals() {
    for (std::size_t k = 0; k < integrals_; ++k) {
      Total& total = totals_[k] = {};
      for (Plot& plot : plots_) {
        if (overflows_[k]) {
          plot.profiles[k] = {};
        }
        if (plot.profiles[k].mass > 0) {
          total.log_scale = std::max(total.log_scale, plot.profiles[k].log_scale);
        }
      }
      for (Plot& plot : plots_) {
        Profile& profile = plot.profiles[k];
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

  [[nodiscard]] bool leaves_out(const Plot& plot, double part) const {
    for (std::size_t k = 0; k < integrals_; ++k) {
      if (plot.profiles[k].beyond > part * totals_[k].mass) {
        return true;
      }
    }
    return false;
  }

  /// Returns false if an end that matters can go no further.
  bool extend(std::vector<Plot>& fresh) {
    for (Plot& plot : plots_) {
      if (plot.open_end == 0 || !leaves_out(plot, negligible)) {
        continue;
      }
      const Stratum& cell = plot.cell;
      const Interval reach = cell.ray != nullptr ? cell.ray->reach : Interval{-infinity, infinity};
      const double at = plot.open_end > 0 ? cell.to : cell.from;
      const double growth = plot.open_end > 0 ? 2 : 3;
      const double far =
          std::clamp(at + plot.open_end * growth * cell.width(), reach.lower, reach.upper);
      if (far != at) {
        fresh.push_back({{cell.ray, std::min(at, far), std::max(at, far)}, plot.open_end});
        plot.open_end = 0;
      } else if (leaves_out(plot, tolerable)) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] bool needs_splitting(const Plot& plot) const {
    const Stratum& cell = plot.cell;
    const double size = std::max(std::abs(cell.from), std::abs(cell.to));
    if (cell.width() <= std::max<double>(1e-13 * size, cell.ray != nullptr ? 0 : nodes)) {
      return false;
    }
    for (std::size_t k = 0; k < integrals_; ++k) {
      const Profile& profile = plot.profiles[k];
      if (profile.is_uneven && std::sqrt(profile.variation) > 0.02 * totals_[k].root_variation) {
        return true;
      }
    }
    return false;
  }

  void split(std::vector<Plot>& fresh) {
    const auto coarse = std::stable_partition(
        plots_.begin(), plots_.end(), [this](const Plot& plot) { return !needs_splitting(plot); });
    for (const Plot& plot : std::span(coarse, plots_.end())) {
      const auto& [ray, from, to] = plot.cell;
      const double half = plot.cell.width() / 2;
      const double middle = from + (ray != nullptr ? half : std::floor(half));
      fresh.push_back({{ray, from, middle}, std::min(plot.open_end, 0)});
      fresh.push_back({{ray, middle, to}, std::max(plot.open_end, 0)});
    }
    plots_.erase(coarse, plots_.end());
  }

  /// Shares by mass suit steps between whole numbers, and shares by variation suit smooth
  /// integrands. Every cell gets something, for what lies between the nodes.
  [[nodiscard]] double share_of(const Plot& plot) const {
    const double by_mass = plot.cell.ray != nullptr ? 0.1 : 0.7;
    double share = 0.05 / static_cast<double>(plots_.size());
    for (std::size_t k = 0; k < integrals_; ++k) {
      const Profile& profile = plot.profiles[k];
      if (profile.mass > 0) {
        share += by_mass * (profile.mass / totals_[k].mass);
      }
      if (profile.variation > 0) {
        share += (1 - by_mass) * std::sqrt(profile.variation) / totals_[k].root_variation;
      }
    }
    return share;
  }

  Survey shared_out() {
    std::sort(plots_.begin(), plots_.end(), [](const Plot& a, const Plot& b) {
      return a.cell.ray != b.cell.ray ? a.cell.ray < b.cell.ray : a.cell.from < b.cell.from;
    });
    Survey result{{}, {0.0}};
    for (const Plot& plot : plots_) {
      result.cells.push_back(plot.cell);
      result.shares_before.push_back(result.shares_before.back() + share_of(plot));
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
  std::vector<Plot> plots_;
  std::array<Total, Closing::max_integrals> totals_{};
  std::array<bool, Closing::max_integrals> overflows_{};
};

}  // namespace

std::optional<Survey> survey(const Task& task, const std::vector<Ray>& rays) {
  const bool is_discrete = task.pair.p.space_of(0) == Space::discrete;
  return Surveyor(task).run(is_discrete ? plots_of_whole_numbers(task.pair) : plots_along(rays));
}

}  // namespace relent::detail::inline qmc
