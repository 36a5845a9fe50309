// The inverse gamma distribution:
//   f(z) = z^(-a - 1) e^(-1 / z) / Γ(a) for z > 0.
// Here 1 / z is gamma, and is drawn as that.
#include "distributions/families/gamma.hpp"
#include "distributions/families/prelude.hpp"
#include "distributions/kernels/gamma_sampler.hpp"
#include "math/special/functions.hpp"
#include "math/special/incomplete.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/edge_density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

/// For a large shape it is written in u = 1 / (a z) - 1, since the plain terms would cancel.
void inverse_gamma_log_density(const LocScale& edge, const Column& points, Index n, double a,
                               double log_constant, double* out) {
  const auto formula = [=, log_a = std::log(a)](V z, V log_z) HWY_ATTR {
    if (a < concentrated_shape) {
      return mul_add(-(a + 1), log_z, log_constant) - 1 / z;
    }
    const V u = 1 / (a * z) - 1;
    const Mask near = hn::Abs(u) < 0.5;
    return mul_add(a, select(near, log1pmx(select(near, u, 0)), -(log_z + log_a) - u),
                   log_constant - log_z);
  };
  density_from_edge(edge, nullptr, points, n, formula, out);
}

void inverse_gamma_from_gamma(Index n, double* numbers, double* logs) {
  const auto kernel = [](V y, V log_y, Out z, Out log_z) HWY_ATTR {
    z = select(y < smallest_normal, infinity, 1 / y);
    log_z = -log_y;
  };
  transform(n, kernel, numbers, logs, into(numbers), into(logs));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(inverse_gamma_log_density);
HWY_EXPORT(inverse_gamma_from_gamma);

class InverseGammaModel final : public TabulatedFamily {
 public:
  InverseGammaModel(double a, double loc, double scale)
      : TabulatedFamily(inverse_gamma_family(),
                        {require_positive("inverse_gamma", "a", a), loc, scale}),
        a_(a),
        log_constant_((a < concentrated_shape ? -log_gamma(a) : gamma_log_peak(a)) - log_scale()) {
    // At the limit, rounding z moves the log density by 1e-10 in the bulk.
    if (a > 1e12) {
      refuse_value("inverse_gamma", "a", "at most 1e12", a);
    }
  }

 private:
  void log_density_batch(const Column& points, Index n, double* out) const override {
    HWY_DYNAMIC_DISPATCH(inverse_gamma_log_density)(loc_scale(), points, n, a_, log_constant_, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    loc_scale().measure(points, n, out);
    std::transform(out, out + n, out,
                   [this](double z) { return std::signbit(z) ? 0 : (1 / z - (a_ + 1)) / z; });
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    draw_standard_gamma(a_, stream, n, out.offset, out.log_offset);
    HWY_DYNAMIC_DISPATCH(inverse_gamma_from_gamma)(n, out.offset, out.log_offset);
    loc_scale().place(n, out.offset, out.log_offset, out);
  }

  [[nodiscard]] double log_tail_probability(const Point& point, Tail tail) const override {
    const StandardPoint at = loc_scale().measure(point);
    if (std::signbit(at.z)) {
      return tail == Tail::lower ? -infinity : 0;
    }
    const double shortfall =
        std::isnormal(at.z * a_) ? std::fma(a_, at.z, -1) / at.z : a_ - 1 / at.z;
    const LogTails tails = incomplete_gamma(a_, {1 / at.z, -at.log_z, shortfall});
    return tail == Tail::lower ? tails.upper : tails.lower;
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    const GammaArgument y = inverse_incomplete_gamma(a_, probability, tail == Tail::lower);
    return loc_scale().place({std::isnormal(y.z) ? 1 / y.z : infinity, -y.log_z});
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const override {
    return end == Tail::upper
               ? TailExpansion{power_law(-1), power_law(-a_)}
               : TailExpansion{power_law(1), power_law(a_), {.coefficient = -scale(), .power = 1}};
  }

  [[nodiscard]] Moments standard_moments() const override {
    const double a = a_;
    const double missing = a > 2 ? infinity : not_a_number;
    return {a > 1 ? 1 / (a - 1) : infinity, a > 2 ? 1 / (square(a - 1) * (a - 2)) : infinity,
            a > 3 ? 4 * std::sqrt(a - 2) / (a - 3) : missing,
            a > 4 ? (30 * a - 66) / ((a - 3) * (a - 4)) : missing};
  }

  // The gamma's, and the mean of log |dz/dy| = -2 log y.
  [[nodiscard]] double standard_entropy() const override {
    return standard_gamma_entropy(a_) - 2 * (std::log(a_) - scaled_digamma_gap(a_) / a_);
  }

  double a_;
  double log_constant_;
};

}  // namespace

const Family& inverse_gamma_family() {
  static const Family family = loc_scale_family<InverseGamma>({"inverse_gamma", "invgamma"}, "a");
  return family;
}

}  // namespace detail::inline families

InverseGamma::InverseGamma(double a, double loc, double scale)
    : Handle(std::make_shared<const detail::InverseGammaModel>(a, loc, scale)) {}

}  // namespace relent
#endif
