#include "math/special/tail_numerics.hpp"

#include <boost/math/quadrature/gauss.hpp>

#include "math/arrays.hpp"
#include "math/special/functions.hpp"

namespace relent::detail::inline special {

LogTails with_complement(double log_tail, bool upper) {
  const double given = std::min(log_tail, 0.0);
  const double other =
      given > -log_two ? std::log(-std::expm1(given)) : std::log1p(-std::exp(given));
  return upper ? LogTails{other, given} : LogTails{given, other};
}

double log1pmx_given_log(double u, double log_ratio) {
  return u > -0.9 ? log1pmx(u) : log_ratio - u;
}

double log_power_series(double a, double x, double bx) {
  // Terms fall at least as fast as 2^-n.
  constexpr int most_terms = 64;
  double sum = 0;
  double power = 1;
  for (int n = 1; n <= most_terms; ++n) {
    power *= x - bx / n;
    const double term = power / (a + n);
    sum += term;
    if (std::abs(term) <= epsilon / 4 * std::abs(sum)) {
      break;
    }
  }
  return std::log1p(a * sum);
}

double log_lower_continued_fraction(double a, double x, double bx, double shortfall) {
  // Every level is divided by this, so that no term overflows.
  const double size = 1 + shortfall;
  const double shrink = 1 / size;
  const double fraction = continued_fraction(a / (a + 1), [=](double m) -> FractionTerm {
    const double inverse = 1 / (a + (2 * m - 1));
    const double falling = (bx - m * x) * shrink;
    const double rising = a + (m - 1);
    return {rising * inverse * ((rising * x + bx) * inverse) * (m * shrink) * falling,
            m * (shrink + falling * inverse) +
                (a + m) / (a + (2 * m + 1)) * (1 + m * (2 - x) * shrink)};
  });
  return std::log(fraction * size);
}

const GaussRule& twenty_point_rule() {
  using Gauss = boost::math::quadrature::gauss<double, 20>;
  static const GaussRule rule{Gauss::abscissa(), Gauss::weights()};
  return rule;
}

double gauss_legendre(const std::function<double(double)>& density, double from, double to) {
  return boost::math::quadrature::gauss<double, 15>::integrate(density, std::min(from, to),
                                                               std::max(from, to));
}

double wilson_hilferty_guess(double a, double b, double probability, bool upper) {
  const double variance = 1 / a + 1 / b;
  const double power = (1 / a - 1 / b) / (3 * variance);
  const double score = upper ? -normal_quantile(probability) : normal_quantile(probability);
  const double straight = score * std::sqrt(variance) - power * variance;
  return power == 0 ? straight : std::log1p(std::max(power * straight, -0.9)) / power;
}

// Halley's method on the log of the tail, within a bracket that is bisected when progress is slow.
double solve_tail(const std::function<TailsAndDensity(double)>& evaluate, double guess,
                  double width, double probability, bool upper) {
  constexpr int most_steps = 200;
  const double target = std::log(probability);
  const double direction = upper ? -1 : 1;
  double t = guess;
  double below = -infinity;
  double above = infinity;
  double longest_step = std::max(2 * width, std::abs(guess) / 2);
  double last_step = infinity;
  for (int i = 0; i < most_steps && std::isfinite(t); ++i) {
    const TailsAndDensity at = evaluate(t);
    const double log_tail = upper ? at.tails.upper : at.tails.lower;
    const double miss = log_tail - target;
    if (std::abs(miss) <= -epsilon * target) {
      break;
    }
    (direction * miss > 0 ? above : below) = t;

    const double slope = direction * std::exp(at.log_density - log_tail);
    double step = -miss / slope;
    const double correction = step * (at.shortfall - slope) / 2;
    step /= std::abs(correction) < 0.5 ? 1 + correction : 1;
    // The error that a step leaves is about the cube of this.
    const double relative = std::abs(step) * (std::abs(at.shortfall) + std::abs(slope) + 1 / width);
    if (relative < 1e-5 || (std::abs(miss) < 1 && std::abs(step) <= epsilon * std::abs(t))) {
      return t + step;
    }

    if (std::isfinite(above - below)) {
      const bool useful = t + step > below && t + step < above && std::abs(step) < last_step / 2;
      step = useful ? step : (below / 2 + above / 2) - t;
    } else if (!(std::abs(step) < std::min(longest_step, 0.9 * last_step))) {
      step = std::copysign(longest_step, -direction * miss);
      longest_step *= 2;
    }
    if (t + step == t) {
      break;
    }
    t += step;
    last_step = std::abs(step);
  }
  return t;
}

}  // namespace relent::detail::inline special
