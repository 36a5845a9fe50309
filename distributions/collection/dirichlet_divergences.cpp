// KL is how far the log of the normaliser lies above its tangent. Each log Γ(x) in that is split
// into x log x - x, whose shares add up to a KL between the two means, and a remainder that grows
// only as log x. So nothing of the size of an alpha is left to cancel.
#include "distributions/collection/dirichlet_divergences.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "math/constants.hpp"
#include "math/scalar.hpp"
#include "math/special.hpp"
#include "math/special_incomplete.hpp"

namespace relent::detail {
namespace {

/// One alpha of two distributions, with a difference that is right even if either was rounded.
struct Move {
  long double from = 0;
  long double to = 0;
  long double step = 0;

  [[nodiscard]] long double log_growth() const {
    return std::abs(step) < from / 2 ? std::log1p(step / from) : std::log(to / from);
  }
};

/// The height above its tangent of log Γ(x) - x log x + x.
double remainder_gap(const Move& move) {
  const auto growth = static_cast<double>(move.log_growth());
  const auto from = static_cast<double>(move.from);
  if (std::abs(growth) > 0.5) {
    return gamma_log_height(from) - gamma_log_height(static_cast<double>(move.to)) +
           static_cast<double>(move.step / move.from * scaled_digamma_gap(from));
  }
  // Γ(x + 1) = x Γ(x) moves x to where Stirling's series, from its term in -log x, holds to 1e-15.
  constexpr std::array series{1.0 / 12,    -1.0 / 360, 1.0 / 1260,
                              -1.0 / 1680, 1.0 / 1188, -691.0 / 360360};
  const auto relative_step = [&](double x) { return static_cast<double>(move.step / x); };
  const auto entropy_gap = [&](double x) {
    return (x + static_cast<double>(move.step)) * expm1mx(-std::log1p(relative_step(x)));
  };
  double sum = 0;
  double x = from;
  for (; x < 16; x += 1) {
    sum -= log_one_plus_less(relative_step(x));
  }
  sum += x == from ? 0 : entropy_gap(x) - entropy_gap(from);
  const double log_growth = std::log1p(relative_step(x));
  const double log_gap = expm1mx(log_growth);
  sum += 0.5 * log_gap;
  double order = 1;
  for (const double coefficient : series) {
    sum += coefficient * std::pow(x, -order) * (expm1mx(-order * log_growth) + order * log_gap);
    order += 2;
  }
  return sum;
}

double kl_along(const std::vector<Move>& moves) {
  Move total;
  for (const Move& move : moves) {
    total = {total.from + move.from, total.to + move.to, total.step + move.step};
  }
  long double sum = -remainder_gap(total);
  for (const Move& move : moves) {
    const long double fall = total.log_growth() - move.log_growth();
    const long double excess =
        fall < 1 ? expm1mx(static_cast<double>(fall)) : std::expm1(fall) - fall;
    sum += move.to * excess + remainder_gap(move);
  }
  // NaN comes only from overflows that have met.
  return std::max(std::fmin(static_cast<double>(sum), infinity), 0.0);
}

}  // namespace

double dirichlet_kl(const std::vector<double>& p, const std::vector<double>& q) {
  std::vector<Move> moves(p.size());
  std::transform(p.begin(), p.end(), q.begin(), moves.begin(), [](long double a, long double b) {
    return Move{a, b, b - a};
  });
  return kl_along(moves);
}

// With g in proportion to p^a q^(1 - a), it is -a KL(g, p) - (1 - a) KL(g, q).
double dirichlet_log_affinity(const std::vector<double>& p, const std::vector<double>& q,
                              double alpha) {
  std::vector<Move> to_p(p.size());
  std::vector<Move> to_q(p.size());
  const long double rest = 1.0L - alpha;
  for (std::size_t i = 0; i < p.size(); ++i) {
    const long double step = static_cast<long double>(q[i]) - p[i];
    const long double blend = alpha < 0.5 ? q[i] - alpha * step : p[i] + rest * step;
    if (blend <= 0) {
      return infinity;
    }
    to_p[i] = {blend, p[i], -rest * step};
    to_q[i] = {blend, q[i], alpha * step};
  }
  return -alpha * kl_along(to_p) - (1 - alpha) * kl_along(to_q);
}

}  // namespace relent::detail
