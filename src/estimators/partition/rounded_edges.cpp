#include "estimators/partition/rounded_edges.hpp"

#include <algorithm>
#include <cmath>

#include "distributions/model/univariate.hpp"
#include "estimators/partition/guides.hpp"

namespace relent::detail::inline partition {

RoundedEdges::RoundedEdges(const Pair& pair) : pair_(pair) {
  if (pair.p.dimension() > 1) {
    return;
  }
  for (const Source side : sources) {
    for (const Model* leaf : leaves_of(pair[side])) {
      const auto* family = dynamic_cast<const ContinuousFamily*>(leaf);
      for (const Tail end : {Tail::lower, Tail::upper}) {
        const LocScale* frame = family != nullptr ? family->rounded_edge(end) : nullptr;
        if (frame == nullptr) {
          continue;
        }
        const Interval bounds = family->support();
        const double width = std::min(bounds.upper - bounds.lower, std::abs(frame->scale()));
        if (std::abs(frame->origin_error()) > 1e-14 * width) {
          if (find(frame->origin()) == nullptr) {
            edges_.push_back({frame->origin(), frame->origin_error()});
          }
          edges_[find(frame->origin()) - edges_.data()].is_owned_by[static_cast<int>(side)] = true;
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
