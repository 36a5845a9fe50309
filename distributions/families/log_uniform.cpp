// The log-uniform distribution, at loc 0 and scale 1:
//   f(z) = 1 / (z log(b / a)) from a to b.
// Each tail is measured from its own edge. Draws are by inversion.
#include "core/text.hpp"
#include "distributions/families/prelude.hpp"
#include "distributions/kernels/integrated_moments.hpp"
#include "math/scalar.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void log_uniform_log_density(Index n, double log_span, const double* points, const double* below,
                             const double* above, double* out) {
  const auto kernel = [=](V z, V from_lower, V from_upper, Out result) HWY_ATTR {
    result = inside(from_lower, inside(from_upper, -log_span - log(hn::Abs(z))));
  };
  transform(n, kernel, points, below, above, into(out));
}

/// Each point is anchored at its nearer edge. `uppers` are one less the probabilities.
void log_uniform_quantile(Index n, Interval edges, double span, const double* lowers,
                          const double* uppers, const Column& out) {
  const auto kernel = [=](V p, V q, Out x, Out origin, Out offset) HWY_ATTR {
    const Mask high = hn::And(q * span < log_two, q < p);
    const V step = select(high, -q, p) * span;
    const V anchor = select(high, edges.upper, edges.lower);
    // In two halves, since b / a may overflow.
    const V half = expm1(0.5 * step);
    const V distance = anchor * half * (half + 2);
    x = anchor + distance;
    origin = anchor;
    offset = distance;
  };
  transform(n, kernel, lowers, uppers, into(out.x), into(out.origin), into(out.offset));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(log_uniform_log_density);
HWY_EXPORT(log_uniform_quantile);

class LogUniformModel final : public InvertedFamily {
 public:
  LogUniformModel(double a, double b)
      : InvertedFamily(log_uniform_family(), {require_positive("log_uniform", "a", a),
                                              require_positive("log_uniform", "b", b), 0, 1}),
        edges_{a, b},
        span_(log_of_ratio(b, a)),
        bottom_("log_uniform", a, 1),
        top_(LocScale("log_uniform", b, 1).at(0, -1)) {
    if (!(a < b)) {
      refuse_value("log_uniform", "b", "above a = " + format_number(a), b);
    }
  }

 private:
  [[nodiscard]] Interval bounds() const override { return edges_; }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    Batch above;
    bottom_.measure(points, n, out);
    top_.measure(points, n, above);
    HWY_DYNAMIC_DISPATCH(log_uniform_log_density)(n, std::log(span_), points.x, out, above, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    log_density_batch(points, n, out);
    std::transform(out, out + n, points.x, out, [](double log_density, double z) {
      return log_density > -infinity ? -1 / z : 0;
    });
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const auto [distance, log_distance] = (tail == Tail::lower ? bottom_ : top_).measure(point);
    const double log_share = log_distance - std::log(end_of(edges_, tail));
    if (!std::signbit(distance) && distance < smallest_normal && log_share < -40) {
      return std::exp(log_share) / span_;
    }
    if (distance <= 0 || point.x() < edges_.lower || point.x() > edges_.upper) {
      return distance > 0 ? 1 : 0;
    }
    const double lesser = tail == Tail::lower ? edges_.lower : point.x();
    const double log_ratio = distance / lesser < infinity ? std::log1p(distance / lesser)
                                                          : log_of_ratio(distance, lesser);
    return std::min(log_ratio / span_, 1.0);
  }

  // The density is flat over a distance from the edge that is small enough to underflow.
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    const double edge = end_of(edges_, tail);
    const double share = probability * span_;
    return share < epsilon && share * edge < smallest_normal
               ? at_log_distance(edge, -sign_of(tail), std::log(share) + std::log(edge))
               : InvertedFamily::tail_quantile(probability, tail);
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail /*end*/) const override {
    return TailExpansion{};
  }

  // The closed forms cancel for a narrow range, so z / a - 1 is integrated there.
  [[nodiscard]] Moments standard_moments() const override {
    if (span_ < 2) {
      const Moments found = integrated_moments([this](double u) { return std::expm1(u * span_); },
                                               [](double /*u*/) { return 1.0; }, {0, 1});
      return {edges_.lower + edges_.lower * found.mean,
              found.variance * edges_.lower * edges_.lower, found.skewness, found.excess_kurtosis};
    }
    // The moments of z / b about 0.
    const auto raw = [this](double k) { return -std::expm1(-k * span_) / (k * span_); };
    const double m = raw(1);
    const double variance = raw(2) - m * m;
    return {m * edges_.upper, variance * edges_.upper * edges_.upper,
            (raw(3) - m * (3 * raw(2) - 2 * m * m)) / std::pow(variance, 1.5),
            (raw(4) - m * (4 * raw(3) - m * (6 * raw(2) - 3 * m * m))) / square(variance) - 3};
  }

  [[nodiscard]] double standard_entropy() const override {
    return std::log(edges_.lower) + span_ / 2 + std::log(span_);
  }

  void place_quantiles(Index n, const double* lowers, const double* uppers,
                       Column& out) const override {
    out.form = Column::Form::anchored;
    HWY_DYNAMIC_DISPATCH(log_uniform_quantile)(n, edges_, span_, lowers, uppers, out);
  }

  Interval edges_;
  double span_;  ///< log(b / a)
  LocScale bottom_;
  LocScale top_;
};

}  // namespace

const Family& log_uniform_family() {
  static const Family family =
      loc_scale_family<LogUniform>({"log_uniform", "reciprocal"}, "a", "b");
  return family;
}

}  // namespace detail::inline families

LogUniform::LogUniform(double a, double b, double loc, double scale)
    : Handle(detail::shifted_and_scaled(
          detail::log_uniform_family(), {a, b, loc, scale},
          detail::Access::wrap(std::make_shared<const detail::LogUniformModel>(a, b)))) {}

}  // namespace relent
#endif
