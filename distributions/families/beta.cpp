// The beta distribution:
//   f(z) = z^(a - 1) (1 - z)^(b - 1) / B(a, b) on [0, 1].
// A draw is a ratio of gammas, anchored at its nearer edge if it could round onto one. The log
// density is within about 1e-12, and tails and quantiles within a relative 1e-12.

#include "distributions/families/gamma.hpp"
#include "distributions/families/prelude.hpp"
#include "distributions/kernels/beta_kernels.hpp"
#include "distributions/kernels/precise_centre.hpp"
#include "math/special/functions.hpp"
#include "math/special/incomplete.hpp"

namespace relent {
namespace detail::inline families {
namespace {

/// The mean near / (near + far) as seen from one edge, with what the sum and the division round
/// off.
PreciseCentre mean_from(const LocScale& edge, double near, double far) {
  const double sum = near + far;
  const double sum_error = std::min(near, far) - (sum - std::max(near, far));
  const double mean = near / sum;
  return {edge, mean, (std::fma(-mean, sum, near) - mean * sum_error) / sum};
}

class BetaModel final : public TabulatedFamily {
 public:
  BetaModel(double a, double b, double loc, double scale)
      : TabulatedFamily(beta_family(), {require_positive("beta", "a", a),
                                        require_positive("beta", "b", b), loc, scale}),
        a_(a),
        b_(b),
        upper_(upper_edge(1)),
        log_constant_(-log_scale()) {
    require_finite("beta", "a + b", a + b);
    if (std::min(a, b) < concentrated_shape) {
      log_constant_ -= log_beta(a, b);
    } else {
      mean_ = Mean{mean_from(loc_scale(), a, b), mean_from(upper_, b, a)};
      log_constant_ += beta_log_peak(a, b) + std::log1p(a / b) + std::log1p(b / a);
    }
  }

 private:
  struct Mean {
    PreciseCentre from_lower;
    PreciseCentre from_upper;
  };

  [[nodiscard]] Interval bounds() const override { return {loc(), upper_.origin()}; }

  [[nodiscard]] const LocScale* rounded_edge(Tail end) const override {
    return end == Tail::upper ? &upper_ : nullptr;
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    if (mean_) {
      std::fill_n(out, n, log_constant_);
      Batch offsets;
      mean_->from_lower.add_log_factor(a_, upper_.with_origin_error(points, n, offsets), n, out);
      mean_->from_upper.add_log_factor(b_, points, n, out);
    } else {
      beta_log_density(a_, b_, log_constant_, loc_scale(), upper_, points, n, out);
    }
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    Batch x;
    Batch y;
    Batch offsets;
    const Column from_below = upper_.with_origin_error(points, n, offsets);
    loc_scale().measure(from_below, n, x);
    upper_.measure(points, n, y);
    if (mean_) {
      mean_->from_lower.deviation(from_below, n, x, out);
    }
    beta_log_density_slope(a_, b_, n, x, y, mean_ ? out : nullptr, out);
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    draw_beta(a_, b_, loc_scale(), upper_, stream, n, out);
  }

  [[nodiscard]] double log_tail_probability(const Point& point, Tail tail) const override {
    const StandardPoint x = loc_scale().measure(upper_.with_origin_error(point));
    const StandardPoint y = upper_.measure(point);
    if (std::signbit(x.z) || std::signbit(y.z)) {
      return std::signbit(x.z) == (tail == Tail::lower) ? -infinity : 0;
    }
    const double shortfall = !mean_      ? a_ * y.z - b_ * x.z
                             : x.z < y.z ? -a_ * mean_->from_lower.deviation(point, x.z)
                                         : b_ * mean_->from_upper.deviation(point, y.z);
    const LogTails tails = incomplete_beta(a_, b_, {x.z, x.log_z, y.z, y.log_z, shortfall});
    return tail == Tail::lower ? tails.lower : tails.upper;
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    const BetaArgument at = inverse_incomplete_beta(a_, b_, probability, tail == Tail::upper);
    const bool low = at.x <= at.y;
    const double u = low ? -at.shortfall / a_ : at.shortfall / b_;
    if (mean_ && std::abs(u) < 0.5) {
      return (low ? mean_->from_lower : mean_->from_upper).place(u);
    }
    return low ? loc_scale().place({at.x, at.log_x}) : upper_.place({at.y, at.log_y});
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const override {
    return edge_expansion(end == Tail::lower ? a_ : b_);
  }

  // In ratios, since products of the shapes overflow and underflow.
  [[nodiscard]] Moments standard_moments() const override {
    const double sum = a_ + b_;
    const double skewness = (b_ - a_) / std::sqrt(std::max(a_, b_)) *
                            (2 * std::sqrt(sum + 1) / (sum + 2)) / std::sqrt(std::min(a_, b_));
    return {a_ / sum, a_ / sum * (b_ / sum) / (sum + 1), skewness,
            1.5 * skewness * skewness * ((sum + 2) / (sum + 3)) - 6 / (sum + 3)};
  }

  // Two gammas are a beta and, independently, their sum s, with a Jacobian of s.
  [[nodiscard]] double standard_entropy() const override {
    const double gammas = standard_gamma_entropy(a_) + standard_gamma_entropy(b_);
    const double sum = a_ + b_;
    const double mean_log_sum = std::log(sum) - scaled_digamma_gap(sum) / sum;
    return std::isinf(gammas) ? gammas : gammas - standard_gamma_entropy(sum) - mean_log_sum;
  }

  double a_;
  double b_;
  LocScale upper_;
  double log_constant_;
  /// Measures from the mean, if both shapes are so large that z would lose digits.
  std::optional<Mean> mean_;
};

}  // namespace

const Family& beta_family() {
  static const Family family = loc_scale_family<Beta>({"beta"}, "a", "b");
  return family;
}

}  // namespace detail::inline families

Beta::Beta(double a, double b, double loc, double scale)
    : Handle(std::make_shared<const detail::BetaModel>(a, b, loc, scale)) {}

}  // namespace relent
