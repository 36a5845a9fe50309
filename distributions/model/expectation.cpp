// Integrals run over the log of the distance from each centre, edge and kink, which tames poles and
// heavy tails. They are cut at every component's quantiles, so no narrow peak is missed.
#include "distributions/model/expectation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/compensated_sum.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"
#include "math/special/tail_numerics.hpp"

namespace relent::detail::inline model {
namespace {

/// The mass left out of each tail. One less this is still below 1, as a user's quantile needs.
constexpr double left_out = 2e-16;

Interval bulk_of(const Model& model) {
  return {model.tail_quantile(left_out, Tail::lower).x(),
          model.tail_quantile(left_out, Tail::upper).x()};
}

/// A function of the point and of its log density, times the mass e^log_mass that it stands for.
using Term = std::function<double(const Point& point, double log_density, double log_mass)>;

std::optional<double> by_summation(const Model& model, const std::vector<const Model*>& components,
                                   const Term& term) {
  constexpr double most_terms = 1e8;
  std::vector<Interval> ranges;
  for (const Model* component : components) {
    const auto [from, to] = bulk_of(*component);
    for (const Interval& interval : component->support_set(0).value_or(SupportSet{{from, to}})) {
      if (interval.lower <= to && interval.upper >= from) {
        ranges.push_back({std::max(from, interval.lower), std::min(to, interval.upper)});
      }
    }
  }
  ranges = interval_union(ranges, Space::discrete);
  double terms = 0;
  for (const Interval& range : ranges) {
    terms += range.upper - range.lower + 1;
  }
  if (!(terms <= most_terms)) {
    return std::nullopt;
  }
  CompensatedSum sum;
  PointBuffer buffer(1);
  Batch log_mass;
  for (const Interval& range : ranges) {
    const Index count = static_cast<Index>(range.upper - range.lower) + 1;
    for_each_piece(count, buffer.capacity(), [&](Index start, Index n) {
      Points points = buffer.first(n);
      for (Index i = 0; i < n; ++i) {
        points.values()[i] = range.lower + static_cast<double>(start + i);
      }
      model.log_density(points, log_mass.first(n));
      for (Index i = 0; i < n; ++i) {
        sum.add(log_mass[i] > -infinity
                    ? term(exactly(points.values()[i]), log_mass[i], log_mass[i])
                    : 0);
      }
    });
  }
  return sum.value();
}

using LogDensity = std::function<void(const Points& points, std::span<double> out)>;

LogDensity log_density_of(const Model& model) {
  return [&model](const Points& points, std::span<double> out) { model.log_density(points, out); };
}

/// Integrates a term over the points anchor + side * e^t.
class LogDistanceIntegral {
 public:
  LogDistanceIntegral(LogDensity log_density, double anchor, double side, const Term& term)
      : log_density_(std::move(log_density)), term_(&term), anchor_(anchor), side_(side) {}

  /// Up to t = `end`, or to the last quantile if that is infinite.
  double integral(const std::vector<Point>& quantiles, double end) {
    std::vector<double> cuts;
    for (const Point& point : quantiles) {
      const Point own = anchored_at(anchor_, point);
      if (std::copysign(1.0, own.offset) == side_ && std::isfinite(own.log_offset) &&
          own.log_offset < end) {
        cuts.push_back(own.log_offset);
      }
    }
    if (std::isfinite(end)) {
      cuts.push_back(end);
    }
    std::sort(cuts.begin(), cuts.end());
    // A bounded density has all its mass within this of a piece's far end.
    constexpr double reach = 40;
    double sum = 0;
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      const double near = cuts[i] - reach;
      const double from = i == 0 ? near : cuts[i - 1];
      sum += from < near ? piece(from, near) + piece(near, cuts[i]) : piece(from, cuts[i]);
    }
    return sum;
  }

 private:
  static constexpr Index nodes = 20;

  double piece(double from, double to) {
    // A jump takes two splits for each bit, and noise in the density would take any number.
    splits_left_ = 400;
    return refined(from, to, rule(from, to));
  }

  double refined(double from, double to, double whole) {
    const double middle = (from + to) / 2;
    const double left = rule(from, middle);
    const double right = rule(middle, to);
    if (--splits_left_ < 0 || !(std::abs(left + right - whole) > 1e-15 + 1e-12 * std::abs(whole))) {
      return left + right;
    }
    return refined(from, middle, left) + refined(middle, to, right);
  }

