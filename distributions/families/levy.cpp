// The Lévy distribution:
//   f(z) = exp(-1 / (2 z)) / sqrt(2 π z^3) for z > 0.
// Here z is one over the square of a standard normal, and is drawn as that.
#include "distributions/families/powered_gamma.hpp"
#include "distributions/families/prelude.hpp"
#include "math/arrays.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void levy_from_scores(Index n, double least_square, double* numbers) {
  const auto kernel = [=](V score, Out z)
                          HWY_ATTR { z = 1 / hn::Max(score * score, splat(least_square)); };
  transform(n, kernel, numbers, into(numbers));
}

void levy_scores(Index n, double* numbers) {
  const auto kernel = [](V z, Out score)
                          HWY_ATTR { score = select(z > 0, -hn::Sqrt(1 / hn::Abs(z)), -infinity); };
  transform(n, kernel, numbers, into(numbers));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(levy_from_scores);
HWY_EXPORT(levy_scores);

class LevyModel final : public PoweredGammaFamily {
 public:
  LevyModel(double loc, double scale)
      : PoweredGammaFamily(levy_family(), loc, scale, 0.5, Power::reciprocal) {}

 private:
  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    // Keeps draws finite. A normal's square is below it with a chance of 1e-20.
    constexpr double least_square = 1e-40;
    Batch z;
    stream.normal(z.first(n));
    HWY_DYNAMIC_DISPATCH(levy_from_scores)(n, least_square, z);
    loc_scale().place_from_edge(n, z, out);
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    loc_scale().measure(points.detail_columns()[0], points.size(), out.data());
    HWY_DYNAMIC_DISPATCH(levy_scores)(points.size(), out.data());
    normal_cdf_each(points.size(), out.data(), out.data());
    for (double& half : out) {
      half *= 2;
    }
    return true;
  }

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    const auto halves_inexactly = [](double p) { return p > 0 && p < 2 * smallest_normal; };
    if (std::any_of(probabilities.begin(), probabilities.end(), halves_inexactly)) {
      return quantile_by_tails(probabilities, out);
    }
    const Index n = out.size();
    Batch z;
    std::transform(probabilities.begin(), probabilities.end(), z.first(n).begin(),
                   [](double p) { return p / 2; });
    normal_quantile_each(n, z, z);
    HWY_DYNAMIC_DISPATCH(levy_from_scores)(n, 0, z);
    loc_scale().place_from_edge(n, z, out.detail_columns()[0]);
    return true;
  }

  [[nodiscard]] Moments standard_moments() const override {
    return {infinity, infinity, not_a_number, not_a_number};
  }
};

}  // namespace

const Family& levy_family() {
  static const Family family = loc_scale_family<Levy>({"levy"});
  return family;
}

}  // namespace detail::inline families

Levy::Levy(double loc, double scale)
    : Handle(std::make_shared<const detail::LevyModel>(loc, scale)) {}

}  // namespace relent
#endif
