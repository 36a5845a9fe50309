// Integrals run over t = log|offset| or over the log of a tail's probability, so that the laws
// reach points that no double can hold.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "distributions/laws.hpp"
#include "math/constants.hpp"

namespace relent::test {

using namespace detail;

namespace {

using Integrand = std::function<double(double)>;

constexpr std::array both_tails{Tail::lower, Tail::upper};
constexpr double farthest = 1e-300;

/// Bisects until a rule agrees with itself on the halves, to an absolute tolerance.
double integrate(const Integrand& f, double a, double b, double tolerance, int depth = 0) {
  using Rule = boost::math::quadrature::gauss<double, 10>;
  const auto piece = [&](double from, double to) {
    const double half = (to - from) / 2;
    return half * Rule::integrate([&](double u) { return f(from + half * (1 + u)); });
  };
  const double middle = (a + b) / 2;
  const double halves = piece(a, middle) + piece(middle, b);
  if (depth == 14 || !(std::abs(halves - piece(a, b)) > tolerance)) {
    return halves;
  }
  return integrate(f, a, middle, tolerance, depth + 1) +
         integrate(f, middle, b, tolerance, depth + 1);
}

/// The value that `hook(points, out)` writes for one point.
template <class Hook>
double value_at(Point point, const Hook& hook) {
  double x = point.x();
  Column column{Column::Form::anchored_with_log, &x, &point.origin, &point.offset,
                &point.log_offset};
  double value = not_a_number;
  hook(Points({&column, 1}, 1), std::span(&value, 1));
  return value;
}

double slope_at(const Model& model, const Point& point) {
  return value_at(point,
                  [&](const Points& points, auto out) { model.log_density_slope(points, out); });
}

/// The point on the same side of the same origin, at the distance e^t.
Point moved_to(const Point& point, double t) {
  return {point.origin, std::copysign(std::exp(t), point.offset), t};
}

/// A few roundings of t.
double resolution(const Point& point) { return 16 * epsilon * (1 + std::abs(point.log_offset)); }

double distance_from(double x, const Point& point) { return (point.origin - x) + point.offset; }

/// The log of the length that holds all but 0.02% of the mass.
double log_spread(const Model& model) {
  const Point low = model.tail_quantile(1e-4, Tail::lower);
  return std::log(distance_from(low.origin, model.tail_quantile(1e-4, Tail::upper)) - low.offset);
}

/// The part of a tail between two of its quantiles, which are on one side of one origin.
struct Segment {
  Tail tail;
  double probability;
  Point outer;
  Point inner;

  [[nodiscard]] double width() const { return std::abs(inner.log_offset - outer.log_offset); }
};

std::vector<Segment> segments_of(const Model& model) {
  std::vector<Segment> segments;
  for (const Tail tail : both_tails) {
    for (const double p : {1e-280, 1e-60, 1e-9, 1e-3, 0.06, 0.12, 0.24, 0.48}) {
      const Point outer = model.tail_quantile(p / 2, tail);
      const Point inner = model.tail_quantile(p, tail);
      if (outer.origin == inner.origin &&
          std::signbit(outer.offset) == std::signbit(inner.offset)) {
        segments.push_back({tail, p, outer, inner});
      }
    }
  }
  // The anchor or the side may change once at a centre, and once towards each finite edge.
  const Interval ends = model.support();
  const int edges = (std::isfinite(ends.lower) ? 1 : 0) + (std::isfinite(ends.upper) ? 1 : 0);
  REQUIRE(std::ssize(segments) >= 15 - edges);
  return segments;
}

/// Expectations as integrals of the quantile function, which other laws tie to the density.
class Expectation {
 public:
  explicit Expectation(const Model& model) : model_(&model) {}

  double operator()(const std::function<double(const Point&)>& f, double tolerance) {
    double total = 0;
    for (const Tail tail : both_tails) {
      const auto weighted = [&](double s) { return std::exp(s) * f(quantile(s, tail)); };
      for (double s = -log_two; s > std::log(farthest); s *= 4) {
        total += integrate(weighted, std::max(4 * s, std::log(farthest)), s, tolerance / 1000);
      }
    }
    return total;
  }

 private:
  const Point& quantile(double log_probability, Tail tail) {
    const auto [entry, is_new] = quantiles_.try_emplace({log_probability, tail});
    if (is_new) {
      entry->second = model_->tail_quantile(std::exp(log_probability), tail);
    }
    return entry->second;
  }