  double rule(double from, double to) {
    const GaussRule& gauss = twenty_point_rule();
    const double half = (to - from) / 2;
    Points points = buffer_.first(nodes);
    Column& column = points.detail_columns()[0];
    for (Index i = 0; i < nodes; ++i) {
      const double t = from + half * (1 + (i % 2 == 0 ? 1 : -1) * gauss.nodes[i / 2]);
      set_point(column, i, at_log_distance(anchor_, side_, t));
    }
    std::array<double, nodes> log_density{};
    log_density_(points, log_density);
    double sum = 0;
    for (Index i = 0; i < nodes; ++i) {
      if (std::isfinite(log_density[i])) {
        sum += gauss.weights[i / 2] *
               (*term_)(point_at(column, i), log_density[i], log_density[i] + column.log_offset[i]);
      }
    }
    return half * sum;
  }

  LogDensity log_density_;
  const Term* term_;
  double anchor_;
  double side_;
  int splits_left_ = 0;
  PointBuffer buffer_{1, nodes};
};

/// Past this many components, a mixture's integral takes the short cuts that keep it linear in
/// them.
constexpr std::size_t many_components = 32;

/// Of components on the whole line that are alike in place, width and reach, one gives cuts enough.
/// The outermost are kept.
std::vector<const Model*> representatives(const std::vector<const Model*>& components,
                                          const std::vector<Interval>& bulks) {
  std::vector<const Model*> kept{
      components[std::ranges::min_element(bulks, {}, &Interval::lower) - bulks.begin()],
      components[std::ranges::max_element(bulks, {}, &Interval::upper) - bulks.begin()]};
  std::set<std::array<double, 4>> seen;
  for (std::size_t k = 0; k < components.size(); ++k) {
    const Model* const each = components[k];
    const double middle = each->tail_quantile(0.5, Tail::lower).x();
    const double octave = std::logb(each->tail_quantile(0.2, Tail::upper).x() -
                                    each->tail_quantile(0.2, Tail::lower).x());
    const Interval bulk = bulks[k];
    const std::array key{octave, std::floor(middle / std::exp2(octave)),
                         std::logb(middle - bulk.lower), std::logb(bulk.upper - middle)};
    if (!(each->support() == Interval{-infinity, infinity}) ||
        !std::isfinite(key[0] + key[1] + key[2] + key[3]) || seen.insert(key).second) {
      kept.push_back(each);
    }
  }
  return kept;
}

/// A mixture's log density within a range, from the components whose bulk reaches it.
LogDensity local_log_density(const Model& mixture, const std::vector<Interval>& bulks,
                             Interval range) {
  std::vector<Component> near;
  for (std::size_t k = 0; k < bulks.size(); ++k) {
    if (bulks[k].lower <= range.upper && bulks[k].upper >= range.lower) {
      near.push_back(mixture.mixture_components()[k]);
    }
  }
  if (4 * near.size() >= bulks.size()) {
    return log_density_of(mixture);
  }
  return [near](const Points& points, std::span<double> out) {
    std::ranges::fill(out, -infinity);
    Batch term;
    for (const Component& each : near) {
      each.model->log_density(points, term.first(points.size()));
      for (Index i = 0; i < points.size(); ++i) {
        out[i] = log_add_exp(out[i], each.log_weight + term[i]);
      }
    }
  };
}

double by_integration(const Model& model, const std::vector<const Model*>& components,
                      const Term& term, std::vector<Point> quantiles) {
  const bool has_many = quantiles.empty() && model.mixture_components().size() > many_components &&
                        components.size() == model.mixture_components().size();
  std::vector<Interval> bulks(has_many ? components.size() : 0);
  std::transform(components.begin(), components.begin() + std::ssize(bulks), bulks.begin(),
                 [](const Model* each) { return bulk_of(*each); });
  std::vector<double> anchors = model.kinks();
  for (const Model* component : has_many ? representatives(components, bulks) : components) {
    anchors.insert(anchors.end(), {component->support().lower, component->support().upper,
                                   component->tail_quantile(0.5, Tail::lower).origin});
    for (const double probability : {left_out, 1e-8, 1e-3, 0.2}) {
      quantiles.push_back(component->tail_quantile(probability, Tail::lower));
      quantiles.push_back(component->tail_quantile(probability, Tail::upper));
    }
  }
  std::ranges::sort(quantiles, {}, &Point::x);
  std::erase_if(anchors, [](double anchor) { return !std::isfinite(anchor); });
  anchors.insert(anchors.end(), {-infinity, infinity});
  std::sort(anchors.begin(), anchors.end());
  anchors.erase(std::unique(anchors.begin(), anchors.end()), anchors.end());
  double sum = 0;
  for (std::size_t i = 1; i + 1 < anchors.size(); ++i) {
    const auto first = std::ranges::lower_bound(quantiles, anchors[i - 1], {}, &Point::x);
    const std::vector<Point> cuts(
        first, std::ranges::upper_bound(quantiles, anchors[i + 1], {}, &Point::x));
    const LogDensity log_density =
        local_log_density(model, bulks, {anchors[i - 1], anchors[i + 1]});
    sum += LogDistanceIntegral(log_density, anchors[i], -1, term)
               .integral(cuts, std::log(anchors[i] / 2 - anchors[i - 1] / 2));
    sum += LogDistanceIntegral(log_density, anchors[i], 1, term)
               .integral(cuts, std::log(anchors[i + 1] / 2 - anchors[i] / 2));
  }
  return sum;
}

/// `far_cuts` make the integral reach further into the tails.
std::optional<double> expectation(const Model& model, const Term& term,
                                  std::vector<Point> far_cuts = {}) {
  const std::vector<const Model*> components = flattened_components(model);
  if (!std::ranges::all_of(components, &Model::has_tail_quantile)) {
    return std::nullopt;
  }
  return model.space() == Space::discrete
             ? by_summation(model, components, term)
             : by_integration(model, components, term, std::move(far_cuts));
}

/// The order from which moments are infinite in a tail, or nothing if that is not known.
std::optional<double> tail_index_of(const Model& model, Tail tail) {
  const double end = end_of(model.support(), tail);
  if (std::isfinite(end)) {
    return infinity;
  }
  const std::optional<TailExpansion> terms = model.tail_expansion(end, tail);
  if (!terms) {
    return std::nullopt;
  }
  const TailTerm lead = leading_term(*terms);
  const bool is_power_law = lead.rate == 0 && lead.power == 0 && lead.log_power == 1;
  return is_power_law ? static_cast<double>(-lead.coefficient - 1) : infinity;
}

}  // namespace

