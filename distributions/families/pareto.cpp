// The Pareto distribution:
//   f(z) = b / z^(b + 1) for z >= 1.
// Here b log z is exponential. Points are measured from the edge, as u = z - 1, which keeps their
// digits for a large b. Draws are by inversion.
#include "core/text.hpp"
#include "distributions/families/prelude.hpp"
#include "math/scalar.hpp"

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

class ParetoModel final : public ContinuousFamily {
 public:
  ParetoModel(double b, double loc, double scale)
      : ContinuousFamily(pareto_family(), {require_positive("pareto", "b", b), loc, scale}),
        b_(b),
        edge_(loc_scale().at(1, 1)) {
    if (!std::isfinite(edge_.origin())) {
      refuse("pareto: with loc " + format_number(loc) + " and scale " + format_number(scale) +
             " the support starts past the largest double");
    }
  }

 private:
  [[nodiscard]] Interval bounds() const override { return {edge_.origin(), infinity}; }

  [[nodiscard]] const LocScale* rounded_edge(Tail end) const override {
    return end == Tail::lower ? &edge_ : nullptr;
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    Batch log_u;
    edge_.measure(points, n, out, log_u);
    const double peak = log_of_ratio(b_, scale());
    HWY_DYNAMIC_DISPATCH(pareto_log_density)(n, b_, peak, out, log_u, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    edge_.measure(points, n, out);
    for (Index i = 0; i < n; ++i) {
      out[i] = std::signbit(out[i]) ? 0 : -(b_ + 1) / (1 + out[i]);
    }
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch p;
    stream.uniform(p.first(n));
    place_quantiles(n, p, out);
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
    const StandardPoint u = edge_.measure(point);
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

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const override {
    return end == Tail::lower ? TailExpansion{} : TailExpansion{power_law(-1), power_law(-b_)};
  }

  [[nodiscard]] Moments standard_moments() const override { return moments_from(1, 0, 1); }

  // From the edge and in the units of x, since for a large b the standard forms round away.
  [[nodiscard]] std::optional<Moments> moments_of(Index /*coordinate*/) const override {
    return moments_from(edge_.origin(), edge_.origin_error(), scale());
  }

  [[nodiscard]] double standard_entropy() const override { return 1 + 1 / b_ - std::log(b_); }

  void place_quantiles(Index n, const double* probabilities, Column& out) const {
    HWY_DYNAMIC_DISPATCH(pareto_quantile)(n, b_, probabilities, out.offset, out.log_offset);
    edge_.place(n, out.offset, out.log_offset, out);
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

  double b_;
  LocScale edge_;
};

}  // namespace

const Family& pareto_family() {
  static const Family family = loc_scale_family<Pareto>({"pareto"}, "b");
  return family;
}

}  // namespace detail::inline families

Pareto::Pareto(double b, double loc, double scale)
    : Handle(std::make_shared<const detail::ParetoModel>(b, loc, scale)) {}

}  // namespace relent
#endif
