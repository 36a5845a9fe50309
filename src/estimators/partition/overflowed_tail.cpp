#include "estimators/partition/overflowed_tail.hpp"

#include <cmath>

#include "math/constants.hpp"

namespace relent::detail::inline partition {
namespace {

/// The point as an offset from another origin.
Point seen_from(double origin, const Point& point) {
  if (point.origin == origin || std::isinf(point.offset)) {
    return {origin, point.offset, point.log_offset};
  }
  const double offset = (point.origin - origin) + point.offset;
  return {origin, offset, std::log(std::abs(offset))};
}

}  // namespace

OverflowedTail::OverflowedTail(const Model& leaf) : leaf_(leaf), support_(leaf.support()) {
  const Point typical = leaf.tail_quantile(0.25, Tail::lower);
  origin_ = std::isfinite(support_.lower)   ? support_.lower
            : std::isfinite(support_.upper) ? support_.upper
                                            : typical.origin;
  bulk_ = seen_from(origin_, typical).log_offset;
}

/// Goes from the bulk along `heading` in u, by doubling and then bisection, to a depth in a range.
std::optional<OverflowedTail::Sounding> OverflowedTail::sound(double side, double heading,
                                                              Interval depths) const {
  Interval steps{0, infinity};
  for (int round = 0; round < 100; ++round) {
    const double step =
        steps.upper < infinity ? (steps.lower + steps.upper) / 2 : 2 * steps.lower + 64;
    double u = bulk_ + heading * step;
    double origin = origin_;
    double offset = side * std::exp(u);
    double x = origin + offset;
    Column column{Column::Form::anchored_with_log, &x, &origin, &offset, &u};
    double log_density = 0;
    leaf_.log_density({{&column, 1}, 1}, {&log_density, 1});
    const double depth = std::log(-log_density);
    if (depth >= depths.lower && depth <= depths.upper) {
      return Sounding{u, depth};
    }
    (depth > depths.upper ? steps.upper : steps.lower) = step;
  }
  return std::nullopt;
}

std::optional<OverflowedTail::Line> OverflowedTail::fit(double side, double heading) const {
  const std::optional<Sounding> first = sound(side, heading, {60, 150});
  const std::optional<Sounding> middle = sound(side, heading, {200, 350});
  const std::optional<Sounding> last = sound(side, heading, {500, 700});
  if (!first || !middle || !last) {
    return std::nullopt;
  }
  for (const bool is_exponential : {false, true}) {
    const auto slope_from = [&](const Sounding& inner) {
      const double run = inner.u - last->u;
      return (inner.depth - last->depth) / (is_exponential ? std::expm1(run) : run);
    };
    if (std::abs(slope_from(*first) / slope_from(*middle) - 1) < 1e-9) {
      return Line{*last, slope_from(*middle), is_exponential};
    }
  }
  return std::nullopt;
}

double OverflowedTail::depth_at(const Point& point) {
  const Point seen = seen_from(origin_, point);
  const double side = std::copysign(1.0, seen.offset);
  if (std::isfinite(side > 0 ? support_.upper : support_.lower)) {
    return infinity;
  }
  const double heading = seen.log_offset > bulk_ ? 1 : -1;
  std::optional<std::optional<Line>>& known = lines_[side * heading > 0 ? 1 : 0];
  if (!known) {
    known.emplace(fit(side, heading));
  }
  if (!*known) {
    return infinity;
  }
  const Line& line = **known;
  const double run = seen.log_offset - line.last.u;
  return line.last.depth + line.slope * (line.is_exponential ? std::expm1(run) : run);
}

}  // namespace relent::detail::inline partition
