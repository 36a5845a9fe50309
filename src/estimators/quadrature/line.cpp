// Adaptive Gauss-Kronrod integration along the logarithmic axes of a continuous pair.
#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "estimators/partition/peaks.hpp"
#include "estimators/quadrature/domains.hpp"
#include "estimators/quadrature/kronrod.hpp"
#include "estimators/quadrature/node_values.hpp"

namespace relent::detail::inline quadrature {
namespace {

constexpr Index nodes = KronrodRule::size;

double middle_of(const Subinterval& subinterval) {
  return subinterval.from / 2 + subinterval.to / 2;
}
double radius_of(const Subinterval& subinterval) {
  return subinterval.to / 2 - subinterval.from / 2;
}

/// The integral beyond a panel, if the integrand goes on as the exponential through its outer
/// nodes. The error is from how much that rate has changed across the panel.
PartialIntegral beyond(const double* values, int direction, double radius, double t) {
  const KronrodRule& rule = kronrod_rule();
  const auto outwards = [&](Index i) { return values[direction > 0 ? i : nodes - 1 - i]; };
  const auto rate = [&](Index inner, Index outer) {
    return std::log(outwards(inner) / outwards(outer)) /
           (radius * (rule.nodes[outer] - rule.nodes[inner]));
  };
  const double last = outwards(nodes - 1);
  if (last == 0 || std::isinf(last)) {
    return {};
  }
  const double outer_rate = rate(nodes - 6, nodes - 1);
  // The values are exponentials of sums whose terms are about as large as t.
  const double rounding = 1e-15 * (1 + std::abs(t)) / (outer_rate * radius);
  if (!(outer_rate > 0 && rounding < 0.1)) {
    return {.error = infinity};
  }
  const double value = last * std::exp(-outer_rate * radius * (1 - rule.nodes.back())) / outer_rate;
  const double change = std::abs(rate(0, 5) / outer_rate - 1);
  const double panels_ahead = std::max(1.0, 1 / (outer_rate * radius));
  // Rounding can hide a change of its own size, which a wider panel would show.
  return {value, std::abs(value) * (change < 1 ? change + rounding : 1) * panels_ahead};
}

class LineIntegral {
 public:
  explicit LineIntegral(const Task& task)
      : task_(task), axes_(axes_with_peaks(task)), buffer_(1), values_(task) {
    const Integrands& integrands = task.formula().integrands();
    splits_at_crossings_ = !std::all_of(integrands.begin(), integrands.end(), [](const auto& one) {
      return one->is_smooth_at_crossings();
    });
  }

  PairEstimate run() {
    PairEstimate result = refine_until_done(task_, integrated(first_panels()),
                                            [this](const auto& worst) { return refined(worst); });
    if (diverges_towards_) {
      return {.value = infinity,
              .method = Method::quadrature,
              .warnings = {{"divergent_tail",
                            "The value is inf because the integral diverges as x goes to " +
                                format_number(*diverges_towards_) + "."}}};
    }
    return result;
  }

 private:
  // An open subinterval holds the next panel to try, and measuring that makes the open subinterval
  // after it.
  [[nodiscard]] Subinterval open_subinterval(Index region, double at, int direction,
                                             double width) const {
    const Interval t_range = axes_[region].t_range;
    const double far = std::clamp(at + direction * width, t_range.lower, t_range.upper);
    return {region, std::min(at, far), std::max(at, far), direction, far != at};
  }

  [[nodiscard]] std::vector<Subinterval> first_panels() const {
    std::vector<Subinterval> panels;
    for (Index r = 0; r < std::ssize(axes_); ++r) {
      const std::vector<double>& breakpoints = axes_[r].breakpoints;
      for (std::size_t i = 1; i < breakpoints.size(); ++i) {
        panels.push_back({r, breakpoints[i - 1], breakpoints[i]});
      }
      const bool has_gap = breakpoints.size() > 1;
      const auto width = [&](double at, double gap) {
        return std::max(std::min(3.0, has_gap ? 4 * gap : 3), 1e-13 * std::abs(at));
      };
      panels.push_back(
          open_subinterval(r, breakpoints[0], -1,
                           width(breakpoints[0], has_gap ? breakpoints[1] - breakpoints[0] : 0)));
      if (axes_[r].is_unbounded) {
        const double gap = has_gap ? breakpoints.back() - breakpoints.end()[-2] : 0;
        panels.push_back(
            open_subinterval(r, breakpoints.back(), 1, width(breakpoints.back(), gap) / 2));
      }
    }
    return panels;
  }

  void evaluate(std::span<const Subinterval> panels) {
    Points points = buffer_.first(std::ssize(panels) * nodes);
    Column& column = points.detail_columns()[0];
    for (Index i = 0; i < std::ssize(panels); ++i) {
      KronrodRule::Row steps = kronrod_rule().nodes;
      std::for_each(steps.begin(), steps.end(), [&](double& x) { x *= radius_of(panels[i]); });
      place_on_axis(axes_[panels[i].region], middle_of(panels[i]), nodes, steps.data(), column,
                    i * nodes);
    }
    values_.evaluate(points, column.log_offset);
  }

