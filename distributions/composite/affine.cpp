// The distribution of x = loc + scale y. Points go between x and y as distances from the nearest of
// the base's edges and centre, so that they keep their digits near each.
#include <algorithm>
#include <cmath>
#include <memory>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/composite/composite.hpp"
#include "distributions/families/count_family.hpp"
#include "distributions/model/forwarding.hpp"
#include "distributions/model/univariate.hpp"
#include "math/arrays.hpp"
#include "math/scalar.hpp"
#include "relent/composite.hpp"

namespace relent {
namespace detail::inline composite {
namespace {

/// One direction of the map. It takes from + d to to + d * multiplier / divisor.
struct AnchoredMap {
  struct Anchor {
    double from = 0;
    double to = 0;
    double from_error = 0;  ///< The true anchor less `from`.
    /// The same for `to`, but 0 at an edge, whose offsets are from the true edge.
    double to_error = 0;
    bool is_edge = false;
  };

  std::vector<Anchor> anchors{};
  double multiplier = 1;
  double divisor = 1;

  /// `out` may be `in`.
  void apply(const Column& in, Index n, Column& out) const {
    Batch distances;
    Batch logs;
    // A density near an edge reads the logs, and its bits must not depend on a point's neighbours.
    bool needs_logs = in.form == Column::Form::anchored_with_log ||
                      std::ranges::any_of(anchors, &Anchor::is_edge);
    for (Index i = 0; i < n; ++i) {
      const bool is_plain = in.form == Column::Form::plain;
      const double origin = is_plain ? in.x[i] : in.origin[i];
      const double offset = is_plain ? 0 : in.offset[i];
      const Anchor* anchor = anchors.data();
      for (const Anchor& other : anchors) {
        const auto distance = [&](const Anchor& each) {
          return std::abs((origin - each.from) + offset);
        };
        anchor = distance(other) < distance(*anchor) ? &other : anchor;
      }
      const bool is_own = origin == anchor->from && (anchor->is_edge || anchor->from_error == 0);
      distances[i] = is_own ? offset : ((origin - anchor->from) - anchor->from_error) + offset;
      const bool has_log =
          in.form == Column::Form::anchored_with_log && (is_own || std::isinf(offset));
      logs[i] = has_log ? in.log_offset[i] : not_a_number;
      const double moved = distances[i] * multiplier / divisor;
      needs_logs = needs_logs || !(std::isnormal(moved) || distances[i] == 0);
      out.origin[i] = anchor->to;
      out.offset[i] = anchor->to_error == 0 ? moved : moved + anchor->to_error;
      out.x[i] = anchor->to + out.offset[i];
    }
    out.form = needs_logs ? Column::Form::anchored_with_log : Column::Form::anchored;
    if (needs_logs) {
      add_logs(n, distances, logs, out);
    }
  }

  [[nodiscard]] Point operator()(const Point& point) const {
    OnePoint one(point);
    apply(one.column(), 1, one.column());
    return point_at(one.column(), 0);
  }

 private:
  /// Mends the offsets that have left the doubles, on the way in or on the way out.
  void add_logs(Index n, const double* distances, const double* logs, Column& out) const {
    log_abs_each(n, out.offset, out.log_offset);
    const double log_factor = std::log(std::abs(multiplier)) - std::log(std::abs(divisor));
    for (Index i = 0; i < n; ++i) {
      const double moved = distances[i] * multiplier / divisor;
      if (!(std::isnormal(distances[i]) && std::isnormal(moved)) && out.offset[i] == moved) {
        const double t =
            log_factor + (std::isnan(logs[i]) ? std::log(std::abs(distances[i])) : logs[i]);
        set_point(out, i, at_log_distance(out.origin[i], std::copysign(1, moved), t));
      }
    }
  }
};

class AffineModel final : public UnivariateFamily {
 public:
  AffineModel(const AnyDistribution& base, double loc, double scale)
      : UnivariateFamily(affine_family(), {base, loc, scale}),
        base_(with_tails(Access::built_in_model(base))),
        loc_(loc),
        scale_(scale),
        forward_{.multiplier = scale},
        backward_{.divisor = scale} {
    for (const Tail end : {Tail::lower, Tail::upper}) {
      if (const double edge = end_of(base_->support(), flipped(end)); std::isfinite(edge)) {
        const LocScale* rounded = base_->rounded_edge(flipped(end));
        edges_[static_cast<int>(end)] =
            add_anchor(edge, rounded != nullptr ? rounded->origin_error() : 0, end);
      }
    }
    const double centre =
        is_all_built_in(*base_) ? base_->tail_quantile(0.5, Tail::lower).origin : 0;
    if (base_->support().lower < centre && centre < base_->support().upper) {
      add_anchor(centre, 0, std::nullopt);
    }
    if (forward_.anchors.empty() || (!is_discrete() && !(bounds().lower < bounds().upper))) {
      refuse_range();
    }
  }

  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return base_->space_of(0); }
  [[nodiscard]] bool has_smooth_masses() const override { return base_->has_smooth_masses(); }

