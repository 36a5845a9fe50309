// A distribution given that it lies in an interval. Masses are differences of the base's log tails,
// so they hold where those underflow, and are integrated where such a difference would cancel.
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/composite/composite.hpp"
#include "distributions/kernels/composite_kernels.hpp"
#include "distributions/model/expectation.hpp"
#include "distributions/model/forwarding.hpp"
#include "distributions/model/quantile_table.hpp"
#include "distributions/model/tails.hpp"
#include "distributions/model/univariate.hpp"
#include "math/scalar.hpp"
#include "relent/composite.hpp"

namespace relent {
namespace detail::inline composite {
namespace {

/// A difference of two tails is taken only if it is at least about this share of them.
constexpr double least_share = 1.0 / 16;
/// The base's log density is as large as the log of the mass, and its rounding is then 1e-7.
constexpr double least_log_mass = -1e9;

class TruncatedModel final : public UnivariateFamily {
 public:
  TruncatedModel(const AnyDistribution& base, Interval given)
      : UnivariateFamily(truncated_family(), {base, given.lower, given.upper}),
        base_(with_tails(Access::built_in_model(base))) {
    given = is_discrete() ? Interval{std::ceil(given.lower), std::floor(given.upper)} : given;
    for (const Interval& part : base_->support_set(0).value_or(SupportSet{base_->support()})) {
      const Interval kept{std::max(part.lower, given.lower), std::min(part.upper, given.upper)};
      if (kept.lower < kept.upper || (is_discrete() && kept.lower == kept.upper)) {
        parts_.push_back(kept);
      }
    }
    if (parts_.empty()) {
      return;
    }
    for (const Tail end : {Tail::lower, Tail::upper}) {
      Cut& cut = cuts_[static_cast<int>(end)];
      cut.is_active = end_of(bounds(), end) != end_of(base_->support(), end);
      cut.at = end_of(bounds(), end) - (is_discrete() && end == Tail::lower ? 1 : 0);
      if (cut.is_active) {
        cut.log_outside = base_->log_tail_probability(exactly(cut.at), end);
        cut.log_inside = base_->log_tail_probability(exactly(cut.at), opposite(end));
      }
    }
    log_mass_ = cuts_[0].is_active && cuts_[1].is_active
                    ? log_mass_to(exactly(cuts_[1].at), Tail::lower)
                    : cuts_[0].log_inside + cuts_[1].log_inside;
  }
  ~TruncatedModel() override {
    delete sampler_.load();
    delete count_sampler_.load();
  }

  /// The log of the base's mass in the interval. The model is of no use if that is -inf.
  [[nodiscard]] double log_mass() const { return log_mass_; }

  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return base_->space_of(0); }
  [[nodiscard]] bool has_smooth_masses() const override { return base_->has_smooth_masses(); }
  [[nodiscard]] std::optional<SupportSet> support_set(Index /*coordinate*/) const override {
    return base_->support_set(0) ? std::optional(parts_) : std::nullopt;
  }
  [[nodiscard]] const LocScale* rounded_edge(Tail end) const override {
    return cut(end).is_active ? nullptr : base_->rounded_edge(end);
  }

  [[nodiscard]] std::vector<double> kinks() const override {
    std::vector<double> points = base_->kinks();
    std::erase_if(points, [this](double x) { return x <= bounds().lower || x >= bounds().upper; });
    // Where the support is not known, these are all that tells of its edges.
    for (const Cut& each : cuts_) {
      if (each.is_active && !support_set(0)) {
        points.push_back(each.at);
      }
    }
    return points;
  }

  [[nodiscard]] std::optional<TailExpansion> tail_expansion(double at,
                                                            Tail direction) const override {
    return base_->tail_expansion(at, direction);
  }
  [[nodiscard]] std::optional<Moments> moments_of(Index /*coordinate*/) const override {
    const std::optional<Moments> whole = base_->moments_of(0);
    return moments_by_integration(*this, whole && std::isfinite(whole->excess_kurtosis));
  }
  [[nodiscard]] std::optional<double> known_entropy() const override {
    return integrated_entropy(*this);
  }
  [[nodiscard]] SharedMap cube_map() const override {
    return is_discrete() ? count_map(*this, /*allows_weights=*/false) : spline_quantile_map(*this);
  }

