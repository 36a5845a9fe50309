// The truncated normal distribution:
//   f(z) = φ(z) / (Φ(b) - Φ(a)) on [a, b].
// StandardTruncatedNormal has the standard form; this file keeps a LocScale at the mode and at each
// edge.
#include "core/text.hpp"
#include "distributions/families/prelude.hpp"
#include "distributions/kernels/standard_truncated_normal.hpp"
#include "math/arrays.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

/// Proposes steps from the exponential distribution with this rate, cut to `range`, which starts
/// at 0 unless the rate is 0. Each is kept with probability e^(-step^2 / 2), and is otherwise NaN.
void truncated_normal_proposals(Index n, double rate, Interval range, const double* positions,
                                const double* chances, double* steps) {
  const double width = range.upper - range.lower;
  const bool flat = rate * width < epsilon / 4;
  const auto kernel = [=, span = std::expm1(-rate * width)](V u, V chance, Out out) HWY_ATTR {
    const V step = flat ? mul_add(u, width, range.lower) : log1p(u * span) / -rate;
    out = select(chance < exp(-0.5 * step * step), step, not_a_number);
  };
  transform(n, kernel, positions, chances, into(steps));
}

/// The log density of a point inside the bounds.
void truncated_normal_log_density(Index n, double mode, double shift, double peak,
                                  const double* measured, double* out) {
  const auto kernel = [=](V position, Out result) HWY_ATTR {
    const V step = position + shift;
    result = mul_add(-step, mul_add(step, 0.5, mode), peak);
  };
  transform(n, kernel, measured, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(truncated_normal_proposals);
HWY_EXPORT(truncated_normal_log_density);

Arguments checked_bounds(double a, double b, double loc, double scale) {
  if (!(a < infinity)) {
    refuse_value("truncated_normal", "a", "finite or -inf", a);
  }
  if (!(b > a)) {
    refuse_value("truncated_normal", "b", "above a, which is " + format_number(a), b);
  }
  return {a, b, loc, scale};
}

/// One end, seen as the lower end of a slice.
struct TruncationEnd {
  TruncationEnd(const LocScale& loc_scale, double a, double b, double direction)
      : slice(a, b), sign(direction) {
    const LocScale inward = loc_scale.at(sign * a, sign);
    x = inward.origin();
    if (std::isfinite(x)) {
      edge = inward;
    }
  }

  StandardTruncatedNormal slice;
  double sign;
  double x = 0;
  /// Measures from the edge into the support.
  std::optional<LocScale> edge;
};

class TruncatedNormalModel final : public ContinuousFamily {
 public:
  TruncatedNormalModel(double a, double b, double loc, double scale)
      : ContinuousFamily(truncated_normal_family(), checked_bounds(a, b, loc, scale)),
        lower_(loc_scale(), a, b, 1),
        upper_(loc_scale(), -b, -a, -1),
        // Points could not say which of two equal origins they are measured from.
        base_z_(lower_.x == loc   ? a
                : upper_.x == loc ? b
                                  : mode()),
        base_(loc_scale().at(base_z_, 1)) {
    if (!(lower_.x < upper_.x)) {
      refuse("truncated_normal: with loc " + format_number(loc) + " and scale " +
             format_number(scale) + " the support runs from " + format_number(lower_.x) + " to " +
             format_number(upper_.x) + ", which is not a range of doubles");
    }
  }

  [[nodiscard]] const StandardTruncatedNormal& slice_from(Tail end) const {
    return (end == Tail::lower ? lower_ : upper_).slice;
  }

 private:
  [[nodiscard]] Interval bounds() const override { return {lower_.x, upper_.x}; }

  [[nodiscard]] const LocScale* rounded_edge(Tail end) const override {
    const std::optional<LocScale>& edge = (end == Tail::lower ? lower_ : upper_).edge;
    return edge ? &*edge : nullptr;
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    const double peak = -slice().log_mass() - log_scale();
    measure(points, n, out);
    HWY_DYNAMIC_DISPATCH(truncated_normal_log_density)(n, mode(), shift(), peak, out, out);
    overwrite_outside(points, n, -infinity, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    measure(points, n, out);
    std::transform(out, out + n, out, [this](double position) { return -(base_z_ + position); });
    overwrite_outside(points, n, 0, out);
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    const TruncationEnd& end = slice().b() > -slice().a() ? lower_ : upper_;
    Batch steps;
    if (end.slice.mode() < 3 && end.slice.b() - end.slice.a() > 0.5) {
      draw_by_inversion(end.slice, stream, n, steps);
    } else {
      draw_by_rejection(end.slice, stream, n, steps);
    }
    const double sign = end.sign;
    const double from_mode = shift();
    for (double& step : steps.first(n)) {
      step = sign * step - from_mode;
    }
    base_.place_from_edge(n, steps, out);
  }

  [[nodiscard]] SharedMap cube_map() const override { return spline_quantile_map(*this); }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const TruncationEnd& end = tail == Tail::lower ? lower_ : upper_;
    const TruncationEnd& other = tail == Tail::lower ? upper_ : lower_;
    const StandardPoint depth = depth_of(point, end);
    if (std::signbit(depth.z) || std::signbit(depth_of(point, other).z)) {
      return std::signbit(depth.z) ? 0 : 1;
    }
    const double step = base_.measure(seen_from(base_, point)).z + shift();
    return std::exp(std::min(end.slice.log_cdf(end.sign * step, depth), 0.0));
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    const TruncationEnd& end = tail == Tail::lower ? lower_ : upper_;
    if (!end.slice.is_near_edge(probability)) {
      return base_.place(end.sign * end.slice.quantile_from_mode(probability) - shift());
    }
    const StandardPoint depth = end.slice.quantile_from_edge(probability);
    return end.edge ? end.edge->place(depth)
                    : base_.place(end.sign * (end.slice.a() + depth.z) - base_z_);
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail tail) const override {
    const TruncationEnd& end = tail == Tail::lower ? lower_ : upper_;
    if (std::isfinite(end.slice.a())) {
      return end.edge ? std::optional(TailExpansion{}) : std::nullopt;
    }
    const long double precision = 1.0L / scale() / scale();
    TailExpansion terms{{-precision / 2, 2}};
    if (loc() != 0) {
      terms.push_back({-end.sign * loc() * precision, 1});
    }
    return terms;
  }

  [[nodiscard]] Moments standard_moments() const override {
    Moments moments = slice().moments_from_mode();
    moments.mean += mode();
    return moments;
  }

  [[nodiscard]] double standard_entropy() const override { return slice().entropy(); }
  [[nodiscard]] const StandardTruncatedNormal& slice() const { return lower_.slice; }
  [[nodiscard]] double mode() const { return slice().mode(); }

  /// The step from the mode to the origin of `base_`.
  [[nodiscard]] double shift() const { return base_z_ - mode(); }

  [[nodiscard]] Point seen_from(const LocScale& viewer, Point point) const {
    for (const TruncationEnd* end : {&lower_, &upper_}) {
      if (end->edge && end->x != viewer.origin()) {
        point = end->edge->with_origin_error(point);
      }
    }
    return point;
  }

  /// The distance into the support, whose sign bit is set beyond the end. For a point that is a
  /// double, the reported bound decides.
  [[nodiscard]] StandardPoint depth_of(const Point& point, const TruncationEnd& end) const {
    const bool exact = point.log_offset == -infinity;
    if (exact && end.sign * point.origin < end.sign * end.x) {
      return {-infinity, infinity};
    }
    if (!end.edge) {
      const double z = end.sign * loc_scale().measure(seen_from(loc_scale(), point)).z;
      const double depth = std::isinf(end.slice.a()) ? infinity : z - end.slice.a();
      return {depth, std::log(std::abs(depth))};
    }
    const StandardPoint depth = end.edge->measure(seen_from(*end.edge, point));
    return exact && std::signbit(depth.z) ? StandardPoint{0, -infinity} : depth;
  }

  void measure(const Column& points, Index n, double* out) const {
    Batch lower_room;
    Batch upper_room;
    Column seen = points;
    if (lower_.edge && lower_.x != base_.origin()) {
      seen = lower_.edge->with_origin_error(seen, n, lower_room);
    }
    if (upper_.edge && upper_.x != base_.origin()) {
      seen = upper_.edge->with_origin_error(seen, n, upper_room);
    }
    base_.measure(seen, n, out);
  }

  void overwrite_outside(const Column& points, Index n, double value, double* out) const {
    // Further than this from an edge, the rounded x tells the side.
    double blur = 0;
    for (const TruncationEnd* end : {&lower_, &upper_}) {
      if (end->edge && points.form != Column::Form::plain) {
        blur += 2 * (std::abs(end->edge->origin_error()) + epsilon * std::abs(end->x));
      }
    }
    const Interval inner{lower_.x + blur, upper_.x - blur};
    for (Index i = 0; i < n; ++i) {
      const double x = points.x[i];
      if (x > inner.lower && x < inner.upper) {
        continue;
      }
      if (x < lower_.x - blur || x > upper_.x + blur ||
          std::signbit(depth_of(point_at(points, i), lower_).z) ||
          std::signbit(depth_of(point_at(points, i), upper_).z)) {
        out[i] = value;
      }
    }
  }

  /// These two give steps from the mode, in the slice of whichever end is nearer to it.
  static void draw_by_inversion(const StandardTruncatedNormal& near, RandomStream& stream, Index n,
                                double* steps) {
    // Down from the top of the upper tail, where the probabilities keep their digits.
    const double beyond = normal_cdf(-near.b());
    const double mass = normal_cdf(-near.a()) - beyond;
    stream.uniform({steps, static_cast<std::size_t>(n)});
    std::transform(steps, steps + n, steps,
                   [=](double u) { return std::min(beyond + u * mass, 1 - epsilon / 2); });
    normal_quantile_each(n, steps, steps);
    std::transform(steps, steps + n, steps,
                   [a = near.a(), b = near.b(), mode = near.mode()](double z) {
                     return std::min(std::max(-z, a), b) - mode;
                   });
  }

  /// Keeps at least 7 proposals in 8.
  static void draw_by_rejection(const StandardTruncatedNormal& near, RandomStream& stream, Index n,
                                double* steps) {
    const Interval range{near.a() - near.mode(), near.b() - near.mode()};
    Batch proposals;
    Batch chances;
    for (Index done = 0; done < n;) {
      const Index wanted = n - done;
      stream.uniform(proposals.first(wanted));
      stream.uniform(chances.first(wanted));
      HWY_DYNAMIC_DISPATCH(truncated_normal_proposals)
      (wanted, near.mode(), range, proposals, chances, proposals);
      for (const double step : proposals.first(wanted)) {
        steps[done] = step;
        done += std::isnan(step) ? 0 : 1;
      }
    }
  }

  TruncationEnd lower_;
  TruncationEnd upper_;
  double base_z_;
  /// Measures from the mode, unless an edge rounds to loc.
  LocScale base_;
};

}  // namespace

const StandardTruncatedNormal& truncated_normal_slice(const Model& model, Tail end) {
  return static_cast<const TruncatedNormalModel&>(model).slice_from(end);
}

const Family& truncated_normal_family() {
  static const Family family =
      loc_scale_family<TruncatedNormal>({"truncated_normal", "truncnorm"}, "a", "b");
  return family;
}

}  // namespace detail::inline families

TruncatedNormal::TruncatedNormal(double a, double b, double loc, double scale)
    : Handle(std::make_shared<const detail::TruncatedNormalModel>(a, b, loc, scale)) {}

}  // namespace relent
#endif