  [[nodiscard]] std::optional<SupportSet> support_set(Index /*coordinate*/) const override {
    std::optional<SupportSet> set = base_->support_set(0);
    if (!set) {
      return set;
    }
    for (Interval& part : *set) {
      const auto [lower, upper] = std::minmax({image_of(part.lower), image_of(part.upper)});
      part = {lower, upper};
    }
    return interval_union(*set, space_of(0));
  }

  [[nodiscard]] const LocScale* rounded_edge(Tail end) const override {
    const std::optional<LocScale>& edge = edges_[static_cast<int>(end)];
    return edge ? &*edge : nullptr;
  }

  [[nodiscard]] std::vector<double> kinks() const override {
    std::vector<double> points = base_->kinks();
    std::ranges::for_each(points, [this](double& each) { each = image_of(each); });
    std::ranges::sort(points);
    return points;
  }

  [[nodiscard]] std::optional<TailExpansion> tail_expansion(double at,
                                                            Tail direction) const override {
    const std::optional<TailExpansion> terms = base_->tail_expansion(
        std::isinf(at) ? at * scale_ : backward_(exactly(at)).x(), flipped(direction));
    if (!terms) {
      return std::nullopt;
    }
    return std::isinf(at) ? substituted(*terms, sign_of(direction) * loc_, std::abs(scale_))
                          : substituted(*terms, 0, 1 / std::abs(Wide{scale_}));
  }

  [[nodiscard]] std::optional<Moments> moments_of(Index /*coordinate*/) const override {
    std::optional<Moments> moments = base_->moments_of(0);
    if (moments) {
      moments->mean = std::fma(moments->mean, scale_, loc_);
      moments->variance = moments->variance * scale_ * scale_;
      moments->skewness *= std::copysign(1, scale_);
    }
    return moments;
  }

  [[nodiscard]] std::optional<double> known_entropy() const override {
    const std::optional<double> entropy = base_->known_entropy();
    return entropy ? std::optional(*entropy + std::log(std::abs(scale_))) : entropy;
  }

  bool log_density_slope(const Points& points, std::span<double> out) const override {
    PointBuffer buffer(1, points.size());
    const bool exists =
        base_->log_density_slope(to_base(points.detail_columns()[0], points.size(), buffer), out);
    std::ranges::for_each(out, [this](double& each) { each /= scale_; });
    return exists;
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    PointBuffer buffer(1, points.size());
    return (scale_ > 0 && !is_discrete() &&
            base_->cumulative(to_base(points.detail_columns()[0], points.size(), buffer), out)) ||
           UnivariateFamily::cumulative(points, out);
  }

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    if (scale_ < 0 || !base_->quantile(probabilities, out)) {
      return quantile_by_tails(probabilities, out);
    }
    from_base(out.size(), out.detail_columns()[0]);
    return true;
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    return base_->tail_probability(cut_in_base(point), flipped(tail));
  }
  [[nodiscard]] double log_tail_probability(const Point& point, Tail tail) const override {
    return base_->log_tail_probability(cut_in_base(point), flipped(tail));
  }
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    if (scale_ < 0 && probability < least_accurate_tail(*base_, flipped(tail)) &&
        !is_all_built_in(*base_) && !is_discrete()) {
      return invert_log_tail(*this, std::log(probability), tail, tail_quantile(0.5, tail).x(),
                             std::abs(scale_));
    }
    const Point image = forward_(base_->tail_quantile(probability, flipped(tail)));
    return is_discrete() ? invert_discrete_tail(*this, probability, tail, image.x()) : image;
  }

  [[nodiscard]] SharedMap cube_map() const override {
    if (!is_all_built_in(*base_)) {
      return quantile_map(*this);
    }
    return transformed_product_map({Access::wrap(base_)}, [this](Points& points) {
      from_base(points.size(), points.detail_columns()[0]);
    });
  }

 private:
  [[nodiscard]] bool is_discrete() const { return space_of(0) == Space::discrete; }
  [[nodiscard]] Tail flipped(Tail tail) const { return scale_ > 0 ? tail : opposite(tail); }
  [[nodiscard]] double image_of(double y) const {
    return std::isinf(y) ? y * scale_ : forward_(exactly(y)).x();
  }

