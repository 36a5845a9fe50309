// Student's t distribution:
//   f(z) = (1 + z^2 / df)^(-(df + 1) / 2) / (sqrt(df) B(df / 2, 1 / 2)).
// With w = z / sqrt(df), its tails are an incomplete beta function of 1 / (1 + w^2). For a small df
// points matter where w or its square overflows; those are redone one at a time from log|z|.
#include <limits>
#include <span>

#include "distributions/families/prelude.hpp"
#include "distributions/model/forwarding.hpp"
#include "math/special/functions.hpp"
#include "math/special/incomplete.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {
namespace {

/// The sine of an angle that is uniform over a half turn, by a Chebyshev fit.
HWY_INLINE V random_sine(V uniform) {
  const V r = uniform - 0.5;
  return r * polynomial(r * r, 3.141592653589793, -5.167712780049969, 2.5501640398773007,
                        -0.5992645293189447, 0.0821458865731029, -0.007370430505916944,
                        0.0004662998161898394, -2.1903497074626018e-05, 7.697826768224191e-07);
}

}  // namespace

// A coordinate of the bivariate t, whose squared radius is df (u^(-2 / df) - 1): the polar method
// of Bailey (1994), with the angle drawn directly so that nothing is rejected.
void student_t_draws(Index n, double df, double* radial, const double* angular, double* z) {
  const auto exponent = [rate = -2 / df](V u, Out out) HWY_ATTR { out = rate * log_of_normal(u); };
  transform(n, exponent, radial, into(radial));
  const auto kernel = [=](V power, V v, Out out) HWY_ATTR {
    out = hn::Sqrt(df * elementary::expm1_unchecked(power)) * random_sine(v);
  };
  transform(n, kernel, radial, angular, into(z));
}

/// The same for draws that may overflow.
void student_t_wide_draws(Index n, double df, const double* radial, const double* angular,
                          double* z, double* log_z) {
  const auto kernel = [=, log_df = std::log(df)](V u, V v, Out standard,
                                                 Out log_standard) HWY_ATTR {
    // The cap keeps sums of such logarithms finite.
    const V power = hn::Min(-2 * log_of_normal(u) / df, splat(largest_double / 4));
    const V sine = random_sine(v);
    const V log_size = mul_add(power + log_df, 0.5, log(hn::Sqrt(-expm1(-power)) * hn::Abs(sine)));
    standard = hn::CopySign(exp(log_size), sine);
    log_standard = log_size;
  };
  transform(n, kernel, radial, angular, into(z), into(log_z));
}

/// Returns whether the square of some w was too large, and writes -inf for each that was.
bool student_t_log_density(Index n, const UnscaledPoints& points, double df, double peak,
                           double* out) {
  const auto kernel = [=, per_root = 1 / std::sqrt(df), power = -(df + 1) / 2](
                          V x, Out result) HWY_ATTR {
    const V w = (x - points.origin) * points.inverse_scale * per_root;
    const V square = w * w;
    const V log_sum =
        select(square < 1e300, elementary::log1p_unchecked(square), square * infinity);
    result = mul_add(power, log_sum, peak);
    return unless_within(square, 0, 1e300);
  };
  return !try_transform(n, kernel, points.x, into(out));
}

