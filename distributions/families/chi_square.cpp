// The chi-square distribution: the gamma distribution with half the shape and twice the scale.
#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/families/families.hpp"
#include "distributions/families/standard_gamma.hpp"
#include "distributions/fit/fit_rules.hpp"
#include "distributions/fit/gamma_fit.hpp"
#include "distributions/model/cube_map.hpp"
#include "distributions/model/univariate.hpp"
#include "relent/continuous.hpp"

namespace relent {
namespace detail::inline families {
namespace {

LocScale doubled(const LocScale& frame) {
  if (frame.scale() > largest_double / 2) {
    refuse("chi_square: scale must be at most half the largest double, got " +
           format_number(frame.scale()));
  }
  return frame.at(0, 2);
}

FitRules::Found estimate_chi_square(const FitSample& data, FitValues& values) {
  const auto times = [](std::optional<double> value, double factor) {
    return value ? std::optional(*value * factor) : std::nullopt;
  };
  FitValues gamma = values;
  gamma.shapes[0] = times(values.shapes[0], 0.5);
  gamma.scale = times(values.scale, 2);
  const FitRules::Found found = estimate_gamma(data, gamma);
  values.shapes[0] = values.shapes[0] ? values.shapes[0] : times(gamma.shapes[0], 2);
  values.scale = values.scale ? values.scale : times(gamma.scale, 0.5);
  return found;
}

class ChiSquareModel final : public GammaShapedFamily, public SlowQuantile {
 public:
  ChiSquareModel(double df, double loc, double scale)
      : GammaShapedFamily(chi_square_family(),
                          {require_positive("chi_square", "df", df), loc, scale}),
        a_(std::max(df / 2, std::numeric_limits<double>::denorm_min())),
        law_(a_, doubled(frame())) {}

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    return law_.tail_probability(point, tail);
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    return law_.tail_quantile(probability, tail);
  }

 private:
  [[nodiscard]] ShapeAndScale as_gamma() const override { return {a_, 2 * frame().scale()}; }

  [[nodiscard]] Interval bounds() const override { return {frame().origin(), infinity}; }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    law_.draw(stream, n, out);
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    law_.log_density(points, n, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    law_.slope(points, n, out);
    std::transform(out, out + n, out, [](double slope) { return slope / 2; });
  }

  [[nodiscard]] Moments standard_moments() const override {
    Moments moments = standard_gamma_moments(a_);
    moments.mean *= 2;
    moments.variance *= 4;
    return moments;
  }

  [[nodiscard]] double standard_entropy() const override {
    return standard_gamma_entropy(a_) + log_two;
  }

  [[nodiscard]] FitRules fit_rules() const override { return {estimate_chi_square}; }

  double a_;
  StandardGamma law_;
};

}  // namespace

const Family& chi_square_family() {
  static const Family family{.name = "chi_square",
                             .aliases = {"chi2"},
                             .parameters = shapes_loc_scale({"df"}),
                             .make = make_from_numbers<ChiSquare, 3>};
  return family;
}

}  // namespace detail::inline families

ChiSquare::ChiSquare(double df, double loc, double scale)
    : Handle(std::make_shared<const detail::ChiSquareModel>(df, loc, scale)) {}

}  // namespace relent
