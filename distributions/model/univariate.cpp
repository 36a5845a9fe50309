#include "distributions/model/univariate.hpp"

#include <cmath>
#include <utility>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/model/quantile_table.hpp"

namespace relent::detail::inline model {

void UnivariateFamily::draw(RandomStream& stream, Points& out) const {
  draw_batch(stream, out.size(), out.detail_columns()[0]);
}

void UnivariateFamily::log_density(const Points& points, std::span<double> out) const {
  log_density_batch(points.detail_columns()[0], points.size(), out.data());
}

std::optional<TailExpansion> UnivariateFamily::tail_expansion(double at, Tail direction) const {
  const bool at_end = at == (direction == Tail::lower ? bounds().lower : bounds().upper);
  const bool is_atom = space_of(0) == Space::discrete && std::isfinite(at);
  return at_end && !is_atom ? expansion_at_end(direction) : TailExpansion{};
}

std::optional<TailExpansion> UnivariateFamily::expansion_at_end(Tail /*end*/) const {
  return std::nullopt;
}

bool UnivariateFamily::cumulative(const Points& points, std::span<double> out) const {
  for (Index i = 0; i < points.size(); ++i) {
    out[i] = tail_probability(point_at(points.detail_columns()[0], i), Tail::lower);
  }
  return true;
}

bool UnivariateFamily::quantile(std::span<const double> probabilities, Points& out) const {
  return quantile_by_tails(probabilities, out);
}

bool UnivariateFamily::quantile_by_tails(std::span<const double> probabilities, Points& out) const {
  for (Index i = 0; i < out.size(); ++i) {
    const double p = probabilities[i];
    const Point point = p <= 0     ? exactly(bounds().lower)
                        : p >= 1   ? exactly(bounds().upper)
                        : p <= 0.5 ? tail_quantile(p, Tail::lower)
                                   : tail_quantile(1 - p, Tail::upper);
    set_point(out.detail_columns()[0], i, point);
  }
  return true;
}

ContinuousFamily::ContinuousFamily(const Family& family, const Arguments& arguments)
    : UnivariateFamily(family, arguments),
      loc_scale_(family.name, arguments[arguments.size() - 2].number(), arguments.back().number()) {
}

LocScale ContinuousFamily::upper_edge(double z) const {
  const LocScale edge = loc_scale_.at(z, -1);
  if (!(edge.origin() > loc() && std::isfinite(edge.origin()))) {
    refuse(std::string(family().name) + ": with loc " + format_number(loc()) + " and scale " +
           format_number(scale()) + " the support runs from " + format_number(loc()) + " to " +
           format_number(edge.origin()) + ", which is not a range of finite doubles");
  }
  return edge;
}

bool ContinuousFamily::log_density_slope(const Points& points, std::span<double> out) const {
  standard_slope(points.detail_columns()[0], points.size(), out.data());
  const double divisor = scale();
  for (double& slope : out) {
    slope /= divisor;
  }
  return true;
}

std::optional<Moments> ContinuousFamily::moments_of(Index /*coordinate*/) const {
  Moments moments = standard_moments();
  moments.mean = std::fma(moments.mean, scale(), loc());
  moments.variance = moments.variance * scale() * scale();
  return moments;
}

std::optional<double> ContinuousFamily::known_entropy() const {
  return standard_entropy() + log_scale();
}

bool TabulatedFamily::quantile(std::span<const double> probabilities, Points& out) const {
  quantile_table().quantile(probabilities, out);
  return true;
}

double TabulatedFamily::tail_probability(const Point& point, Tail tail) const {
  return std::exp(log_tail_probability(point, tail));
}

bool InvertedFamily::quantile(std::span<const double> probabilities, Points& out) const {
  Batch uppers;
  std::ranges::transform(probabilities, +uppers, [](double p) { return 1 - p; });
  place_quantiles(out.size(), probabilities.data(), uppers, out.detail_columns()[0]);
  return true;
}

Point InvertedFamily::tail_quantile(double probability, Tail tail) const {
  const double lower = tail == Tail::lower ? probability : 1 - probability;
  const double upper = tail == Tail::lower ? 1 - probability : probability;
  OnePoint one;
  place_quantiles(1, &lower, &upper, one.column());
  return point_at(one.column(), 0);
}

void InvertedFamily::draw_batch(RandomStream& stream, Index n, Column& out) const {
  Batch p;
  stream.uniform(p.first(n));
  Points points({&out, 1}, n);
  quantile(p.first(n), points);
}

}  // namespace relent::detail::inline model