double mass_near(const Model& model, double anchor, double side, double log_length,
                 const std::vector<Point>& cuts, double log_unit) {
  const Term term = [=](const Point& /*point*/, double /*log_density*/, double log_mass) {
    return std::exp(log_mass - log_unit);
  };
  return LogDistanceIntegral(log_density_of(model), anchor, side, term).integral(cuts, log_length);
}

std::optional<double> integrated_entropy(const Model& model) {
  return expectation(model, [](const Point& /*point*/, double log_density, double log_mass) {
    return -log_density * std::exp(log_mass);
  });
}

std::optional<Moments> moments_by_integration(const Model& model, bool has_light_tails) {
  const Point median = model.tail_quantile(0.5, Tail::lower);
  const auto from_median = [&](const Point& point) {
    const Point moved = anchored_at(median.origin, point);
    return anchored_at(0, std::isinf(moved.offset) ? Point{0, moved.offset, moved.log_offset}
                                                   : exactly(moved.offset - median.offset));
  };
  std::vector<Point> far_cuts;
  std::array<double, 2> indices{};
  double unit = model.space() == Space::discrete ? 1 : 0;
  for (const Tail tail : {Tail::lower, Tail::upper}) {
    const std::optional<double> index = tail_index_of(model, tail);
    if (!index && !has_light_tails) {
      return std::nullopt;
    }
    indices[static_cast<int>(tail)] = index.value_or(infinity);
    const Point far = from_median(model.tail_quantile(1e-3, tail));
    unit += std::abs(far.offset) / 8;
    for (int k = 0; k < 10 && index && std::isinf(end_of(model.support(), tail)); ++k) {
      far_cuts.push_back(
          at_log_distance(median.origin, sign_of(tail), far.log_offset + std::pow(3, k)));
    }
  }
  // Moments about the median, in that unit. One that diverges in both tails has no sign.
  std::array<double, 5> raw{};
  for (int order = 1; order <= 4; ++order) {
    const Term power = [&](const Point& point, double /*log_density*/, double log_mass) {
      const Point distance = from_median(point);
      return std::copysign(std::exp(order * (distance.log_offset - std::log(unit)) + log_mass),
                           order % 2 == 0 ? 1 : distance.offset);
    };
    const double diverging = (indices[0] <= order ? std::pow(-infinity, order) : 0) +
                             (indices[1] <= order ? infinity : 0);
    const std::optional<double> found =
        diverging == 0 ? expectation(model, power, far_cuts) : diverging;
    if (!found) {
      return std::nullopt;
    }
    raw[order] = *found;
  }
  const double m = raw[1];
  const double variance = std::isinf(m) ? infinity : raw[2] - m * m;
  const double fourth =
      std::isinf(raw[4]) ? infinity : raw[4] - m * (4 * raw[3] - m * (6 * raw[2] - 3 * m * m));
  return Moments{median.origin + (median.offset + m * unit), variance * unit * unit,
                 (raw[3] - m * (3 * raw[2] - 2 * m * m)) / std::pow(variance, 1.5),
                 fourth / (variance * variance) - 3};
}

}  // namespace relent::detail::inline model
