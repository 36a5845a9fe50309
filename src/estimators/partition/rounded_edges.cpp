#include "estimators/partition/rounded_edges.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "distributions/kernels/composite_kernels.hpp"
#include "distributions/model/loc_scale.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline partition {
namespace {

Interval bounds_of(const Model& leaf) {
  return leaf.support_of(0).value_or(Interval{-infinity, infinity});
}

/// The length that holds nearly all of a component's mass.
double extent_of(const Model& leaf) {
  if (!is_all_built_in(leaf)) {
    return infinity;
  }
  const Point lower = leaf.tail_quantile(1e-9, Tail::lower);
  const Point upper = leaf.tail_quantile(1e-3, Tail::upper);
  return (upper.origin - lower.origin) + (upper.offset - lower.offset);
}

}  // namespace

RoundedEdges::RoundedEdges(const Pair& pair) {
  if (pair.p.dimension() > 1) {
    return;
  }
  std::map<double, std::pair<double, const Model*>> owners;
  for (const Source side : sources) {
    for (const Model* leaf : flattened_components(pair[side])) {
      const Interval bounds = bounds_of(*leaf);
      for (const Tail end : {Tail::lower, Tail::upper}) {
        const double at = end == Tail::lower ? bounds.lower : bounds.upper;
        if (std::isinf(at)) {
          continue;
        }
        const LocScale* edge = leaf->rounded_edge(end);
        const double error = edge != nullptr ? edge->origin_error() : 0;
        // Of the components that share an edge, the narrowest would suffer most from moving it.
        auto& owner = owners.try_emplace(at, error, leaf).first->second;
        if (owner.first != error && extent_of(*leaf) < extent_of(*owner.second)) {
          owner = {error, leaf};
        }
      }
    }
  }
  for (const auto& [at, owner] : owners) {
    if (owner.first != 0) {
      edges_.push_back({at, owner.first});
    }
  }
}

double RoundedEdges::error_at(double rounded) const {
  const auto found = std::ranges::lower_bound(edges_, rounded, {}, &Edge::rounded);
  return found != edges_.end() && found->rounded == rounded ? found->error : 0;
}

void RoundedEdges::log_density(const Model& model, const Points& points,
                               std::span<double> out) const {
  Column column = points.detail_columns()[0];
  const Index n = points.size();
  if (edges_.empty() || column.form == Column::Form::plain) {
    model.log_density(points, out);
    return;
  }
  if (const auto factors = model.independent_factors(); factors.size() == 1) {
    log_density(*factors.front().model, points, out);
    return;
  }
  if (const auto parts = model.mixture_components(); !parts.empty()) {
    log_density(*parts[0].model, points, out);
    Batch term;
    Batch scaled;
    for (std::size_t i = 1; i < parts.size(); ++i) {
      log_density(*parts[i].model, points, term.first(n));
      if (i == 1) {
        start_log_sum_exp(n, parts[0].log_weight, term, parts[1].log_weight, out.data(), scaled);
      } else {
        add_to_log_sum_exp(n, term, parts[i].log_weight, out.data(), scaled);
      }
    }
    if (parts.size() > 1) {
      finish_log_sum_exp(n, scaled, out.data());
    }
    return;
  }
  const Interval bounds = bounds_of(model);
  Batch offsets;
  for (Index i = 0; i < n;) {
    const double origin = column.origin[i];
    const double error = origin == bounds.lower || origin == bounds.upper ? 0 : error_at(origin);
    // An offset that has underflowed keeps its side in the sign of its zero, which adding +0 loses.
    const double shift = error == 0 ? -0.0 : error;
    do {
      offsets[i] = column.offset[i] + shift;
    } while (++i < n && column.origin[i] == origin);
  }
  column.offset = offsets;
  model.log_density({{&column, 1}, n}, out);
}

}  // namespace relent::detail::inline partition
