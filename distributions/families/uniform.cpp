// The uniform distribution. Each tail is measured from its own edge, so both keep their digits.
#include <algorithm>
#include <cmath>
#include <memory>
#include <string_view>
#include <vector>

#include "distributions/families/families.hpp"
#include "distributions/fit/fit_rules.hpp"
#include "distributions/model/univariate.hpp"
#include "math/convex_gaps.hpp"
#include "math/scalar.hpp"
#include "math/total_variation.hpp"
#include "relent/continuous.hpp"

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

/// With the scale held, every loc that covers the data is as likely, and the middle one is taken.
FitRules::Found estimate_uniform(const FitSample& data, FitValues& values) {
  const double slack = values.scale ? *values.scale - (data.most() - data.least()) : 0;
  fill(values.scale, data.most() - fill(values.loc, data.least() - slack / 2));
  return FitRules::Found::maximum;
}

class UniformModel final : public ContinuousFamily {
 public:
  UniformModel(double loc, double scale)
      : ContinuousFamily(uniform_family(), {loc, scale}), top_(upper_edge("uniform", 1, loc)) {}

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    Column& column = out.detail_columns()[0];
    frame().place_from_edge(out.size(), probabilities.data(), column);
    HWY_DYNAMIC_DISPATCH(uniform_quantile)
    (out.size(), probabilities.data(), frame().origin(), frame().scale(), column.x);
    return true;
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const double above = top_.measure(point).z;
    const bool from_top = above < 0.5;
    const double distance = from_top ? above : frame().measure(top_.for_other_frames(point)).z;
    const double near = distance > 0 ? std::min(distance, 1.0) : 0;
    return from_top == (tail == Tail::upper) ? near : 1 - near;
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    return (tail == Tail::lower ? frame() : top_).place(probability);
  }

  [[nodiscard]] std::optional<double> kl_to(const Model& q) const override {
    const auto* other = dynamic_cast<const UniformModel*>(&q);
    if (other == nullptr) {
      return std::nullopt;
    }
    return lies_within(*other) ? log_room_in(*other) : infinity;
  }

  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const override {
    const auto* other = dynamic_cast<const UniformModel*>(&q);
    if (other == nullptr) {
      return std::nullopt;
    }
    if (lies_within(*other)) {
      return (alpha - 1) * log_room_in(*other);
    }
    if (alpha > 1) {
      return infinity;
    }
    if (other->lies_within(*this)) {
      return -alpha * other->log_room_in(*this);
    }
    return alpha * log_mass_within(*other) + (1 - alpha) * other->log_mass_within(*this);
  }

  [[nodiscard]] std::optional<double> total_variation(const Model& q) const override {
    const auto* other = dynamic_cast<const UniformModel*>(&q);
    if (other == nullptr) {
      return std::nullopt;
    }
    return uniform_total_variation(Wide{other->frame().origin()} - frame().origin(),
                                   {frame().scale(), other->frame().scale()});
  }

 private:
  /// By the rounded edges, as supports are compared everywhere.
  [[nodiscard]] bool lies_within(const UniformModel& outer) const {
    return bounds().lower >= outer.bounds().lower && bounds().upper <= outer.bounds().upper;
  }

  [[nodiscard]] double log_room_in(const UniformModel& outer) const {
    return std::max(log_of_ratio(outer.frame().scale(), frame().scale()), 0.0);
  }

  /// For supports of which neither lies within the other.
  [[nodiscard]] double log_mass_within(const UniformModel& other) const {
    const Wide width = frame().scale();
    const Wide shift = Wide{other.frame().origin()} - frame().origin();
    const Wide kept = shift > 0 ? width - shift : other.frame().scale() + shift;
    const Wide lost = shift > 0 ? shift : (width - other.frame().scale()) - shift;
    const bool apart =
        bounds().upper <= other.bounds().lower || other.bounds().upper <= bounds().lower;
    return apart || kept <= 0 ? -infinity
                              : static_cast<double>(Change{width, kept, -lost}.log_growth());
  }

  [[nodiscard]] std::optional<Decay> end_decay(Tail /*end*/) const override { return Decay{}; }

  [[nodiscard]] const LocScale* rounded_edge(Tail end) const override {
    return end == Tail::upper ? &top_ : nullptr;
  }
  [[nodiscard]] Interval bounds() const override { return {frame().origin(), top_.origin()}; }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch z;
    stream.uniform(z.first(n));
    frame().place_from_edge(n, z, out);
  }

  // Rounding keeps order, so x tells the side of an edge unless it has rounded onto it.
  void log_density_batch(const Column& points, Index n, double* out) const override {
    const double level = 0 - frame().log_scale();
    const bool on_edge =
        HWY_DYNAMIC_DISPATCH(uniform_log_density)(n, points.x, bounds(), level, out);
    if (on_edge && points.form != Column::Form::plain) {
      Batch below;
      Batch above;
      frame().measure(points, n, below);
      top_.measure(points, n, above);
      for (Index i = 0; i < n; ++i) {
        out[i] = std::signbit(below[i]) || std::signbit(above[i]) ? -infinity : level;
      }
    }
  }

  void standard_slope(const Column& /*points*/, Index n, double* out) const override {
    std::fill_n(out, n, 0.0);
  }

  [[nodiscard]] Moments standard_moments() const override { return {0.5, 1.0 / 12, 0, -1.2}; }
  [[nodiscard]] double standard_entropy() const override { return 0; }

  [[nodiscard]] FitRules fit_rules() const override {
    return {.estimate = estimate_uniform, .usually_held = std::vector<std::string_view>{}};
  }

  LocScale top_;
};

}  // namespace

const Family& uniform_family() {
  static const Family family{
      .name = "uniform", .parameters = shapes_loc_scale(), .make = make_from_numbers<Uniform, 2>};
  return family;
}

}  // namespace detail::inline families

Uniform::Uniform(double loc, double scale)
    : Handle(std::make_shared<const detail::UniformModel>(loc, scale)) {}

}  // namespace relent
#endif