  [[noreturn]] void refuse_range() const {
    refuse("affine: with loc " + format_number(loc_) + " and scale " + format_number(scale_) +
           " the support is not a range of finite doubles");
  }

  /// Returns the measure from the anchor's image, which for an `end` is into the support.
  LocScale add_anchor(double y, double y_error, std::optional<Tail> end) {
    const LocScale rough =
        LocScale("affine", loc_, std::abs(scale_)).at(std::copysign(1, scale_) * y, 1);
    if (!std::isfinite(rough.origin())) {
      refuse_range();
    }
    const LocScale image =
        LocScale("affine", rough.origin(), 1)
            .at(rough.origin_error() + scale_ * y_error, end == Tail::upper ? -1 : 1);
    const bool is_edge = end.has_value();
    forward_.anchors.push_back(
        {y, image.origin(), y_error, is_edge ? 0 : image.origin_error(), is_edge});
    backward_.anchors.push_back({image.origin(), y, image.origin_error(), 0, is_edge});
    return image;
  }

  [[nodiscard]] Interval bounds() const override {
    return {edges_[0] ? edges_[0]->origin() : -infinity,
            edges_[1] ? edges_[1]->origin() : infinity};
  }

  /// The point that parts the base's mass as `point` parts this model's. An atom there is below.
  [[nodiscard]] Point cut_in_base(const Point& point) const {
    if (is_discrete()) {
      return exactly(scale_ * (std::floor(point.x()) - loc_) - (scale_ < 0 ? 1 : 0));
    }
    return std::isinf(point.origin) ? exactly(point.origin * scale_) : backward_(point);
  }

  [[nodiscard]] Points to_base(const Column& points, Index n, PointBuffer& buffer) const {
    Points moved = buffer.first(n);
    if (is_discrete()) {
      // Subtracting loc could round a fraction away.
      std::transform(points.x, points.x + n, moved.values().begin(), [this](double x) {
        return x == std::floor(x) ? scale_ * (x - loc_) + 0.0 : 0.5;
      });
    } else {
      backward_.apply(points, n, moved.detail_columns()[0]);
    }
    return moved;
  }

  void from_base(Index n, Column& points) const {
    if (is_discrete()) {
      points.form = Column::Form::plain;
      std::for_each(points.x, points.x + n, [this](double& each) { each = loc_ + scale_ * each; });
    } else {
      forward_.apply(points, n, points);
    }
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Points points({&out, 1}, n);
    base_->draw(stream, points);
    from_base(n, out);
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    PointBuffer buffer(1, n);
    base_->log_density(to_base(points, n, buffer), {out, out + n});
    std::for_each(out, out + n,
                  [log_scale = std::log(std::abs(scale_))](double& each) { each -= log_scale; });
  }

  SharedModel base_;
  double loc_;
  double scale_;
  AnchoredMap forward_;
  AnchoredMap backward_;
  std::array<std::optional<LocScale>, 2> edges_;  ///< By Tail.
};

SharedModel affine_model(const AnyDistribution& base, double loc, double scale) {
  require_base("affine", base);
  require_finite("affine", "loc", loc);
  if (!std::isfinite(scale) || scale == 0) {
    refuse_value("affine", "scale", "finite and not 0", scale);
  }
  if (base.space() == Space::discrete) {
    require_whole("affine", "loc", loc, -largest_whole);
    if (std::abs(scale) != 1) {
      refuse_value("affine", "scale", "1 or -1 for a discrete base", scale);
    }
  }
  // Estimators look for narrow peaks among a mixture's components.
  std::vector<double> weights;
  std::vector<AnyDistribution> parts;
  for (const Component& component : Access::model(base).mixture_components()) {
    weights.push_back(component.weight);
    parts.emplace_back(
        Affine(Access::wrap({Access::built_in_model(base), component.model}), loc, scale));
  }
  return parts.empty() ? std::make_shared<const AffineModel>(base, loc, scale)
                       : renamed(affine_family(), {base, loc, scale}, Mixture(weights, parts));
}

}  // namespace

const Family& affine_family() {
  static const Family family{
      .name = "affine",
      .parameters = {{"base", {}, {ParameterValue::Kind::distribution}}, {"loc", 0}, {"scale", 1}},
      .make = [](const Arguments& arguments) -> AnyDistribution {
        return Affine(arguments[0].distribution(), arguments[1].number(), arguments[2].number());
      }};
  return family;
}

}  // namespace detail::inline composite

Affine::Affine(const AnyDistribution& base, double loc, double scale)
    : ShapedHandle(detail::affine_model(base, loc, scale)) {}

}  // namespace relent