  [[nodiscard]] Subinterval closed_subinterval(const Subinterval& panel, Index start) const {
    const KronrodRule& rule = kronrod_rule();
    const double radius = radius_of(panel);
    Subinterval subinterval{panel.region, panel.from, panel.to};
    subinterval.can_be_refined = radius > 1e-15 * std::max(std::abs(middle_of(panel)), 1.0);
    for (const std::size_t k : values_.integrals()) {
      PartialIntegral& integral = subinterval.integrals[k] = values_.sum(k, start, rule.weights);
      // Bisecting on to where a log density overflows would pass it off as a true jump.
      subinterval.can_be_refined =
          subinterval.can_be_refined && (integral.error == 0 || radius > 1e-3);
      if (!integral.is_blurred) {
        integral.error += radius * rule.error_of(values_.values(k) + start);
      }
      integral.value *= radius;
      integral.noise *= radius;
      if (!std::isfinite(integral.error)) {
        integral.error = std::isinf(integral.value) ? 0 : infinity;
      }
    }
    return subinterval;
  }

  Subinterval tail_beyond(const Subinterval& panel, const Subinterval& closed, Index start) {
    const int direction = panel.open_end;
    const double at = direction > 0 ? panel.to : panel.from;
    Subinterval subinterval = open_subinterval(panel.region, at, direction, 5 * radius_of(panel));
    for (const std::size_t k : values_.integrals()) {
      const PartialIntegral& inside = closed.integrals[k];
      PartialIntegral& integral = subinterval.integrals[k];
      // Values that are mostly rounding have no trend to follow.
      if (inside.is_clear()) {
        integral = beyond(values_.values(k) + start, direction, radius_of(panel), at);
        integral.log_scale = inside.log_scale;
      }
      // Where the families are silent, an integrand is taken never to turn if it has not after 20
      // more orders of magnitude, and as many again as the quantiles span.
      const LogAxis& axis = axes_[panel.region];
      const double past_quantiles =
          direction > 0 ? at - axis.breakpoints.back() : axis.breakpoints.front() - at;
      const double span =
          subinterval.can_be_refined ? axis.breakpoints.back() - axis.breakpoints.front() : 0;
      if (k < first_mass && integral.error == infinity && past_quantiles > 46 + span &&
          task_.variance == Finiteness::unknown) {
        diverges_towards_ = direction > 0 ? axis.direction * infinity : axis.origin;
        subinterval.can_be_refined = false;
      }
    }
    return subinterval;
  }

  /// The first two neighbouring nodes of an evaluated panel between which p - q changes sign.
  [[nodiscard]] std::optional<Interval> crossing_in(const Subinterval& panel, Index start) const {
    const KronrodRule::Row& at = kronrod_rule().nodes;
    for (Index i = 1, before = 0; i < nodes; ++i) {
      const int sign = values_.sign(start + i);
      if (sign * values_.sign(start + before) < 0) {
        return Interval{middle_of(panel) + radius_of(panel) * at[before],
                        middle_of(panel) + radius_of(panel) * at[i]};
      }
      before = sign != 0 ? i : before;
    }
    return std::nullopt;
  }

  /// Each step narrows it at least 13 times, and the last leaves it between the probes.
  double locate_crossing(Index region, Interval around) {
    for (int step = 0; step < 10; ++step) {
      const Subinterval panel{region, around.lower, around.upper};
      evaluate({&panel, 1});
      const std::optional<Interval> narrower = crossing_in(panel, 0);
      if (!narrower) {
        break;
      }
      around = *narrower;
    }
    return around.lower / 2 + around.upper / 2;
  }

  std::vector<Subinterval> integrated(std::vector<Subinterval> panels) {
    std::vector<Subinterval> subintervals;
    subintervals.reserve(2 * panels.size());
    // Splitting at crossings adds panels to the list as it goes.
    for (Index first = 0; first < std::ssize(panels);) {
      const Index count = std::min(std::ssize(panels) - first, batch_size / nodes);
      evaluate(std::span(panels).subspan(first, count));
      std::vector<std::pair<Subinterval, Interval>> crossed;
      for (Index i = 0; i < count; ++i) {
        const Subinterval& panel = panels[first + i];
        const Subinterval closed = closed_subinterval(panel, i * nodes);
        const std::optional<Interval> crossing =
            splits_at_crossings_ && closed.can_be_refined && crossings_left_ > 0
                ? crossing_in(panel, i * nodes)
                : std::nullopt;
        if (crossing) {
          crossed.emplace_back(closed, *crossing);
          --crossings_left_;
        } else {
          subintervals.push_back(closed);
        }
        if (panel.open_end != 0) {
          subintervals.push_back(tail_beyond(panel, closed, i * nodes));
        }
      }
      first += count;
      for (const auto& [subinterval, around] : crossed) {
        split(subinterval, locate_crossing(subinterval.region, around), panels);
      }
    }
    return subintervals;
  }

  static void split(const Subinterval& subinterval, double at, std::vector<Subinterval>& panels) {
    panels.push_back({subinterval.region, subinterval.from, at});
    panels.push_back({subinterval.region, at, subinterval.to});
  }

  std::vector<Subinterval> refined(const std::vector<Subinterval>& worst) {
    std::vector<Subinterval> panels;
    for (const Subinterval& subinterval : worst) {
      if (subinterval.open_end != 0) {
        panels.push_back(subinterval);
      } else {
        split(subinterval, middle_of(subinterval), panels);
      }
    }
    return integrated(std::move(panels));
  }

  const Task& task_;
  std::vector<LogAxis> axes_;
  PointBuffer buffer_;
  NodeValues values_;
  bool splits_at_crossings_ = false;
  /// Past this many, kinks are left to bisection, which has a limit of its own.
  int crossings_left_ = 2000;
  std::optional<double> diverges_towards_;
};

}  // namespace

PairEstimate integrate_over_line(const Task& task) { return LineIntegral(task).run(); }

}  // namespace relent::detail::inline quadrature
