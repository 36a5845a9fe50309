// The chi-square distribution:
//   f(z) = z^(df / 2 - 1) e^(-z / 2) / (2^(df / 2) Γ(df / 2)) for z >= 0.
// It is the gamma distribution with half the shape and twice the scale.
#include "core/text.hpp"
#include "distributions/families/prelude.hpp"
#include "distributions/families/standard_gamma.hpp"

namespace relent {
namespace detail::inline families {
namespace {

LocScale doubled(const LocScale& loc_scale) {
  if (loc_scale.scale() > largest_double / 2) {
    refuse("chi_square: scale must be at most half the largest double, got " +
           format_number(loc_scale.scale()));
  }
  return loc_scale.at(0, 2);
}

class ChiSquareModel final : public ContinuousFamily {
 public:
  ChiSquareModel(double df, double loc, double scale)
      : ContinuousFamily(chi_square_family(),
                         {require_positive("chi_square", "df", df), loc, scale}),
        a_(gamma_parameters(*this).shape),
        gamma_(a_, doubled(loc_scale())) {}

 private:
  [[nodiscard]] Interval bounds() const override { return {loc(), infinity}; }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    gamma_.log_density(points, n, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    gamma_.slope(points, n, out);
    std::transform(out, out + n, out, [](double slope) { return slope / 2; });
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

  [[nodiscard]] Moments standard_moments() const override {
    Moments moments = standard_gamma_moments(a_);
    moments.mean *= 2;
    moments.variance *= 4;
    return moments;
  }

  [[nodiscard]] double standard_entropy() const override {
    return standard_gamma_entropy(a_) + log_two;
  }

  double a_;
  StandardGamma gamma_;
};

}  // namespace

const Family& chi_square_family() {
  static const Family family = loc_scale_family<ChiSquare>({"chi_square", "chi2"}, "df");
  return family;
}

}  // namespace detail::inline families

ChiSquare::ChiSquare(double df, double loc, double scale)
    : Handle(std::make_shared<const detail::ChiSquareModel>(df, loc, scale)) {}

}  // namespace relent
