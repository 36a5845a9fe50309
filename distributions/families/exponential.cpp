// The exponential distribution:
//   f(z) = e^-z for z >= 0.
// Draws are by inversion, and both tails and their quantiles are within 3 ulps of their values at
// the rounded z.
#include "distributions/families/gamma.hpp"
#include "distributions/families/prelude.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void exponential_from_uniform(Index n, double* numbers) {
  const auto kernel = [](V u, Out z) HWY_ATTR { z = -log_of_normal(u); };
  transform(n, kernel, numbers, into(numbers));
}

void exponential_log_density(Index n, const double* standard, double peak, double* out) {
  const auto kernel = [=](V z, Out result)
                          HWY_ATTR { result = select(has_sign_bit(z), -infinity, peak - z); };
  transform(n, kernel, standard, into(out));
}

void exponential_cdf(Index n, const double* standard, double* out) {
  const auto kernel = [](V z, Out cdf) HWY_ATTR { cdf = select(z > 0, -expm1(-hn::Abs(z)), 0); };
  transform(n, kernel, standard, into(out));
}

void exponential_quantile(Index n, const double* probabilities, double* out) {
  const auto kernel = [](V p, Out z) HWY_ATTR { z = hn::Abs(log1p(-p)); };
  transform(n, kernel, probabilities, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(exponential_from_uniform);
HWY_EXPORT(exponential_log_density);
HWY_EXPORT(exponential_cdf);
HWY_EXPORT(exponential_quantile);

class ExponentialModel final : public ContinuousFamily {
 public:
  ExponentialModel(double loc, double scale)
      : ContinuousFamily(exponential_family(), {loc, scale}) {}

 private:
  void log_density_batch(const Column& points, Index n, double* out) const override {
    loc_scale().measure(points, n, out);
    HWY_DYNAMIC_DISPATCH(exponential_log_density)(n, out, -log_scale(), out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    loc_scale().measure(points, n, out);
    for (Index i = 0; i < n; ++i) {
      out[i] = std::signbit(out[i]) ? 0 : -1;
    }
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch z;
    stream.uniform(z.first(n));
    HWY_DYNAMIC_DISPATCH(exponential_from_uniform)(n, z);
    loc_scale().place_from_edge(n, z, out);
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    loc_scale().measure(points.detail_columns()[0], points.size(), out.data());
    HWY_DYNAMIC_DISPATCH(exponential_cdf)(points.size(), out.data(), out.data());
    return true;
  }

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    Batch z;
    HWY_DYNAMIC_DISPATCH(exponential_quantile)(out.size(), probabilities.data(), z);
    loc_scale().place_from_edge(out.size(), z, out.detail_columns()[0]);
    return true;
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const double z = loc_scale().measure(point).z;
    const double past_edge = z > 0 ? z : 0;
    return tail == Tail::lower ? -std::expm1(-past_edge) : std::exp(-past_edge);
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    return loc_scale().place(tail == Tail::lower ? -std::log1p(-probability)
                                                 : -std::log(probability));
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const override {
    return gamma_expansion(gamma_parameters(*this), end);
  }

  [[nodiscard]] Moments standard_moments() const override { return {1, 1, 2, 6}; }
  [[nodiscard]] double standard_entropy() const override { return 1; }
};

}  // namespace

const Family& exponential_family() {
  static const Family family = loc_scale_family<Exponential>({"exponential", "expon"});
  return family;
}

}  // namespace detail::inline families

Exponential::Exponential(double loc, double scale)
    : Handle(std::make_shared<const detail::ExponentialModel>(loc, scale)) {}

}  // namespace relent
#endif
