#include "estimators/partition/rounded_edges.hpp"

#include <algorithm>
#include <cmath>

#include "distributions/model/loc_scale.hpp"
#include "estimators/partition/quantile_grid.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline partition {

RoundedEdges::RoundedEdges(const Pair& pair) : pair_(pair) {
  if (pair.p.dimension() > 1) {
    return;
  }
  for (const Source side : sources) {
    for (const Model* component : flattened_components(pair[side])) {
      for (const Tail end : {Tail::lower, Tail::upper}) {
        const LocScale* edge = component->rounded_edge(end);
        if (edge == nullptr) {
          continue;
        }
        const Interval bounds = component->support();
        const double width = std::min(bounds.upper - bounds.lower, std::abs(edge->scale()));
        if (std::abs(edge->origin_error()) > 1e-14 * width) {
          if (find(edge->origin()) == nullptr) {
            edges_.push_back({edge->origin(), edge->origin_error()});
          }
          edges_[find(edge->origin()) - edges_.data()].is_owned_by[static_cast<int>(side)] = true;
        }
      }
    }
  }
}

const RoundedEdges::Edge* RoundedEdges::find(double rounded) const {
  const auto found = std::find_if(edges_.begin(), edges_.end(),
                                  [=](const Edge& edge) { return edge.rounded == rounded; });
  return found == edges_.end() ? nullptr : &*found;
}

double RoundedEdges::error_at(double rounded) const {
  const Edge* edge = find(rounded);
  return edge != nullptr ? edge->error : 0;
}

void RoundedEdges::log_density(Source side, const Points& points, std::span<double> out) const {
  Column column = points.detail_columns()[0];
  if (edges_.empty() || column.form == Column::Form::plain) {
    pair_[side].log_density(points, out);
    return;
  }
  Batch offsets;
  for (Index i = 0; i < points.size(); ++i) {
    const Edge* edge = find(column.origin[i]);
    const bool is_foreign = edge != nullptr && !edge->is_owned_by[static_cast<int>(side)];
    offsets[i] = column.offset[i] + (is_foreign ? edge->error : 0);
  }
  column.offset = offsets;
  pair_[side].log_density({{&column, 1}, points.size()}, out);
}

}  // namespace relent::detail::inline partition
