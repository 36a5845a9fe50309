// The uniform distribution:
//   f(z) = 1 on [0, 1].
// Each tail is measured from its own edge, so both keep their digits.

#include "distributions/families/prelude.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

/// Returns whether some x is on an edge, where it counts as inside.
bool uniform_log_density(Index n, const double* points, Interval edges, double level, double* out) {
  bool on_edge = false;
  const auto kernel = [=, &on_edge](V x, Out result) HWY_ATTR {
    result = select(hn::And(x >= edges.lower, x <= edges.upper), level, -infinity);
    if (HWY_UNLIKELY(any(hn::Or(equal(x, edges.lower), equal(x, edges.upper))))) {
      on_edge = true;
    }
  };
  transform(n, kernel, points, into(out));
  return on_edge;
}

/// Rounds once, so that a quantile near 0 keeps its digits whatever the edges are.
void uniform_quantile(Index n, const double* probabilities, double loc, double scale, double* x) {
  for (Index i = 0; i < n; ++i) {
    x[i] = std::fma(probabilities[i], scale, loc);
  }
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(uniform_log_density);
HWY_EXPORT(uniform_quantile);

class UniformModel final : public ContinuousFamily {
 public:
  UniformModel(double loc, double scale)
      : ContinuousFamily(uniform_family(), {loc, scale}), top_(upper_edge(1)) {}

 private:
  [[nodiscard]] Interval bounds() const override { return {loc(), top_.origin()}; }

  [[nodiscard]] const LocScale* rounded_edge(Tail end) const override {
    return end == Tail::upper ? &top_ : nullptr;
  }

  // Rounding keeps order, so x tells the side of an edge unless it has rounded onto it.
  void log_density_batch(const Column& points, Index n, double* out) const override {
    const double level = 0 - log_scale();
    const bool on_edge =
        HWY_DYNAMIC_DISPATCH(uniform_log_density)(n, points.x, bounds(), level, out);
    if (on_edge && points.form != Column::Form::plain) {
      Batch below;
      Batch above;
      loc_scale().measure(points, n, below);
      top_.measure(points, n, above);
      for (Index i = 0; i < n; ++i) {
        out[i] = std::signbit(below[i]) || std::signbit(above[i]) ? -infinity : level;
      }
    }
  }

  void standard_slope(const Column& /*points*/, Index n, double* out) const override {
    std::fill_n(out, n, 0.0);
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch z;
    stream.uniform(z.first(n));
    loc_scale().place_from_edge(n, z, out);
  }

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    Column& column = out.detail_columns()[0];
    loc_scale().place_from_edge(out.size(), probabilities.data(), column);
    HWY_DYNAMIC_DISPATCH(uniform_quantile)
    (out.size(), probabilities.data(), loc(), scale(), column.x);
    return true;
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const double above = top_.measure(point).z;
    const bool from_top = above < 0.5;
    const double distance = from_top ? above : loc_scale().measure(top_.with_origin_error(point)).z;
    const double near = distance > 0 ? std::min(distance, 1.0) : 0;
    return from_top == (tail == Tail::upper) ? near : 1 - near;
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    return (tail == Tail::lower ? loc_scale() : top_).place(probability);
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail /*end*/) const override {
    return TailExpansion{};
  }
  [[nodiscard]] Moments standard_moments() const override { return {0.5, 1.0 / 12, 0, -1.2}; }
  [[nodiscard]] double standard_entropy() const override { return 0; }

  LocScale top_;
};

}  // namespace

const Family& uniform_family() {
  static const Family family = loc_scale_family<Uniform>({"uniform"});
  return family;
}

}  // namespace detail::inline families

Uniform::Uniform(double loc, double scale)
    : Handle(std::make_shared<const detail::UniformModel>(loc, scale)) {}

}  // namespace relent
#endif
