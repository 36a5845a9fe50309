// The remainder is the log density less its decay terms. If it is bounded, its slope against log t
// dies away, while any wrong or missing term keeps that slope up until rounding hides it.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "distributions/laws.hpp"
#include "math/constants.hpp"

namespace relent::test {

using namespace detail;

namespace {

double end_of(const Model& model, Tail end) {
  const SupportSet support = model.support_set(0).value_or(SupportSet{{-infinity, infinity}});
  return end == Tail::lower ? support.front().lower : support.back().upper;
}

/// A log t that is past the bulk of the mass, and towards infinity also past the origin.
double first_log_t(const Model& model, Tail end) {
  const double edge = end_of(model, end);
  const Point far = model.tail_quantile(1e-3, end);
  if (std::isfinite(edge)) {
    return 1 - (far.origin == edge ? far.log_offset
                                   : std::log(std::abs(far.origin - edge + far.offset)));
  }
  const double log_t = std::max(std::log(std::abs(far.origin)), far.log_offset) + log_two;
  return model.space() == Space::discrete ? std::max(log_t, 2.0) : log_t;
}

struct Remainder {
  double log_t = 0;
  long double value = 0;
  long double noise = 0;
};

/// Nothing once the point or a value is out of range.
std::optional<Remainder> remainder_at(const Model& model, Tail end, const TailExpansion& decay,
                                      double log_t) {
  const double edge = end_of(model, end);
  const double outwards = end == Tail::upper ? 1 : -1;
  Point point = std::isfinite(edge) ? Point{edge, -outwards * std::exp(-log_t), -log_t}
                                    : Point{0, outwards * std::exp(log_t), log_t};
  if (model.space() == Space::discrete) {
    point = exactly(std::round(point.offset));
    log_t = std::log(std::abs(point.origin));
    if (std::abs(point.origin) > 0x1p53) {
      return std::nullopt;
    }
  }
  PointBuffer buffer(1, 1);
  Points points = buffer.first(1);
  set_point(points.detail_columns()[0], 0, point);
  double log_density = not_a_number;
  model.log_density(points, {&log_density, 1});

  const long double wide_log_t = log_t;
  long double value = log_density;
  long double size = std::abs(log_density);
  for (const TailTerm& term : decay) {
    const long double exponent =
        term.log_factor + (term.rate == 0 ? 0 : term.rate * std::exp(wide_log_t));
    const long double part = term.coefficient * std::exp(exponent + term.power * wide_log_t) *
                             std::pow(wide_log_t, term.log_power);
    value -= part;
    size += std::abs(part) * (1 + std::abs(term.power) + std::abs(exponent));
  }
  const long double noise = 1e-9 + 16 * epsilon * (1 + std::abs(log_t)) * size;
  return std::isfinite(value) ? std::optional(Remainder{log_t, value, noise}) : std::nullopt;
}

/// A series in falling powers of t goes on with a bounded term. If that is as slow as t^-0.03, it
/// cannot be told from log t before rounding hides both, so the law can say nothing.
bool next_term_looks_unbounded(const TailExpansion& decay) {
  const auto is_last_of_series = [](const TailTerm& term) {
    return term.power > 0.9 && term.power < 1;
  };
  const auto is_higher = [](const TailTerm& term) { return term.power > 1; };
  return std::ranges::any_of(decay, is_last_of_series) && std::ranges::any_of(decay, is_higher);
}

/// A binomial series stops at 1,024 terms, so one of a higher power has only its leading ones.
bool is_cut_short(const TailExpansion& decay) {
  return std::ranges::any_of(decay, [](const TailTerm& term) { return term.power > 1024; });
}

}  // namespace

bool leaves_a_bounded_remainder(const Model& model, Tail end, const TailExpansion& decay) {
  // Near 1, since a term such as t^-0.1 is bounded but dies slowly.
  constexpr double dying = 0.99;
  const double start = first_log_t(model, end);
  std::optional<Remainder> last = remainder_at(model, end, decay, start);
  long double slope_to_match = HUGE_VALL;
  long double lasting_slope = 0;
  // An exponential of t soon drowns the other terms, so it is met in shorter steps.
  const bool steep =
      std::any_of(decay.begin(), decay.end(), [](const TailTerm& term) { return term.rate != 0; });
  for (int rung = steep ? -4 : 0; last && rung <= 32; ++rung) {
    const auto next = remainder_at(model, end, decay, start + std::exp2(rung / 2.0));
    if (next) {
      const double run = next->log_t - last->log_t;
      const long double slope = std::abs(next->value - last->value) / run;
      const long double noise = (next->noise + last->noise) / run;
      // Far above the noise, so that the next steps would show it if this is only a hump.
      if (slope > 1000 * noise && slope >= dying * slope_to_match) {
        lasting_slope = slope;
      } else if (slope + noise < dying * lasting_slope) {
        lasting_slope = 0;
      }
      slope_to_match = slope + noise;
    }
    last = next;
  }
  return lasting_slope == 0;
}

void the_decay_holds_every_unbounded_term(const Model& model, RandomStream& /*stream*/) {
  for (const Tail end : {Tail::lower, Tail::upper}) {
    const double edge = end_of(model, end);
    if (model.space() == Space::continuous || std::isinf(edge)) {
      CAPTURE(edge);
      const std::optional<TailExpansion> decay = model.tail_expansion(edge, end);
      CHECK((!decay || is_cut_short(*decay) || next_term_looks_unbounded(*decay) ||
             leaves_a_bounded_remainder(model, end, *decay)));
    }
  }
}

}  // namespace relent::test
