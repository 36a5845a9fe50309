// The triangular distribution, at loc 0 and scale 1:
//   f(z) = 2 z / c up to the mode c, and 2 (1 - z) / (1 - c) from there to 1.
// Each side of the mode is measured from its own edge. Draws are by inversion.
#include "distributions/families/prelude.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void triangular_log_density(Index n, double c, const double* below, const double* log_below,
                            const double* above, const double* log_above, double* out) {
  const auto kernel = [=, log_c = std::log(c), log_rest = std::log1p(-c)](
                          V z, V log_z, V y, V log_y, Out result) HWY_ATTR {
    const V rising = c == 0 ? splat(infinity) : log_z - log_c;
    const V falling = c == 1 ? splat(infinity) : log_y - log_rest;
    result = inside(z, inside(y, log_two + hn::Min(rising, falling)));
  };
  transform(n, kernel, below, log_below, above, log_above, into(out));
}

/// Each point is anchored at its nearer edge. `uppers` are one less the probabilities.
void triangular_quantile(Index n, double c, const double* lowers, const double* uppers,
                         const Column& out) {
  const auto kernel = [=](V p, V q, Out x, Out origin, Out offset) HWY_ATTR {
    const Mask rising = c < 0.5 ? p < c : q > 1 - c;
    const V own = select(rising, c, 1 - c);
    const V near = hn::Sqrt(select(rising, p, q)) * hn::Sqrt(own);
    // 1 - near, without its cancellation.
    const V far = mul_add(own, select(rising, q, p), select(rising, 1 - c, c)) / (1 + near);
    const V z = select(rising, near, far);
    const V y = select(rising, far, near);
    x = z;
    origin = select(z < y, 0, 1);
    offset = select(z < y, z, -y);
  };
  transform(n, kernel, lowers, uppers, into(out.x), into(out.origin), into(out.offset));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(triangular_log_density);
HWY_EXPORT(triangular_quantile);

class TriangularModel final : public InvertedFamily {
 public:
  explicit TriangularModel(double c)
      : InvertedFamily(triangular_family(), {require_probability("triangular", "c", c), 0, 1}),
        c_(c),
        top_(upper_edge(1)) {}

 private:
  [[nodiscard]] Interval bounds() const override { return {0, 1}; }
  [[nodiscard]] std::vector<double> kinks() const override {
    return c_ > 0 && c_ < 1 ? std::vector{c_} : std::vector<double>();
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    Batch log_z;
    Batch y;
    Batch log_y;
    loc_scale().measure(points, n, out, log_z);
    top_.measure(points, n, y, log_y);
    HWY_DYNAMIC_DISPATCH(triangular_log_density)(n, c_, out, log_z, y, log_y, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    Batch y;
    loc_scale().measure(points, n, out);
    top_.measure(points, n, y);
    std::transform(out, out + n, +y, out, [this](double z, double rest) {
      return std::signbit(z) || std::signbit(rest) ? 0 : is_rising(z, rest) ? 1 / z : -1 / rest;
    });
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const double z = loc_scale().measure(point).z;
    const double y = top_.measure(point).z;
    if (std::signbit(z) || std::signbit(y)) {
      return std::signbit(z) == (tail == Tail::lower) ? 0 : 1;
    }
    const bool rising = is_rising(z, y);
    const double near = rising ? z : y;
    const double own = rising ? c_ : 1 - c_;
    if (rising == (tail == Tail::lower)) {
      return near / own * near;
    }
    // The other side of the mode, and the trapezium from the mode to the point.
    const double other = rising ? 1 - c_ : c_;
    const double past_mode = own < 0.5 ? own - near : (rising ? y : z) - other;
    return std::min(other + past_mode * (1 + near / own), 1.0);
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const override {
    return c_ == end_of(bounds(), end) ? TailExpansion{} : TailExpansion{power_law(-1)};
  }

  [[nodiscard]] Moments standard_moments() const override {
    const double spread = 1 - c_ + c_ * c_;
    return {(1 + c_) / 3, spread / 18,
            std::sqrt(2.0) * (2 * c_ - 1) * (c_ + 1) * (c_ - 2) / (5 * std::pow(spread, 1.5)),
            -0.6};
  }
  [[nodiscard]] double standard_entropy() const override { return 0.5 - log_two; }

  /// Whether the point z = 1 - y is below the mode.
  [[nodiscard]] bool is_rising(double z, double y) const { return c_ < 0.5 ? z < c_ : y >= 1 - c_; }

  void place_quantiles(Index n, const double* lowers, const double* uppers,
                       Column& out) const override {
    out.form = Column::Form::anchored;
    HWY_DYNAMIC_DISPATCH(triangular_quantile)(n, c_, lowers, uppers, out);
  }

  double c_;
  LocScale top_;
};

}  // namespace

const Family& triangular_family() {
  static const Family family = loc_scale_family<Triangular>({"triangular", "triang"}, "c");
  return family;
}

}  // namespace detail::inline families

Triangular::Triangular(double c, double loc, double scale)
    : Handle(detail::shifted_and_scaled(
          detail::triangular_family(), {c, loc, scale},
          detail::Access::wrap(std::make_shared<const detail::TriangularModel>(c)))) {}

}  // namespace relent
#endif