  bool log_density_slope(const Points& points, std::span<double> out) const override {
    const bool exists = base_->log_density_slope(points, out);
    replace_outside(points.detail_columns()[0], points.size(), 0, out.data());
    return exists;
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    return std::exp(log_tail_probability(point, tail));
  }

  [[nodiscard]] double log_tail_probability(const Point& given, Tail tail) const override {
    const Point point = is_discrete() ? exactly(std::floor(given.x())) : given;
    for (const Tail end : {Tail::lower, Tail::upper}) {
      if (is_beyond(point, end) || (point.origin == cut(end).at && point.log_offset == -infinity)) {
        return end == tail ? -infinity : 0;
      }
    }
    const double log_share = log_mass_to(point, tail) - log_mass_;
    return log_share < -0.1
               ? log_share
               : log1mexp(std::min(log_mass_to(point, opposite(tail)) - log_mass_, 0.0));
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    // The base's own quantile serves where its probability is a double that resolves this one.
    const Cut& from = cut(tail);
    const double log_part = std::log(probability) + log_mass_;
    const bool goes_out = from.log_inside < from.log_outside;
    const double log_level = goes_out ? from.log_inside + log1mexp(log_part - from.log_inside)
                                      : log_add_exp(from.log_outside, log_part);
    const Tail side = goes_out ? opposite(tail) : tail;
    const double level = std::exp(log_level);
    std::optional<Point> point;
    if (level > least_accurate_tail(*base_, side)) {
      point = level <= 0.5 ? base_->tail_quantile(level, side)
                           : base_->tail_quantile(1 - level, opposite(side));
    }
    if (is_discrete()) {
      return invert_discrete_tail(*this, probability, tail,
                                  point ? point->x() : cut(opposite(side)).at);
    }
    if (point && log_part - log_level > std::log(least_share) && !is_beyond(*point, tail) &&
        !is_beyond(*point, opposite(tail)) && log_mass_ > -100) {
      return *point;
    }
    const Point median = base_->tail_quantile(0.5, Tail::lower);
    const double spread = std::abs(base_->tail_quantile(0.25, Tail::upper).x() - median.x());
    return invert_log_tail(*this, std::log(probability), tail, median.origin,
                           std::isnormal(spread) ? spread : 1);
  }

 private:
  /// An end of the interval, with the logs of the base's mass on each side of it.
  struct Cut {
    double at = 0;           ///< A whole number here is on the lower side.
    bool is_active = false;  ///< Whether the base goes on past it.
    double log_outside = -infinity;
    double log_inside = 0;
  };

  [[nodiscard]] bool is_discrete() const { return space_of(0) == Space::discrete; }
  [[nodiscard]] const Cut& cut(Tail end) const { return cuts_[static_cast<int>(end)]; }
  [[nodiscard]] Interval bounds() const override {
    return {parts_.front().lower, parts_.back().upper};
  }

  [[nodiscard]] bool is_beyond(const Point& point, Tail end) const {
    const Point from = anchored_at(end_of(bounds(), end), point);
    return std::isfinite(from.origin) && from.log_offset > -infinity &&
           std::signbit(from.offset) == (end == Tail::lower);
  }

  /// The log of the base's mass from one end of the interval to a point in it.
  [[nodiscard]] double log_mass_to(const Point& point, Tail end) const {
    const Cut& from = cut(end);
    const bool goes_out = from.log_inside < from.log_outside;
    const double at_point = base_->log_tail_probability(point, goes_out ? opposite(end) : end);
    const auto [lesser, greater] =
        std::minmax({at_point, goes_out ? from.log_inside : from.log_outside});
    const double difference = lesser > -infinity ? greater + log1mexp(lesser - greater) : greater;
    if (!(greater - lesser < least_share) || !from.is_active) {
      return difference;
    }
    const Point reach = anchored_at(from.at, point);
    if (is_discrete()) {
      const double count = std::abs(reach.offset);
      return count > 4096 ? difference
                          : summed_log_mass(*base_, from.at + (end == Tail::lower ? 1 : 0),
                                            opposite(end), count, count);
    }
    const double side = -sign_of(end);
    std::vector<Point> cuts{at_log_distance(from.at, side, reach.log_offset - 1)};
    std::ranges::transform(base_->kinks(), std::back_inserter(cuts), exactly);
    const double log_unit = std::fmax(log_density_at(*base_, cuts[0]) + reach.log_offset,
                                      greater - lesser > 1e-6 ? difference : -infinity);
    return std::isfinite(log_unit)
               ? log_unit +
                     std::log(mass_near(*base_, from.at, side, reach.log_offset, cuts, log_unit))
               : difference;
  }

