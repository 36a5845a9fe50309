// The incomplete gamma function.
#include <algorithm>
#include <cmath>

#include "math/special/functions.hpp"
#include "math/special/tail_numerics.hpp"

namespace relent::detail::inline special {
namespace {

class IncompleteGamma {
 public:
  explicit IncompleteGamma(double a)
      : a_(a),
        log_a_(std::log(a)),
        log_factorial_(log_gamma_one_plus(a)),
        log_peak_(a < concentrated_shape ? 0 : gamma_log_peak(a)) {}

  [[nodiscard]] TailsAndDensity evaluate(const GammaArgument& at) const {
    if (at.z == infinity) {
      return {{0, -infinity}, -infinity, at.shortfall};
    }
    const double density = log_density(at);
    return {tails(at, density), density, at.shortfall};
  }

  /// The argument at t = log(z / max(a, 1)).
  [[nodiscard]] GammaArgument argument(double t) const {
    if (a_ < 1) {
      return {std::exp(t), t, a_ - std::exp(t)};
    }
    return {a_ * std::exp(t), log_a_ + t, -a_ * std::expm1(t)};
  }

  [[nodiscard]] double guess(double probability, bool upper) const {
    // The first term of the power series.
    const double log_lower = upper ? std::log1p(-probability) : std::log(probability);
    const double log_z = (log_lower + log_factorial_) / a_;
    return std::exp(log_z) < 0.3 * (1 + a_)
               ? log_z - std::max(log_a_, 0.0)
               : wilson_hilferty_guess(std::max(a_, 1.0), infinity, probability, upper);
  }

 private:
  [[nodiscard]] double log_density(const GammaArgument& at) const {
    return a_ < concentrated_shape
               ? a_ * at.log_z - at.z - (log_factorial_ - log_a_)
               : a_ * log1pmx_given_log(-at.shortfall / a_, at.log_z - log_a_) + log_peak_;
  }

  [[nodiscard]] GammaArgument argument_at_shortfall(double shortfall) const {
    return {a_ - shortfall, not_a_number, shortfall};
  }

  [[nodiscard]] LogTails tails(const GammaArgument& at, double density) const {
    if (a_ < 1 && at.z <= power_series_limit) {
      return with_complement(a_ * at.log_z - log_factorial_ + log_power_series(a_, 0, at.z), false);
    }
    const bool upper = at.shortfall < 0;
    const double reach = quadrature_deviations * std::sqrt(a_);
    if (a_ < quadrature_shape || std::abs(at.shortfall) >= reach) {
      return with_complement(density - log_fraction(at), upper);
    }
    const GammaArgument end = argument_at_shortfall(upper ? -reach : reach);
    const auto pdf = [this](double shortfall) {
      const GammaArgument node = argument_at_shortfall(shortfall);
      return std::exp(log_density(node)) / node.z;
    };
    const double beyond = std::exp(log_density(end) - log_fraction(end));
    return with_complement(std::log(beyond + gauss_legendre(pdf, at.shortfall, end.shortfall)),
                           upper);
  }

  /// The log of the ratio of the density of t to the tail away from the mean.
  [[nodiscard]] double log_fraction(const GammaArgument& at) const {
    if (at.shortfall >= 0) {
      return log_lower_continued_fraction(a_, 0, at.z, at.shortfall);
    }
    // Legendre's fraction, with every level divided by the first denominator.
    const double size = 1 - at.shortfall;
    const double shrink = 1 / size;
    return std::log(size * continued_fraction(1, [&](double m) -> FractionTerm {
                      return {m * shrink * ((a_ - m) * shrink), 1 + 2 * m * shrink};
                    }));
  }

  double a_;
  double log_a_;
  double log_factorial_;
  double log_peak_;
};

}  // namespace

double gamma_log_peak(double a) { return 0.5 * std::log(a) - log_sqrt_two_pi - stirling_error(a); }

LogTails incomplete_gamma(double a, const GammaArgument& at) {
  return IncompleteGamma(a).evaluate(at).tails;
}

GammaArgument inverse_incomplete_gamma(double a, double probability, bool upper) {
  const IncompleteGamma gamma(a);
  const auto evaluate = [&](double t) { return gamma.evaluate(gamma.argument(t)); };
  return gamma.argument(solve_tail(evaluate, gamma.guess(probability, upper),
                                   1 / std::sqrt(std::max(a, 1.0)), probability, upper));
}

}  // namespace relent::detail::inline special
