#include "divergence/finiteness/curved_edge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "distributions/composite/composite.hpp"
#include "distributions/copulas/copula_model.hpp"

namespace relent::detail::inline finiteness {
namespace {

/// log(-log F(x)), which keeps the digits of both tails.
double log_minus_log_cdf(const Model& marginal, const Point& point) {
  PointBuffer buffer(1, 1);
  Points points = buffer.first(1);
  set_point(points.detail_columns()[0], 0, point);
  MarginalTails tails;
  marginal_tails(marginal, points, tails);
  if (tails.lower[0] < 0.5) {
    return std::log(tails.lower[0] < MarginalTails::far ? -tails.log_far[0]
                                                        : -std::log(tails.lower[0]));
  }
  return tails.upper[0] < MarginalTails::far ? tails.log_far[0]
                                             : std::log(-std::log1p(-tails.upper[0]));
}

Point quantile_of_log(const Model& marginal, double log_cdf) {
  return log_cdf < -log_two
             ? marginal.tail_quantile(std::exp(log_cdf), Tail::lower)
             : marginal.tail_quantile(std::max(-std::expm1(log_cdf), 1e-300), Tail::upper);
}

/// log(1 - e^x) for a negative x.
double log_one_minus_exp(double x) {
  return x < -log_two ? std::log1p(-std::exp(x)) : std::log(-std::expm1(x));
}

}  // namespace

bool has_hole(const Model& model) {
  return copula_of(model) != nullptr && copula_of(model)->has_hole();
}

// With u <= v and t = -theta, it compares log(u^t) with log(1 - v^t).
EdgeSide side_of_edge(const Model& joint, const PlanePoint& point) {
  const double log_t = std::log(-copula_of(joint)->theta());
  const auto [of_v, of_u] =
      std::minmax({log_t + log_minus_log_cdf(*joint.marginal_of(0), point[0]),
                   log_t + log_minus_log_cdf(*joint.marginal_of(1), point[1])});
  const double own = -std::exp(of_u);
  const double needed = of_v < -40 ? of_v : log_one_minus_exp(-std::exp(of_v));
  constexpr double rounding = 1e-9;
  if (own * (1 + rounding) > needed) {
    return EdgeSide::support;
  }
  return own < needed * (1 + rounding) ? EdgeSide::hole : EdgeSide::edge;
}

std::vector<PlanePoint> points_along_edge(const Model& joint) {
  constexpr double deepest = -690;
  const double t = -copula_of(joint)->theta();
  const SharedModel first = joint.marginal_of(0);
  const SharedModel second = joint.marginal_of(1);
  std::vector<PlanePoint> points;
  // Each half of the edge, from the diagonal outwards.
  for (double log_u = std::max(-log_two / t, deepest); log_u >= deepest; log_u *= 1.1) {
    const double log_v = std::max(log_one_minus_exp(t * log_u) / t, deepest);
    points.push_back({quantile_of_log(*first, log_u), quantile_of_log(*second, log_v)});
    points.push_back({quantile_of_log(*first, log_v), quantile_of_log(*second, log_u)});
  }
  std::erase_if(points, [&](const PlanePoint& point) {
    return side_of_edge(joint, point) == EdgeSide::hole;
  });
  return points;
}

// The density goes as the distance from the edge to the power -2 - 1 / theta.
bool diverges_at_edge(const Model& joint, const Model& other, double power) {
  if (!has_hole(joint) || power * (2 + 1 / copula_of(joint)->theta()) < 1) {
    return false;
  }
  const std::vector<const Model*> components = flattened_components(other);
  return std::ranges::any_of(points_along_edge(joint), [&](const PlanePoint& point) {
    const auto is_clear = [&](const Model* component) {
      return has_hole(*component) ? side_of_edge(*component, point) != EdgeSide::edge
                                  : component->is_built_in();
    };
    return side_of_edge(joint, point) == EdgeSide::edge &&
           std::ranges::all_of(components, is_clear);
  });
}

}  // namespace relent::detail::inline finiteness