void student_t_slope(Index n, double df, const double* standard, double* out) {
  const auto kernel = [=, root = std::sqrt(df)](V z, Out slope) HWY_ATTR {
    const V w = z / root;
    const V inner = w / mul_add(w, w, 1) * (-(df + 1) / root);
    slope = select(hn::Abs(w) > 0x1p30, -(df + 1) / z, inner);
  };
  transform(n, kernel, standard, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(student_t_draws);
HWY_EXPORT(student_t_wide_draws);
HWY_EXPORT(student_t_log_density);
HWY_EXPORT(student_t_slope);

// From this df on, no draw is above 1e33.
constexpr double moderate_df = 0.5;
// From this df on, every tail probability and quantile is the normal's to the last digit.
constexpr double normal_df = 1e25;

class StudentTModel final : public ContinuousFamily {
 public:
  StudentTModel(double df, double loc, double scale)
      : ContinuousFamily(student_t_family(), {require_positive("student_t", "df", df), loc, scale}),
        df_(df),
        half_df_(std::max(df / 2, std::numeric_limits<double>::denorm_min())),
        log_peak_(log_scaled_pochhammer(half_df_, 0.5) - log_sqrt_two_pi) {}

 private:
  [[nodiscard]] Interval bounds() const override { return {-infinity, infinity}; }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    const double peak = log_peak_ - log_scale();
    const UnscaledPoints standard = loc_scale().defer_measure(points, n, out);
    if (!HWY_DYNAMIC_DISPATCH(student_t_log_density)(n, standard, df_, peak, out)) {
      return;
    }
    for (Index i = 0; i < n; ++i) {
      if (std::isinf(out[i])) {
        const double log_w = loc_scale().measure(point_at(points, i)).log_z - std::log(df_) / 2;
        out[i] = log_w > 20 ? peak - (df_ + 1) * log_w : out[i];
      }
    }
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    loc_scale().measure(points, n, out);
    HWY_DYNAMIC_DISPATCH(student_t_slope)(n, df_, out, out);
  }

  bool log_density_slope(const Points& points, std::span<double> out) const override {
    ContinuousFamily::log_density_slope(points, out);
    for (Index i = 0; i < points.size(); ++i) {
      if (out[i] != 0) {
        continue;
      }
      const StandardPoint at = loc_scale().measure(point_at(points.detail_columns()[0], i));
      if (std::isinf(at.z)) {
        out[i] = std::copysign(std::exp(std::log1p(df_) - at.log_z - log_scale()), -at.z);
      }
    }
    return true;
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch z;
    Batch spare;
    stream.uniform(z.first(n));
    stream.uniform(spare.first(n));
    if (df_ >= moderate_df) {
      HWY_DYNAMIC_DISPATCH(student_t_draws)(n, std::min(df_, normal_df), z, spare, z);
      loc_scale().place(n, z, out);
    } else {
      HWY_DYNAMIC_DISPATCH(student_t_wide_draws)(n, df_, z, spare, z, spare);
      loc_scale().place(n, z, spare, out);
    }
  }

  [[nodiscard]] SharedMap cube_map() const override { return spline_quantile_map(*this); }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const StandardPoint at = loc_scale().measure(point);
    const double a = tail_shape();
    const double square = at.z / (2 * a) * at.z;
    const double log_square =
        std::isnormal(square) ? std::log(square) : 2 * at.log_z - std::log(2 * a);
    const bool inner = square <= 1;
    const double lesser = inner ? square : std::isinf(square) ? std::exp(-log_square) : 1 / square;
    const double log_greater = -std::log1p(lesser);
    const double x = (inner ? 1 : lesser) / (1 + lesser);
    const double y = (inner ? lesser : 1) / (1 + lesser);
    const BetaArgument argument{x, log_greater - (inner ? 0 : log_square), y,
                                log_greater + (inner ? log_square : 0), a * y - x / 2};
    const double beyond = std::exp(incomplete_beta(a, 0.5, argument).lower) / 2;
    return std::signbit(at.z) == (tail == Tail::lower) ? beyond : 1 - beyond;
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    if (probability == 0.5) {
      return exactly(loc());
    }
    const double a = tail_shape();
    const bool central = probability > 0.25;
    const BetaArgument at =
        inverse_incomplete_beta(a, 0.5, central ? 1 - 2 * probability : 2 * probability, central);
    const bool in_range = std::isnormal(at.x) && std::isnormal(at.y);
    const double log_size = (std::log(2 * a) + at.log_y - at.log_x) / 2;
    const double size = in_range ? std::sqrt(2 * a) * std::sqrt(at.y / at.x) : std::exp(log_size);
    return loc_scale().place(
        {tail == Tail::lower ? -size : size, in_range ? std::log(size) : log_size});
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail /*end*/) const override {
    return TailExpansion{power_law(-1), power_law(-df_)};
  }

  [[nodiscard]] Moments standard_moments() const override {
    const auto even = [this](double order, double value) {
      return df_ > order ? value : df_ > order / 2 ? infinity : not_a_number;
    };
    return {df_ > 1 ? 0 : not_a_number, even(2, df_ / (df_ - 2)), df_ > 3 ? 0 : not_a_number,
            even(4, 6 / (df_ - 4))};
  }

  // (a + 1/2) (ψ(a + 1/2) - ψ(a)) at a = df / 2, with the logarithms in ψ taken out.
  [[nodiscard]] double standard_entropy() const override {
    const double a = half_df_;
    return (a + 0.5) * std::log1p(0.5 / a) + scaled_digamma_gap(a) * (1 + 0.5 / a) -
           scaled_digamma_gap(a + 0.5) - log_peak_;
  }

  [[nodiscard]] double tail_shape() const { return std::min(half_df_, normal_df / 2); }

  double df_;
  double half_df_;
  double log_peak_;
};

}  // namespace

const Family& student_t_family() {
  static const Family family = loc_scale_family<StudentT>({"student_t", "t"}, "df");
  return family;
}

}  // namespace detail::inline families

StudentT::StudentT(double df, double loc, double scale)
    : Handle(df == detail::infinity
                 ? detail::renamed(detail::student_t_family(), {df, loc, scale}, Normal(loc, scale))
                 : std::make_shared<const detail::StudentTModel>(df, loc, scale)) {}

}  // namespace relent
#endif
