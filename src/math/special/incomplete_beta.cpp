// The incomplete beta function.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "math/special/functions.hpp"
#include "math/special/tail_numerics.hpp"

namespace relent::detail::inline special {
namespace {

// Beside a huge b, the terms of the textbook density cancel like a log b, so the beta's density is
// expanded about its mean from a smaller shape than `concentrated_shape`.
constexpr double centred_shape = 10;

BetaArgument mirrored(const BetaArgument& at) {
  return {at.y, at.log_y, at.x, at.log_x, -at.shortfall};
}

/// -log(a B(a, b)), the power series' leading factor, to relative accuracy for small a.
double log_leading_factor(double a, double b) {
  return a < 1 ? a * std::log(b) + log_scaled_pochhammer(b, a) - log_gamma_one_plus(a)
               : -std::log(a) - log_beta(a, b);
}

/// log(x / y) by the first term of the power series, if the others are small there.
std::optional<double> edge_guess(double a, double b, double log_lower) {
  const double log_x = (log_lower - log_leading_factor(a, b)) / a;
  const double x = std::exp(log_x);
  return x < 0.3 && x * b < 0.3 * (1 + a) ? std::optional(log_x - std::log1p(-x)) : std::nullopt;
}

class IncompleteBeta {
 public:
  IncompleteBeta(double a, double b)
      : a_(a),
        b_(b),
        log_constant_(std::min(a, b) < centred_shape ? -log_beta(a, b) : beta_log_peak(a, b)) {}

  [[nodiscard]] TailsAndDensity evaluate(const BetaArgument& at) const {
    if (at.x > at.y) {
      IncompleteBeta mirror = *this;
      std::swap(mirror.a_, mirror.b_);
      const TailsAndDensity seen = mirror.evaluate(mirrored(at));
      return {{seen.tails.upper, seen.tails.lower}, seen.log_density, at.shortfall};
    }
    BetaArgument near = at;
    near.log_y = std::log1p(-at.x);
    const double density = log_density(near);
    return {tails(near, density), density, at.shortfall};
  }

  /// The argument at t = log(x / y) - log(max(a, 1) / max(b, 1)).
  [[nodiscard]] BetaArgument argument(double t) const {
    const double log_odds = t + log_centre();
    // Without the centre's logarithm where possible, whose rounding would blur a narrow peak.
    const double growth = std::exp(t);
    const double direct = growth * (std::max(a_, 1.0) / std::max(b_, 1.0));
    const bool in_range = std::isnormal(growth) && std::isnormal(direct);
    const bool low = in_range ? direct <= 1 : log_odds <= 0;
    const double lesser = !in_range ? std::exp(-std::abs(log_odds)) : low ? direct : 1 / direct;
    const double log_far = -std::log1p(lesser);
    BetaArgument at{lesser / (1 + lesser), log_far - std::abs(log_odds), 1 / (1 + lesser), log_far};
    at = low ? at : mirrored(at);
    const bool central = std::min(a_, b_) >= 1 && std::abs(t) < 1;
    at.shortfall = central ? -a_ * at.y * std::expm1(t) : a_ * at.y - b_ * at.x;
    return at;
  }

  [[nodiscard]] double guess(double probability, bool upper) const {
    const LogTails target = with_complement(std::log(probability), upper);
    if (const std::optional<double> log_odds = edge_guess(a_, b_, target.lower)) {
      return *log_odds - log_centre();
    }
    if (const std::optional<double> log_odds = edge_guess(b_, a_, target.upper)) {
      return -*log_odds - log_centre();
    }
    return wilson_hilferty_guess(std::max(a_, 1.0), std::max(b_, 1.0), probability, upper);
  }

 private:
  [[nodiscard]] double log_centre() const {
    return std::log(std::max(a_, 1.0) / std::max(b_, 1.0));
  }

  [[nodiscard]] double log_density(const BetaArgument& at) const {
    if (std::min(a_, b_) < centred_shape) {
      return a_ * at.log_x + b_ * at.log_y + log_constant_;
    }
    return a_ * log1pmx_given_log(-at.shortfall / a_, at.log_x + std::log1p(b_ / a_)) +
           b_ * log1pmx_given_log(at.shortfall / b_, at.log_y + std::log1p(a_ / b_)) +
           log_constant_;
  }

  [[nodiscard]] BetaArgument argument_at_shortfall(double shortfall) const {
    return {(a_ - shortfall) / (a_ + b_), not_a_number, (b_ + shortfall) / (a_ + b_), not_a_number,
            shortfall};
  }

  /// For x <= y.
  [[nodiscard]] LogTails tails(const BetaArgument& at, double density) const {
    if (a_ < 1 && b_ * at.x <= power_series_limit) {
      const double series = log_power_series(a_, at.x, b_ * at.x);
      return with_complement(a_ * at.log_x + log_leading_factor(a_, b_) + series, false);
    }
    const bool upper = at.shortfall < 0;
    const double reach = quadrature_deviations / std::sqrt(1 / a_ + 1 / b_);
    if (std::min(a_, b_) < quadrature_shape || std::abs(at.shortfall) >= reach) {
      return with_complement(density - log_fraction(at), upper);
    }
    const BetaArgument end = argument_at_shortfall(upper ? -reach : reach);
    const auto pdf = [this](double shortfall) {
      const BetaArgument node = argument_at_shortfall(shortfall);
      return std::exp(log_density(node)) / ((a_ - shortfall) * node.y);
    };
    const double beyond = std::exp(log_density(end) - log_fraction(end));
    return with_complement(std::log(beyond + gauss_legendre(pdf, at.shortfall, end.shortfall)),
                           upper);
  }

  /// The log of the ratio of the density of t to the tail away from the mean.
  [[nodiscard]] double log_fraction(const BetaArgument& at) const {
    return at.shortfall >= 0 ? log_lower_continued_fraction(a_, at.x, b_ * at.x, at.shortfall)
                             : log_lower_continued_fraction(b_, at.y, a_ * at.y, -at.shortfall);
  }

  double a_;
  double b_;
  double log_constant_;
};

}  // namespace

double beta_log_peak(double a, double b) {
  return gamma_log_peak(std::min(a, b)) - 0.5 * std::log1p(std::min(a, b) / std::max(a, b)) -
         stirling_error(std::max(a, b)) + stirling_error(a + b);
}

LogTails incomplete_beta(double a, double b, const BetaArgument& at) {
  return IncompleteBeta(a, b).evaluate(at).tails;
}

BetaArgument inverse_incomplete_beta(double a, double b, double probability, bool upper) {
  const IncompleteBeta beta(a, b);
  const auto evaluate = [&](double t) { return beta.evaluate(beta.argument(t)); };
  const double width = 1 / std::sqrt(std::max(std::min(a, b), 1.0));
  return beta.argument(
      solve_tail(evaluate, beta.guess(probability, upper), width, probability, upper));
}

}  // namespace relent::detail::inline special
