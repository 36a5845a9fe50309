#include "divergence/finiteness/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/text.hpp"
#include "distributions/closed_forms/closed_forms.hpp"
#include "divergence/finiteness/supports.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline finiteness {
namespace {

Warning divergent_tail(Source source, const std::string& where) {
  return {"divergent_tail", "The value is inf because the integral diverges" + where + ": " +
                                name_of(source) + " has too much mass where " +
                                name_of(opposite(source)) + " has little."};
}

Verdict check_univariate(const Pair& pair, Source source, Growth growth,
                         std::optional<Index> coordinate = {}) {
  const Finiteness variance = check_tail_integral(pair, source, growth, 2).finiteness;
  if (variance == Finiteness::infinite) {
    if (const TailVerdict mean = check_tail_integral(pair, source, growth, 1);
        mean.finiteness == Finiteness::infinite) {
      return {divergent_tail(
          source, " as x goes to " + format_number(mean.at) +
                      (coordinate ? " in coordinate " + std::to_string(*coordinate) : ""))};
    }
  }
  return {.variance = variance};
}

/// The families' closed form for the mean of the growth to this order, if they have one.
Finiteness by_closed_form(const Pair& pair, Source source, Growth growth, int order) {
  const Model& own = pair[source];
  const Model& other = pair[opposite(source)];
  const std::optional<double> value =
      growth.linear ? closed_form_kl(own, other)
                    : closed_form_log_affinity(own, other, 1 + order * growth.rate);
  if (!value) {
    return Finiteness::unknown;
  }
  return *value == infinity ? Finiteness::infinite : Finiteness::finite;
}

// A divergence is at least that of any marginal, so one marginal can show that it is infinite.
// Marginals show that it is finite only if both sides are their products.
Verdict check_multivariate(const Pair& pair, Source source, Growth growth) {
  Finiteness variance = Finiteness::finite;
  for (Index i = 0; i < pair.p.dimension(); ++i) {
    const SharedModel p = pair.p.marginal_of(i);
    const SharedModel q = pair.q.marginal_of(i);
    Verdict part = p && q ? check_univariate({*p, *q}, source, growth, i)
                          : Verdict{.variance = Finiteness::unknown};
    if (part.why_infinite) {
      return part;
    }
    variance = std::max(variance, part.variance);
  }
  const bool are_products = pair.p.is_product() && pair.q.is_product();
  if (are_products && variance != Finiteness::unknown) {
    return {.variance = variance};
  }
  // A finite KL in closed form is between two members of an exponential family, where the log ratio
  // has every moment.
  const Finiteness mean = by_closed_form(pair, source, growth, 1);
  if (mean == Finiteness::infinite) {
    return {pair.p.space_of(0) == Space::discrete ? mass_somewhere_outside(source)
                                                  : divergent_tail(source, "")};
  }
  if (variance == Finiteness::infinite) {
    return {.variance = variance};
  }
  return {.variance = growth.linear ? mean : by_closed_form(pair, source, growth, 2)};
}

}  // namespace

Verdict check_finiteness(const Formula& formula, const Pair& pair) {
  for (const Source source : sources) {
    if (!formula.growth(source).is_bounded()) {
      if (std::optional<Warning> cause = mass_outside(pair, source)) {
        return {std::move(cause)};
      }
    }
  }
  if (formula.needs_overlap() && are_disjoint(pair)) {
    return {Warning{"support_mismatch",
                    "The value is inf because p has all its mass where q has none."}};
  }
  Verdict verdict;
  for (const Source source : sources) {
    const Growth growth = formula.growth(source);
    if (growth.is_bounded()) {
      continue;
    }
    Verdict side = pair.p.dimension() == 1 ? check_univariate(pair, source, growth)
                                           : check_multivariate(pair, source, growth);
    if (side.why_infinite) {
      return side;
    }
    verdict.variance = std::max(verdict.variance, side.variance);
  }
  return verdict;
}

}  // namespace relent::detail::inline finiteness