  const Model* model_;
  std::map<std::pair<double, Tail>, Point> quantiles_;
};

/// Whether the moment of this order gets a share from beyond the farthest quantiles.
bool is_out_of_reach(const Model& model, int order) {
  const double log_unit = log_spread(model);
  return std::any_of(both_tails.begin(), both_tails.end(), [&](Tail tail) {
    const double log_size = model.tail_quantile(farthest, tail).log_offset - log_unit;
    return order * log_size + std::log(farthest) > std::log(1e-12);
  });
}

}  // namespace

void quantiles_invert_the_tails(const Model& model, RandomStream& stream) {
  for (const Tail tail : both_tails) {
    for (const double p : {farthest, 1e-150, 1e-40, 1e-17, 1e-6, stream.uniform() / 50,
                           stream.uniform() / 2, 0.5 - 1e-9, 0.5}) {
      const Point point = model.tail_quantile(p, tail);
      const double step = std::isfinite(point.log_offset) ? resolution(point) : 0;
      const double nearer = model.tail_probability(moved_to(point, point.log_offset - step), tail);
      const double farther = model.tail_probability(moved_to(point, point.log_offset + step), tail);
      INFO("p = ", p, " in the tail ", static_cast<int>(tail), ", off by ", nearer / p - 1);
      CHECK(std::min(nearer, farther) <= p * (1 + 1e-10));
      CHECK(std::max(nearer, farther) >= p * (1 - 1e-10));
    }
  }
}

void the_density_integrates_to_the_tails(const Model& model, RandomStream& /*stream*/) {
  for (const Segment& segment : segments_of(model)) {
    INFO("p = ", segment.probability, " in the tail ", static_cast<int>(segment.tail));
    const double mass = model.tail_probability(segment.inner, segment.tail) -
                        model.tail_probability(segment.outer, segment.tail);
    const auto share = [&](double t) {
      return std::exp(log_density_at(model, moved_to(segment.inner, t)) + t - std::log(mass));
    };
    const double tolerance = 1e-9 + resolution(segment.outer) * (1 + 1 / segment.width());
    const double whole =
        integrate(share, segment.outer.log_offset, segment.inner.log_offset, tolerance / 100);
    CHECK(std::abs(std::abs(whole) - 1) <= tolerance);
  }
}

void the_slope_integrates_to_the_log_density(const Model& model, RandomStream& /*stream*/) {
  const double log_unit = log_spread(model);
  // Elsewhere the slope itself leaves the doubles, in units of x or of the scale.
  const auto has_slope = [&](const Point& point) {
    return std::abs(point.log_offset) < 680 && std::abs(point.log_offset - log_unit) < 600;
  };
  for (const Segment& segment : segments_of(model)) {
    if (!has_slope(segment.outer) || !has_slope(segment.inner)) {
      continue;
    }
    INFO("p = ", segment.probability, " in the tail ", static_cast<int>(segment.tail));
    const auto derivative = [&](double t) {
      const Point point = moved_to(segment.inner, t);
      return slope_at(model, point) * point.offset;
    };
    const double rise = log_density_at(model, segment.inner) - log_density_at(model, segment.outer);
    const double tolerance =
        (1 + std::abs(rise)) * (1e-9 + resolution(segment.outer) / segment.width());
    // The slope jumps at a kink, so the integral is in two parts there.
    double middle = segment.inner.log_offset;
    for (const double kink : model.kinks()) {
      if ((kink < segment.inner.x()) != (kink < segment.outer.x())) {
        middle = anchored_at(segment.inner.origin, exactly(kink)).log_offset;
      }
    }
    const double integral =
        integrate(derivative, segment.outer.log_offset, middle, tolerance / 100) +
        integrate(derivative, middle, segment.inner.log_offset, tolerance / 100);
    CHECK(std::abs(integral - rise) <= tolerance);
  }
}

void moments_and_entropy_are_expectations(const Model& model, RandomStream& /*stream*/) {
  Expectation expectation(model);
  const double entropy = model.entropy();
  const double allowed = 1e-8 * (1 + std::abs(entropy));
  const auto surprise = [&](const Point& point) { return -log_density_at(model, point); };
  CHECK(std::abs(expectation(surprise, allowed) - entropy) <= allowed);

  const Moments moments = model.moments();
  if (!std::isnormal(moments.variance)) {
    CHECK((is_out_of_reach(model, 2) || std::abs(log_spread(model)) > 100));
    return;
  }
  const double deviation = std::sqrt(moments.variance);
  const std::array<double, 4> claimed{0, 1, moments.skewness, moments.excess_kurtosis + 3};
  // The mean is rounded to a double, which may move it by many deviations. The higher moments are
  // about the true one.
  double mean_error = 0;
  for (int order = 1; order <= 4 && !is_out_of_reach(model, order); ++order) {
    CAPTURE(order);
    const auto power = [&](const Point& point) {
      return std::pow(distance_from(moments.mean, point) / deviation - mean_error, order);
    };
    // The origins of points are rounded too, however narrow the distribution is.
    const double blur = 16 * epsilon * std::abs(moments.mean) / deviation;
    const double tolerance = (1e-7 + blur) * (1 + std::abs(claimed[order - 1]));
    REQUIRE(std::isfinite(tolerance));
    const double moment = expectation(power, tolerance);
    CHECK(std::abs(moment - claimed[order - 1]) <= tolerance);
    mean_error = order == 1 ? moment : mean_error;
  }
}

}  // namespace relent::test
