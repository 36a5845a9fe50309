// The Pareto distribution: b log z is exponential. Points are measured from the edge, as u = z - 1,
// which keeps their digits for a large b. Draws are by inversion.
#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/families/families.hpp"
#include "distributions/fit/fit_rules.hpp"
#include "distributions/model/univariate.hpp"
#include "math/scalar.hpp"
#include "relent/continuous.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void pareto_quantile(Index n, double b, const double* probabilities, double* excess,
                     double* log_excess) {
  const auto kernel = [=, log_b = std::log(b)](V p, Out u, Out log_u) HWY_ATTR {
    const V hazard = hn::Abs(log1p(-p));
    // The ceiling keeps sums of such logarithms finite.
    const V log_z = select(p < 1, hn::Min(hazard / b, splat(largest_double / 4)), infinity);
    const V rise = expm1(log_z);
    const Mask tiny = log_z < smallest_normal;
    u = rise;
    log_u = select(log_z > 40, log_z, log(select(tiny, hazard, rise)) - select(tiny, log_b, 0));
  };
  transform(n, kernel, probabilities, into(excess), into(log_excess));
}

void pareto_log_density(Index n, double b, double peak, const double* excess,
                        const double* log_excess, double* out) {
  const auto kernel = [=](V u, V log_u, Out result) HWY_ATTR {
    result = inside(u, mul_add(select(u < infinity, log1p(hn::Abs(u)), log_u), -(b + 1), peak));
  };
  transform(n, kernel, excess, log_excess, into(out));
}

