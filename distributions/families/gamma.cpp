// The gamma distribution. Draws are Marsaglia and Tsang's. The log density is within about 1e-13,
// and tails and quantiles within a relative 1e-12, for any shape.
#include <cmath>
#include <memory>
#include <optional>

#include "core/checks.hpp"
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

class GammaModel final : public GammaShapedFamily, public SlowQuantile {
 public:
  GammaModel(double a, double loc, double scale)
      : GammaShapedFamily(gamma_family(), {require_positive("gamma", "a", a), loc, scale}),
        a_(a),
        law_(a, frame()) {}

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    return law_.tail_probability(point, tail);
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    return law_.tail_quantile(probability, tail);
  }

 private:
  [[nodiscard]] ShapeAndScale as_gamma() const override { return {a_, frame().scale()}; }

  [[nodiscard]] Interval bounds() const override { return {frame().origin(), infinity}; }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    law_.draw(stream, n, out);
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    law_.log_density(points, n, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    law_.slope(points, n, out);
  }

  [[nodiscard]] Moments standard_moments() const override { return standard_gamma_moments(a_); }
  [[nodiscard]] double standard_entropy() const override { return standard_gamma_entropy(a_); }

  [[nodiscard]] FitRules fit_rules() const override { return {.estimate = estimate_gamma}; }

  double a_;
  StandardGamma law_;
};

}  // namespace

const Family& gamma_family() {
  static const Family family{
      .name = "gamma", .parameters = shapes_loc_scale({"a"}), .make = make_from_numbers<Gamma, 3>};
  return family;
}

}  // namespace detail::inline families

Gamma::Gamma(double a, double loc, double scale)
    : Handle(std::make_shared<const detail::GammaModel>(a, loc, scale)) {}

}  // namespace relent