  void replace_outside(const Column& points, Index n, double value, double* out) const {
    const auto [lower, upper] = bounds();
    for (Index i = 0; i < n; ++i) {
      if (!(points.x[i] > lower && points.x[i] < upper)) [[unlikely]] {
        const Point point = point_at(points, i);
        out[i] = is_beyond(point, Tail::lower) || is_beyond(point, Tail::upper) ? value : out[i];
      }
    }
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    Column copy = points;
    base_->log_density({{&copy, 1}, n}, {out, out + n});
    std::for_each(out, out + n, [shift = log_mass_](double& each) { each -= shift; });
    replace_outside(points, n, -infinity, out);
  }

  /// Whether so much mass is kept that it is quickest to draw again for each point outside.
  [[nodiscard]] bool redraws() const { return log_mass_ > -1 && is_all_built_in(*base_); }

  void draw_with_log_density(RandomStream& stream, Points& out, Batch& logs) const override {
    if (!redraws()) {
      UnivariateFamily::draw_with_log_density(stream, out, logs);
      return;
    }
    draw_until_inside(stream, out, &logs);
    std::ranges::for_each(logs.first(out.size()),
                          [shift = log_mass_](double& each) { each -= shift; });
  }

  /// Writes the base's log densities too, unless `logs` is null.
  void draw_until_inside(RandomStream& stream, Points& out, Batch* logs) const {
    const auto draw = [&](Points& points, Batch* own) {
      logs != nullptr ? base_->draw_with_log_density(stream, points, *own)
                      : base_->draw(stream, points);
    };
    draw(out, logs);
    Column& column = out.detail_columns()[0];
    std::array<Position, batch_size> outside;
    const Index count = positions_by_side(column, out.size(), false, outside.data());
    std::array<Batch, 5> room;
    std::array<Position, batch_size> inside;
    for (Index done = 0; done < count;) {
      // Enough trials that one round nearly always does.
      const Index n =
          std::min(static_cast<Index>(static_cast<double>(count - done) / std::exp(log_mass_)) + 24,
                   batch_size);
      Column trials{Column::Form::plain, room[0], room[1], room[2], room[3]};
      Points points({&trials, 1}, n);
      draw(points, &room[4]);
      const Index kept = std::min(positions_by_side(trials, n, true, inside.data()), count - done);
      widen(column, out.size(), trials.form);
      widen(trials, n, column.form);
      const auto move = [&](const double* from, double* to) {
        for (Index i = 0; i < kept && to != nullptr; ++i) {
          to[outside[done + i]] = from[inside[i]];
        }
      };
      move(room[4], logs != nullptr ? +*logs : nullptr);
      move(trials.x, column.x);
      move(trials.origin, column.form != Column::Form::plain ? column.origin : nullptr);
      move(trials.offset, column.form != Column::Form::plain ? column.offset : nullptr);
      move(trials.log_offset,
           column.form == Column::Form::anchored_with_log ? column.log_offset : nullptr);
      done += kept;
    }
  }

  /// Lists the points inside the interval, or those outside it, and returns their number.
  Index positions_by_side(const Column& points, Index n, bool wants_inside,
                          Position* positions) const {
    const auto [lower, upper] = bounds();
    Index count = 0;
    for (Index i = 0; i < n; ++i) {
      const double x = points.x[i];
      bool is_inside = static_cast<int>(x > lower) + static_cast<int>(x < upper) == 2;
      if (x == lower || x == upper) [[unlikely]] {
        const Point point = point_at(points, i);
        is_inside = !is_beyond(point, Tail::lower) && !is_beyond(point, Tail::upper);
      }
      positions[count] = static_cast<Position>(i);
      count += static_cast<Index>(is_inside == wants_inside);
    }
    return count;
  }

