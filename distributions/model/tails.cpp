#include "distributions/model/tails.hpp"

#include <array>
#include <span>

#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/half_line.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline model {
namespace {

/// A change of variable that maps the tail beyond a point to s in [0, inf). The distance from the
/// edge shrinks as e^-s or, if the median is nearer, the distance from that grows as e^s. Power and
/// exponential tails then both fall off at least exponentially in s.
class TailSubstitution {
 public:
  TailSubstitution(const Model& model, const Point& start, Tail tail, double median)
      : model_(&model) {
    const double edge = end_of(model.support(), tail);
    const bool to_edge =
        std::isfinite(edge) && std::abs(start.x() - edge) <= std::abs(start.x() - median);
    direction_ = to_edge ? -1 : 1;
    start_ = anchored_at(to_edge ? edge : median, start);
  }

  /// Replaces each s by the log of the density of s.
  void log_density(std::span<double> s) {
    const Index n = std::ssize(s);
    Points points = buffer_.first(n);
    Column& column = points.detail_columns()[0];
    Batch stretch;
    std::transform(s.begin(), s.end(), stretch + 0, [&](double each) { return direction_ * each; });
    exp_each(n, stretch, stretch);
    for (Index i = 0; i < n; ++i) {
      const double log_offset = start_.log_offset + direction_ * s[i];
      const double offset = std::isnormal(start_.offset)
                                ? start_.offset * stretch[i]
                                : std::copysign(std::exp(log_offset), start_.offset);
      set_point(column, i, {start_.origin, offset, log_offset});
    }
    model_->log_density(points, s);
    for (Index i = 0; i < n; ++i) {
      s[i] += column.log_offset[i];
    }
  }

 private:
  const Model* model_;
  Point start_;
  double direction_;
  PointBuffer buffer_{1, HalfLineRule::size};
};

/// The points from `inner` to `outer`, of which one at least is finite, as t runs over the line.
struct OutwardPath {
  double inner;
  double outer;
  double side;

  [[nodiscard]] Point at(double t) const {
    if (std::isinf(inner) || std::isinf(outer)) {
      return std::isinf(outer) ? at_log_distance(inner, side, t)
                               : at_log_distance(outer, -side, -t);
    }
    const double log_distance =
        std::log(std::abs(outer / 2 - inner / 2)) + log_two - log_add_exp(0, std::abs(t));
    return t < 0 ? at_log_distance(inner, side, log_distance)
                 : at_log_distance(outer, -side, log_distance);
  }
  /// log |dx/dt|
  [[nodiscard]] double log_speed(double t, const Point& point) const {
    return point.log_offset - (std::isinf(outer - inner) ? 0 : log_add_exp(0, -std::abs(t)));
  }
};

}  // namespace

double least_accurate_tail(const Model& model, Tail tail) {
  return tail == Tail::lower || is_all_built_in(model) ? least_plain_tail : 1e-5;
}

double integrated_log_tail(const Model& model, const Point& point, Tail tail, double median) {
  const Interval support = model.support();
  if (point.x() < support.lower || point.x() > support.upper) {
    return -infinity;
  }
  TailSubstitution path(model, point, tail, median);
  // The scale of the integral is the first of these steps over which the density falls by e.
  const auto step = [](Index i) { return std::ldexp(1.0, static_cast<int>(i) - 54); };
  std::array<double, 80> probes{};
  for (Index i = 1; i < std::ssize(probes); ++i) {
    probes[i] = step(i);
  }
  path.log_density(probes);
  const double top = probes[0];
  if (!std::isfinite(top)) {
    return -infinity;
  }
  const double scale = step(
      std::find_if(probes.begin(), probes.end(), [=](double value) { return value < top - 1; }) -
      probes.begin());

  const HalfLineRule& rule = half_line_rule();
  auto values = rule.nodes;
  for (double& s : values) {
    s *= scale;
  }
  path.log_density(values);
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum += values[i] > -infinity ? rule.weights[i] * std::exp(values[i] - top) : 0;
  }
  // The sum is near 1, unless the log density is so large that its rounding errors swamp the fall.
  return std::min(top + std::log(scale * std::clamp(sum, 1e-20, 1e20)), -log_two);
}

