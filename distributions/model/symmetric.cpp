#include "distributions/model/symmetric.hpp"

namespace relent::detail::inline model {

bool SymmetricFamily::cumulative(const Points& points, std::span<double> out) const {
  loc_scale().measure(points.detail_columns()[0], points.size(), out.data());
  standard_cdf(points.size(), out.data(), out.data());
  return true;
}

bool SymmetricFamily::quantile(std::span<const double> probabilities, Points& out) const {
  Batch z;
  standard_quantile(out.size(), probabilities.data(), z);
  loc_scale().place(out.size(), z, out.detail_columns()[0]);
  return true;
}

double SymmetricFamily::tail_probability(const Point& point, Tail tail) const {
  const double z = loc_scale().measure(point).z;
  const double mirrored = tail == Tail::lower ? z : -z;
  double probability = 0;
  standard_cdf(1, &mirrored, &probability);
  return probability;
}

Point SymmetricFamily::tail_quantile(double probability, Tail tail) const {
  double z = 0;
  standard_quantile(1, &probability, &z);
  return loc_scale().place(tail == Tail::lower ? z : -z);
}

void SymmetricFamily::draw_batch(RandomStream& stream, Index n, Column& out) const {
  Batch z;
  standard_draws(stream, z.first(n));
  loc_scale().place(n, z, out);
}

}  // namespace relent::detail::inline model