  // With little mass kept it is by inversion, whose time does not depend on that. A user's hooks
  // cost far more than their draws, so those are rejected instead down to a smaller mass.
  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    if (redraws()) {
      Points points({&out, 1}, n);
      draw_until_inside(stream, points, nullptr);
      return;
    }
    Batch numbers;
    if (!is_all_built_in(*base_) && log_mass_ > -4 && draw_by_rejection(stream, n, out)) {
      return;
    }
    if (is_discrete()) {
      stream.uniform(numbers.first(n));
      Points points({&out, 1}, n);
      const SharedMap& map =
          made_once(count_sampler_, [this] { return std::make_unique<SharedMap>(cube_map()); });
      map->map({numbers, n}, points, nullptr);
      return;
    }
    // Far out, rounding in the log tails would fail the usual table's tolerance.
    const double tolerance = std::max(1e-10, -1e-13 * log_mass_);
    stream.normal(numbers.first(n));
    made_once(sampler_, [&] {
      return std::make_unique<QuantileTable>(*this, tolerance);
    }).place(n, numbers, out);
  }

  /// Returns false if the draws seldom lie where the density says.
  bool draw_by_rejection(RandomStream& stream, Index n, Column& out) const {
    PointBuffer buffer(1);
    Points trials = buffer.first(buffer.capacity());
    Index kept = 0;
    out.form = Column::Form::plain;
    for (int round = 0; round < 200 && kept < n; ++round) {
      base_->draw(stream, trials);
      for (const double x : std::as_const(trials).values()) {
        if (kept < n && x >= bounds().lower && x <= bounds().upper) {
          out.x[kept++] = x;
        }
      }
    }
    return kept == n;
  }

  SharedModel base_;
  SupportSet parts_;
  std::array<Cut, 2> cuts_;  ///< By Tail.
  double log_mass_ = -infinity;
  mutable std::atomic<const QuantileTable*> sampler_ = nullptr;
  mutable std::atomic<const SharedMap*> count_sampler_ = nullptr;
};

/// The truncation of each component that has mass there, with the log of that mass. Estimators look
/// for narrow peaks among a mixture's components, so a truncated mixture stays one.
void truncate_components(const SharedModel& base, double log_weight, Interval range,
                         std::vector<double>& log_masses, std::vector<AnyDistribution>& parts) {
  for (const Component& component : base->mixture_components()) {
    truncate_components({base, component.model}, log_weight + component.log_weight, range,
                        log_masses, parts);
  }
  if (base->mixture_components().empty()) {
    const auto part = std::make_shared<const TruncatedModel>(Access::wrap(base), range);
    if (part->log_mass() > least_log_mass) {
      log_masses.push_back(log_weight + part->log_mass());
      parts.push_back(Access::wrap(part));
    }
  }
}

SharedModel truncated_model(const AnyDistribution& base, double lower, double upper) {
  require_base("truncated", base);
  if (!(lower < infinity)) {
    refuse_value("truncated", "lower", "below inf", lower);
  }
  if (!(upper > lower ||
        (upper == lower && base.space() == Space::discrete && std::isfinite(upper)))) {
    refuse_value("truncated", "upper", "above lower = " + format_number(lower), upper);
  }
  std::vector<double> weights;
  std::vector<AnyDistribution> parts;
  truncate_components(Access::built_in_model(base), 0, {lower, upper}, weights, parts);
  if (parts.empty()) {
    refuse("truncated: the interval from lower = " + format_number(lower) +
           " to upper = " + format_number(upper) + " is empty: " + base.spec() +
           " has no mass there, or less than e^-1e9");
  }
  if (Access::model(base).mixture_components().empty()) {
    return Access::built_in_model(parts[0]);
  }
  const double log_total = std::accumulate(weights.begin(), weights.end(), -infinity, log_add_exp);
  std::ranges::for_each(
      weights, [=](double& each) { each = std::max(std::exp(each - log_total), smallest_normal); });
  return renamed(truncated_family(), {base, lower, upper}, Mixture(weights, parts));
}

}  // namespace

const Family& truncated_family() {
  static const Family family{.name = "truncated",
                             .parameters = {{"base", {}, {ParameterValue::Kind::distribution}},
                                            {"lower", -infinity},
                                            {"upper", infinity}},
                             .make = [](const Arguments& arguments) -> AnyDistribution {
                               return Truncated(arguments[0].distribution(), arguments[1].number(),
                                                arguments[2].number());
                             }};
  return family;
}

}  // namespace detail::inline composite

Truncated::Truncated(const AnyDistribution& base, double lower, double upper)
    : ShapedHandle(detail::truncated_model(base, lower, upper)) {}

}  // namespace relent
