#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "distributions/laws.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"
#include "relent/spec.hpp"

namespace relent::test {

using namespace detail;

namespace {

Point quantile_of(const Model& model, double p) {
  return p <= 0.5 ? model.tail_quantile(p, Tail::lower) : model.tail_quantile(1 - p, Tail::upper);
}

/// Tells apart points that round to the same double.
bool is_below(const Point& a, const Point& b) {
  if (a.origin != b.origin) {
    return (a.origin - b.origin) + (a.offset - b.offset) < 0;
  }
  if (std::signbit(a.offset) != std::signbit(b.offset)) {
    return std::signbit(a.offset);
  }
  return std::signbit(a.offset) ? a.log_offset > b.log_offset : a.log_offset < b.log_offset;
}

/// In increasing order: the extremes of the doubles, and the edges with their neighbours.
std::vector<double> special_points(const Model& model) {
  std::vector<double> points;
  for (const double size : {0.0, std::numeric_limits<double>::denorm_min(), smallest_normal, 1e-200,
                            1.0, 1e155, 1e200, largest_double, infinity}) {
    points.insert(points.end(), {-size, size});
  }
  for (const double x : {model.support().lower, model.icdf(0.5), model.support().upper}) {
    points.insert(points.end(), {std::nextafter(x, -infinity), x, std::nextafter(x, infinity)});
  }
  std::sort(points.begin(), points.end());
  return points;
}

}  // namespace

void draws_follow_the_cdf(const Model& model, RandomStream& stream) {
  constexpr int cut_count = 31;
  constexpr Index draw_count = 128 * batch_size;
  std::vector<Point> cuts;
  for (int i = 1; i <= cut_count; ++i) {
    cuts.push_back(quantile_of(model, i / (cut_count + 1.0)));
  }
  std::array<double, cut_count + 1> between_cuts{};
  Index without_density = 0;
  PointBuffer buffer(1);
  for_each_piece(draw_count, batch_size - 1, [&](Index /*start*/, Index n) {
    Points points = buffer.first(n);
    model.draw(stream, points);
    Batch log_density;
    model.log_density(points, log_density.first(n));
    for (Index i = 0; i < n; ++i) {
      const Point point = point_at(points.detail_columns()[0], i);
      ++between_cuts[std::lower_bound(cuts.begin(), cuts.end(), point, is_below) - cuts.begin()];
      without_density += std::isfinite(log_density[i]) ? 0 : 1;
    }
  });
  CHECK(without_density == 0);
  // Kolmogorov's distance passes this with probability 1e-10 at most, by the inequality of
  // Dvoretzky, Kiefer and Wolfowitz with Massart's constant.
  const double bound = std::sqrt(std::log(2 / 1e-10) / (2 * draw_count));
  double share = 0;
  for (int i = 0; i < cut_count; ++i) {
    share += between_cuts[i] / draw_count;
    CAPTURE(share);
    REQUIRE(std::abs(share - model.tail_probability(cuts[i], Tail::lower)) <= bound);
  }
}

void tails_add_to_one(const Model& model, RandomStream& stream) {
  for (int i = 0; i < 20; ++i) {
    const double p = stream.uniform();
    CAPTURE(p);
    const Point anchored = quantile_of(model, p);
    for (const Point& point : {anchored, exactly(anchored.x())}) {
      const double lower = model.tail_probability(point, Tail::lower);
      CHECK(std::abs(lower + model.tail_probability(point, Tail::upper) - 1) <= 1e-12);
    }
  }
}

void nothing_lies_outside_the_support(const Model& model, RandomStream& /*stream*/) {
  const Interval support = model.support();
  CHECK(model.icdf(0) == support.lower);
  CHECK(model.icdf(1) == support.upper);
  for (const double x : special_points(model)) {
    if (x < support.lower || x > support.upper || std::isinf(x)) {
      CAPTURE(x);
      CHECK(model.log_pdf(x) == -infinity);
      CHECK(model.cdf(x) == (x <= support.lower ? 0 : 1));
      CHECK(model.tail_probability(exactly(x), Tail::upper) == (x <= support.lower ? 1 : 0));
    }
    if ((x < support.lower || x > support.upper) && model.space() == Space::continuous) {
      CHECK(model.log_pdf_slope(x) == 0);
    }
  }
}

void special_points_give_no_nan(const Model& model, RandomStream& /*stream*/) {
  double previous_cdf = 0;
  for (const double x : special_points(model)) {
    CAPTURE(x);
    CHECK(!std::isnan(model.log_pdf(x)));
    CHECK((model.space() == Space::discrete || !std::isnan(model.log_pdf_slope(x))));
    const double cdf = model.cdf(x);
    CHECK(cdf >= previous_cdf * (1 - 1e-12));
    CHECK(cdf <= 1);
    previous_cdf = cdf;
  }
  double previous_x = model.support().lower;
  for (const double p :
       {std::numeric_limits<double>::denorm_min(), 1e-300, 1e-17, 0.5, 1 - epsilon / 2, 1.0}) {
    CAPTURE(p);
    const double x = model.icdf(p);
    CHECK(x >= previous_x);
    previous_x = x;
  }
}

void batches_agree_with_single_points(const Model& model, RandomStream& stream) {
  std::vector<double> x = model.rvs(9, stream);
  for (const double special : special_points(model)) {
    x.insert(x.begin() + static_cast<Index>(stream() % x.size()), special);
  }
  std::vector<double> p{1e-300, 0, 1, 1e-20, 0.5};
  while (p.size() < 19) {
    p.insert(p.begin(), stream.uniform());
  }
  // Lengths about those of a vector, and one that is cut into two batches.
  const auto compare = [](const std::vector<double>& pool, Index longest, const auto& method) {
    std::vector<double> singles(pool.size());
    std::transform(pool.begin(), pool.end(), singles.begin(), method);
    for (const Index n : {Index{2}, Index{7}, Index{9}, Index{17}, longest}) {
      std::vector<double> inputs;
      std::vector<double> expected;
      for (Index i = 0; i < n; ++i) {
        inputs.push_back(pool[i % pool.size()]);
        expected.push_back(singles[i % pool.size()]);
      }
      CAPTURE(n);
      CHECK(method(inputs) == expected);
    }
  };
  compare(x, batch_size + 3, [&](const auto& at) { return model.log_pdf(at); });
  compare(x, std::ssize(x), [&](const auto& at) { return model.cdf(at); });
  compare(p, std::ssize(p), [&](const auto& at) { return model.icdf(at); });
  if (model.space() == Space::continuous) {
    compare(x, batch_size + 3, [&](const auto& at) { return model.log_pdf_slope(at); });
  }

  // The batch hooks may be other code than the tails of a single point.
  for (const double at : x) {
    CAPTURE(at);
    const double tail = model.tail_probability(exactly(at), Tail::lower);
    CHECK(std::abs(model.cdf(at) - tail) <= 1e-12 * tail + 1e-322);
  }
  for (const double at : p) {
    if (at > 0 && at < 1) {
      CAPTURE(at);
      const Point point = quantile_of(model, at);
      const double slack = 1e-12 * std::abs(point.offset) + 2 * epsilon * std::abs(point.origin);
      CHECK((model.icdf(at) == point.x() || std::abs(model.icdf(at) - point.x()) <= slack));
    }
  }
}

void the_spec_parses_back(const Model& model, RandomStream& stream) {
  const AnyDistribution parsed = parse_distribution(model.spec());
  CHECK(parsed.spec() == model.spec());
  const std::uint64_t seed = stream();
  const std::vector<double> draws = model.rvs(64, seed);
  CHECK(parsed.rvs(64, seed) == draws);
  CHECK(parsed.log_pdf(draws) == model.log_pdf(draws));
}

}  // namespace relent::test