void pareto_cdf(Index n, double b, const double* excess, const double* log_excess, double* out) {
  const auto kernel = [=](V u, V log_u, Out cdf) HWY_ATTR {
    const V log_z = select(u < infinity, log1p(hn::Abs(u)), log_u);
    cdf = select(u > 0, hn::Abs(expm1(-b * log_z)), 0);
  };
  transform(n, kernel, excess, log_excess, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(pareto_quantile);
HWY_EXPORT(pareto_log_density);
HWY_EXPORT(pareto_cdf);

/// The likeliest b when the edge is at `edge`.
double likeliest_shape(const FitSample& data, double edge, double scale) {
  double sum = 0;
  for (const double x : data.values()) {
    const double u = (x - edge) / scale;
    sum += u < infinity ? std::log1p(u) : log_of_ratio(x - edge, scale);
  }
  return static_cast<double>(data.values().size()) / sum;
}

/// With the edge on the least point. For a free b the likelihood is unbounded as the scale
/// vanishes, so this is the local maximum of greatest scale. It is not valid if there is none.
double likeliest_scale(const FitSample& data, std::optional<double> b) {
  const auto rises_at = [&](double scale) {
    double sum = 0;
    for (const double x : data.values()) {
      sum += 1 / (1 + scale / (x - data.least()));
    }
    const double shape = b ? *b : likeliest_shape(data, data.least(), scale);
    return (shape + 1) * sum > static_cast<double>(data.values().size());
  };
  // For a free b, anything past this is an exponential distribution to six digits.
  double high = std::min((data.most() - data.least()) * (b ? 2 * (*b + 1) : 1e6), largest_double);
  if (rises_at(high)) {
    return infinity;
  }
  double low = high / 2;
  while (low > 0 && !rises_at(low)) {
    high = low;
    low /= 2;
  }
  while (low > 0 && high - low > 2 * epsilon * high && std::isnormal(high - low)) {
    const double middle = low + (high - low) / 2;
    (rises_at(middle) ? low : high) = middle;
  }
  return low;
}

// The likelihood rises with loc and with scale, so if either is free the edge is the least point.
FitRules::Found estimate_pareto(const FitSample& data, FitValues& values) {
  const double edge = values.loc && values.scale ? *values.loc + *values.scale : data.least();
  if (!values.scale) {
    values.scale = values.loc ? edge - *values.loc : likeliest_scale(data, values.shapes[0]);
  }
  fill(values.loc, edge - *values.scale);
  fill(values.shapes[0], likeliest_shape(data, edge, *values.scale));
  return FitRules::Found::maximum;
}

class ParetoModel final : public ContinuousFamily {
 public:
  ParetoModel(double b, double loc, double scale)
      : ContinuousFamily(pareto_family(), {require_positive("pareto", "b", b), loc, scale}),
        b_(b),
        edge_(frame().at(1, 1)) {
    if (!std::isfinite(edge_.origin())) {
      refuse("pareto: with loc " + format_number(loc) + " and scale " + format_number(scale) +
             " the support starts past the largest double");
    }
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    Batch log_u;
    edge_.measure(points.detail_columns()[0], points.size(), out.data(), log_u);
    HWY_DYNAMIC_DISPATCH(pareto_cdf)(points.size(), b_, out.data(), log_u, out.data());
    return true;
  }

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    place_quantiles(out.size(), probabilities.data(), out.detail_columns()[0]);
    return true;
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const Standard u = edge_.measure(point);
    const double hazard = std::signbit(u.z) ? 0
                          : u.z < smallest_normal
                              ? std::exp(std::log(b_) + u.log_z)
                              : b_ * (u.z < infinity ? std::log1p(u.z) : u.log_z);
    return tail == Tail::lower ? -std::expm1(-hazard) : std::exp(-hazard);
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    const double hazard = tail == Tail::lower ? -std::log1p(-probability) : -std::log(probability);
    const double log_z = hazard / b_;
    const double u = std::expm1(log_z);
    return edge_.place({u, u == infinity         ? log_z
                           : u < smallest_normal ? log_of_ratio(hazard, b_)
                                                 : std::log(u)});
  }

  // From the edge and in the units of x, since for a large b the standard forms round away.
  [[nodiscard]] std::optional<Moments> moments_of(Index /*coordinate*/) const override {
    return moments_from(edge_.origin(), edge_.origin_error(), frame().scale());
  }

  [[nodiscard]] std::optional<double> kl_to(const Model& q) const override {
    const ParetoModel* other = with_same_loc(q);
    if (other == nullptr) {
      return std::nullopt;
    }
    const double gap = log_of_ratio(frame().scale(), other->frame().scale());
    return gap < 0 ? infinity : expm1mx(log_of_ratio(other->b_, b_)) + other->b_ * gap;
  }

  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const override {
    const ParetoModel* other = with_same_loc(q);
    if (other == nullptr) {
      return std::nullopt;
    }
    const double gap = log_of_ratio(frame().scale(), other->frame().scale());
    const double past_both_edges = -jensen_gap(alpha, log_of_ratio(b_, other->b_));
    if (past_both_edges == infinity || (gap < 0 && alpha > 1)) {
      return infinity;
    }
    return past_both_edges + (gap < 0 ? alpha * b_ * gap : (alpha - 1) * (other->b_ * gap));
  }

 private:
  [[nodiscard]] const ParetoModel* with_same_loc(const Model& q) const {
    const auto* other = dynamic_cast<const ParetoModel*>(&q);
    return other != nullptr && other->frame().origin() == frame().origin() ? other : nullptr;
  }

  [[nodiscard]] const LocScale* rounded_edge(Tail end) const override {
    return end == Tail::lower ? &edge_ : nullptr;
  }
  [[nodiscard]] Interval bounds() const override { return {edge_.origin(), infinity}; }

  [[nodiscard]] std::optional<Decay> end_decay(Tail end) const override {
    return end == Tail::lower ? Decay{} : Decay{power_law(-1), power_law(-b_)};
  }

  void place_quantiles(Index n, const double* probabilities, Column& out) const {
    HWY_DYNAMIC_DISPATCH(pareto_quantile)(n, b_, probabilities, out.offset, out.log_offset);
    edge_.place(n, out.offset, out.log_offset, out);
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch p;
    stream.uniform(p.first(n));
    place_quantiles(n, p, out);
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    Batch log_u;
    edge_.measure(points, n, out, log_u);
    const double peak = log_of_ratio(b_, frame().scale());
    HWY_DYNAMIC_DISPATCH(pareto_log_density)(n, b_, peak, out, log_u, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    edge_.measure(points, n, out);
    for (Index i = 0; i < n; ++i) {
      out[i] = std::signbit(out[i]) ? 0 : -(b_ + 1) / (1 + out[i]);
    }
  }

  [[nodiscard]] Moments moments_from(double edge, double edge_error, double scale) const {
    const double b = b_;
    const double excess = scale / (b - 1);
    const double missing = b > 2 ? infinity : not_a_number;
    return {b > 1 ? edge + (edge_error + excess) : infinity,
            b > 2 ? excess * excess * (b / (b - 2)) : infinity,
            b > 3 ? 2 * ((b + 1) / (b - 3)) * std::sqrt((b - 2) / b) : missing,
            b > 4 ? 6 * (1 + (1 - (6 + 2 / b) / b) / b) * (b / (b - 3)) * (b / (b - 4)) : missing};
  }

  [[nodiscard]] Moments standard_moments() const override { return moments_from(1, 0, 1); }
  [[nodiscard]] double standard_entropy() const override { return 1 + 1 / b_ - std::log(b_); }
  [[nodiscard]] FitRules fit_rules() const override { return {estimate_pareto}; }

  double b_;
  LocScale edge_;
};

}  // namespace

const Family& pareto_family() {
  static const Family family{.name = "pareto",
                             .parameters = shapes_loc_scale({"b"}),
                             .make = make_from_numbers<Pareto, 3>};
  return family;
}

}  // namespace detail::inline families

Pareto::Pareto(double b, double loc, double scale)
    : Handle(std::make_shared<const detail::ParetoModel>(b, loc, scale)) {}

}  // namespace relent
#endif
