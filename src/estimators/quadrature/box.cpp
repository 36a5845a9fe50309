// The sum over every point of a small box, for a discrete pair of several coordinates.
#include <algorithm>
#include <vector>

#include "estimators/quadrature/domains.hpp"
#include "estimators/quadrature/node_values.hpp"

namespace relent::detail::inline quadrature {
namespace {

struct Box {
  std::vector<double> corner;
  std::vector<Index> sides;
  Index points = 1;
};

std::optional<Box> box_around(const Pair& pair) {
  constexpr double most_points = 0x1p22;
  Box box;
  for (Index i = 0; i < pair.p.dimension(); ++i) {
    const std::optional<Interval> of_p = pair.p.support_of(i);
    const std::optional<Interval> of_q = pair.q.support_of(i);
    if (pair.p.space_of(i) != Space::discrete || !of_p || !of_q) {
      return std::nullopt;
    }
    box.corner.push_back(std::min(of_p->lower, of_q->lower));
    const double side = std::max(of_p->upper, of_q->upper) - box.corner.back() + 1;
    if (side * static_cast<double>(box.points) > most_points) {
      return std::nullopt;
    }
    box.sides.push_back(static_cast<Index>(side));
    box.points *= box.sides.back();
  }
  return box;
}

}  // namespace

bool fits_in_small_box(const Pair& pair) { return box_around(pair).has_value(); }

PairEstimate sum_over_box(const Task& task) {
  const Box box = box_around(task.pair).value();
  PointBuffer buffer(task.pair.p.dimension());
  NodeValues values(task);
  const std::vector<double> zeros(batch_size, 0.0);
  const std::vector<double> ones(batch_size, 1.0);
  std::vector<Subinterval> subintervals;
  for_each_piece(box.points, buffer.capacity(), [&](Index start, Index n) {
    Points points = buffer.first(n);
    Index stride = 1;
    for (Index c = 0; c < points.dimension(); stride *= box.sides[c++]) {
      const std::span<double> x = points.values(c);
      for (Index i = 0; i < n; ++i) {
        x[i] = box.corner[c] + static_cast<double>((start + i) / stride % box.sides[c]);
      }
    }
    values.evaluate(points, zeros.data());
    Subinterval& subinterval = subintervals.emplace_back(Subinterval{.can_be_refined = false});
    for (const std::size_t k : values.integrals()) {
      subinterval.integrals[k] = values.sum(k, 0, std::span(ones).first(n));
    }
  });
  return refine_until_done(task, std::move(subintervals), {});
}

}  // namespace relent::detail::inline quadrature
