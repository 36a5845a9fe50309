#include "estimators/proposal/outside_mass.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimators/partition/quantile_grid.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline proposal {
namespace {

/// P(lower < X <= upper), from the nearer tail of each component so that a small one keeps its
/// digits.
double mass_between(const Model& model, Interval interval) {
  if (const std::span<const Component> components = model.mixture_components();
      !components.empty()) {
    double sum = 0;
    for (const Component& component : components) {
      sum += component.weight * mass_between(*component.model, interval);
    }
    return sum;
  }
  const auto tail = [&](double x, Tail side) {
    return std::isinf(x) ? ((x > 0) == (side == Tail::lower) ? 1.0 : 0.0)
                         : model.tail_probability(exactly(x), side);
  };
  const double below = tail(interval.upper, Tail::lower);
  return below < 0.5 ? below - tail(interval.lower, Tail::lower)
                     : tail(interval.lower, Tail::upper) - tail(interval.upper, Tail::upper);
}

/// Whether a point is strictly on the side `direction` of an edge, even by an offset that has
/// underflowed.
bool is_beyond(const Column& column, Index i, double edge, double direction) {
  if (column.form == Column::Form::plain || std::isinf(edge)) {
    return std::isinf(edge) || direction * (column.x[i] - edge) > 0;
  }
  const double distance = column.origin[i] == edge ? std::copysign(1.0, column.offset[i])
                                                   : (column.origin[i] - edge) + column.offset[i];
  return direction * distance > 0;
}

}  // namespace

OutsideMass::OutsideMass(const Pair& pair, Source source) {
  double largest = 0;
  double log_inside = 0;
  for (Index c = 0; c < pair.p.dimension(); ++c) {
    const std::optional<SupportSet> support = pair[opposite(source)].support_set(c);
    if (!support || support == pair[source].support_set(c)) {
      continue;
    }
    const SharedModel marginal = pair[source].marginal_of(c);
    if (!marginal || !marginal->has_tail_probability()) {
      continue;
    }
    const double margin = marginal->space_of(0) == Space::discrete ? 0.5 : 0;
    double mass = 0;
    for (std::size_t k = 0; k <= support->size(); ++k) {
      const Interval gap{k > 0 ? (*support)[k - 1].upper + margin : -infinity,
                         k < support->size() ? (*support)[k].lower - margin : infinity};
      if (const double in_gap = gap.lower < gap.upper ? mass_between(*marginal, gap) : 0;
          in_gap > 0) {
        gaps_.push_back({c, gap});
        mass += in_gap;
      }
    }
    mean_count_ += mass;
    largest = std::max(largest, mass);
    log_inside += std::log1p(-std::min(mass, 1.0));
  }
  overcount_ =
      std::max(mean_count_ - (pair[source].is_product() ? -std::expm1(log_inside) : largest), 0.0);
}

void OutsideMass::count(const Points& points, double* out) const {
  std::fill_n(out, points.size(), 0.0);
  for (const auto& [coordinate, interval] : gaps_) {
    const Column& column = points.detail_columns()[coordinate];
    for (Index i = 0; i < points.size(); ++i) {
      out[i] += is_beyond(column, i, interval.lower, 1) && is_beyond(column, i, interval.upper, -1)
                    ? 1
                    : 0;
    }
  }
}

double mass_between_near_edges(const Pair& pair) {
  constexpr double thin = 1e-3;
  double total = 0;
  for (Index c = 0; c < pair.p.dimension(); ++c) {
    const SharedModel p = pair.p.marginal_of(c);
    const SharedModel q = pair.q.marginal_of(c);
    if (!p || !q || p->space_of(0) == Space::discrete) {
      continue;
    }
    std::vector<double> edges = edges_and_kinks(*p);
    std::ranges::copy(edges_and_kinks(*q), std::back_inserter(edges));
    std::ranges::sort(edges);
    for (std::size_t i = 1; i < edges.size(); ++i) {
      const double width = edges[i] - edges[i - 1];
      const double middle = std::midpoint(edges[i - 1], edges[i]);
      const double mass = std::exp(std::max(p->log_pdf(middle), q->log_pdf(middle))) * width;
      // Where one side has no mass, OutsideMass knows the other's exactly. But if a density falls
      // to 0 at its edge, the log ratio is large in a layer beside the slice too.
      double jump = 0;
      for (const double x : {edges[i - 1] - width / 8, middle, edges[i] + width / 8}) {
        const double size = std::abs(p->log_pdf(x) - q->log_pdf(x));
        jump = size < infinity ? std::max(jump, size) : jump;
      }
      total += mass > 0 && mass < thin ? mass * std::min(jump, 1.0) : 0;
    }
  }
  return total;
}

}  // namespace relent::detail::inline proposal