double summed_log_mass(const Model& model, double first, Tail tail, double count,
                       double least_count) {
  constexpr double most_terms = 1 << 22;
  count = std::min({count, sign_of(tail) * (end_of(model.support(), tail) - first) + 1,
                    least_count + most_terms});
  PointBuffer buffer(1);
  Batch logs;
  double total = -infinity;
  for (Index done = 0, n = 32; static_cast<double>(done) < count; done += n, n = batch_size) {
    n = static_cast<Index>(std::min(static_cast<double>(n), count - static_cast<double>(done)));
    Points points = buffer.first(n);
    for (Index i = 0; i < n; ++i) {
      points.values()[i] = first + sign_of(tail) * static_cast<double>(done + i);
    }
    model.log_density(points, logs.first(n));
    const double last = logs[n - 1];
    if (const double top = std::ranges::max(logs.first(n)); top > -infinity) {
      std::ranges::for_each(logs.first(n), [=](double& each) { each -= top; });
      exp_each(n, logs, logs);
      total = log_add_exp(total, top + std::log(weighted_sum(n, logs, 1)));
    }
    if (static_cast<double>(done + n) >= least_count && !(last > total - 50)) {
      break;
    }
  }
  return total;
}

double Model::log_tail_probability(const Point& point, Tail tail) const {
  const double probability = tail_probability(point, tail);
  if (probability > 0.9) {
    return log1mexp(log_tail_probability(point, opposite(tail)));
  }
  if (probability >= least_accurate_tail(*this, tail) || !std::isfinite(point.origin)) {
    return std::log(probability);
  }
  // Components fall at their own rates and end at their own edges, which one rule cannot follow.
  if (const std::span<const Component> components = mixture_components(); !components.empty()) {
    double sum = -infinity;
    for (const Component& each : components) {
      sum = log_add_exp(sum, each.log_weight + each.model->log_tail_probability(point, tail));
    }
    return sum;
  }
  if (space_of(0) == Space::discrete) {
    const double first = std::floor(point.x()) + (tail == Tail::upper ? 1 : 0);
    return std::max(summed_log_mass(*this, first, tail, infinity),
                    probability > 1e-9 ? std::log(probability) - 1e-6 : -infinity);
  }
  return integrated_log_tail(*this, point, tail, tail_quantile(0.5, Tail::lower).x());
}

// Newton's method within a bracket, on log(-log tail), which is nearly linear in t for most tails.
Point invert_log_tail(const Model& model, double log_probability, Tail tail, double centre,
                      double spread) {
  const Interval support = model.support();
  OutwardPath path{end_of(support, opposite(tail)), end_of(support, tail), sign_of(tail)};
  if (support.lower < centre && centre < support.upper) {
    const double at_centre = model.log_tail_probability(exactly(centre), tail);
    if (std::abs(at_centre - log_probability) < 4 * epsilon) {
      return exactly(centre);
    }
    (at_centre > log_probability ? path.inner : path.outer) = centre;
  }
  Interval bracket{-infinity, infinity};
  double t = std::isinf(path.outer)   ? std::log(spread)
             : std::isinf(path.inner) ? -std::log(spread)
                                      : 0;
  double reach = 4;
  for (int round = 0; round < 200; ++round) {
    const Point point = path.at(t);
    const double log_tail = model.log_tail_probability(point, tail);
    (log_tail > log_probability ? bracket.lower : bracket.upper) = t;
    const double hazard =
        std::exp(log_density_at(model, point) + path.log_speed(t, point) - log_tail);
    const double step = std::log(log_tail / log_probability) * log_tail / hazard;
    if (std::abs(log_tail - log_probability) <
        (std::abs(step) < 1e-3 ? 1e-8 : 0) + 64 * epsilon * -log_probability) {
      return std::abs(step) < 1e-3 ? path.at(t + step) : point;
    }
    if (t + step > bracket.lower && t + step < bracket.upper && std::abs(step) < reach &&
        round % 8 != 7) {
      t += step;
    } else if (std::isinf(bracket.upper - bracket.lower)) {
      t += std::isinf(bracket.upper) ? reach : -reach;
      reach *= 4;
    } else if (const double middle = (bracket.lower + bracket.upper) / 2; middle != t) {
      t = middle;
    } else {
      break;
    }
  }
  return path.at(t);
}

Point invert_discrete_tail(const Model& model, double probability, Tail tail, double guess) {
  // The slack keeps a tie, such as the median of a fair coin, from being lost to rounding.
  const double target = std::log(probability);
  const double slack = 8 * epsilon * (1 - target);
  const Interval range{std::max(model.support().lower, -1e300), model.support().upper};
  return exactly(least_where(range, std::isfinite(guess) ? guess : 0, [&](double x) {
    const double log_tail = model.log_tail_probability(exactly(x), tail);
    return tail == Tail::lower ? log_tail >= target - slack : log_tail <= target + slack;
  }));
}

}  // namespace relent::detail::inline model
