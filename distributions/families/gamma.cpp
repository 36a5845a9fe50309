// The gamma distribution:
//   f(z) = z^(a - 1) e^-z / Γ(a) for z >= 0.
// Draws are Marsaglia and Tsang's. The log density is within about 1e-13, and tails and quantiles
// within a relative 1e-12, for any shape.
#include "distributions/families/prelude.hpp"
#include "distributions/families/standard_gamma.hpp"

namespace relent {
namespace detail::inline families {
namespace {

class GammaModel final : public ContinuousFamily {
 public:
  GammaModel(double a, double loc, double scale)
      : ContinuousFamily(gamma_family(), {require_positive("gamma", "a", a), loc, scale}),
        a_(a),
        gamma_(a, loc_scale()) {}

 private:
  [[nodiscard]] Interval bounds() const override { return {loc(), infinity}; }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    gamma_.log_density(points, n, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    gamma_.slope(points, n, out);
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    gamma_.draw(stream, n, out);
  }

  [[nodiscard]] SharedMap cube_map() const override { return spline_quantile_map(*this); }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    return gamma_.tail_probability(point, tail);
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    return gamma_.tail_quantile(probability, tail);
  }

  [[nodiscard]] std::optional<Decay> expansion_at_end(Tail end) const override {
    return gamma_expansion(gamma_parameters(*this), end);
  }

  [[nodiscard]] Moments standard_moments() const override { return standard_gamma_moments(a_); }
  [[nodiscard]] double standard_entropy() const override { return standard_gamma_entropy(a_); }

  double a_;
  StandardGamma gamma_;
};

}  // namespace

const Family& gamma_family() {
  static const Family family = loc_scale_family<Gamma>({"gamma"}, "a");
  return family;
}

}  // namespace detail::inline families

Gamma::Gamma(double a, double loc, double scale)
    : Handle(std::make_shared<const detail::GammaModel>(a, loc, scale)) {}

}  // namespace relent
