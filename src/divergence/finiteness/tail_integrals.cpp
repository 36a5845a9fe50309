#include "divergence/finiteness/tail_integrals.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace relent::detail::inline finiteness {
namespace {

/// The integral is taken over log t, so it converges just if the log of its integrand falls
/// without bound.
bool converges(const TailExpansion& own, const TailExpansion& other, const TailExpansion* proposal,
               double at, Growth growth, int order) {
  TailExpansion integrand;
  integrand.reserve(16);
  integrand.push_back(power_law(std::isinf(at) ? 1 : -1));
  add_terms(integrand, own, proposal != nullptr ? order : 1);
  if (proposal != nullptr) {
    add_terms(integrand, *proposal, 1 - order);
    if (!(leading_term(integrand).coefficient < 0)) {
      return false;
    }
  }
  if (growth.linear) {
    TailExpansion log_ratio = own;
    add_terms(log_ratio, other, -1);
    const TailTerm leading = leading_term(std::move(log_ratio));
    integrand.push_back({.coefficient = order * leading.rate, .power = 1});
    integrand.push_back(power_law(order * leading.power));
  } else {
    add_terms(integrand, own, order * growth.rate);
    add_terms(integrand, other, -order * growth.rate);
  }
  return leading_term(std::move(integrand)).coefficient < 0;
}

/// The usual cases, which a long list of pairs should not pay for: the log ratio grows as a power
/// under a density that falls faster than any, or it grows only as a logarithm.
bool plainly_has_every_moment(const TailExpansion& own, const TailExpansion& other) {
  const auto is_exponential = [](const TailTerm& term) { return term.rate > 0; };
  const auto is_power = [](const TailTerm& term) { return term.power > 0; };
  return std::ranges::none_of(other, is_exponential) &&
         (std::ranges::any_of(own, is_power) || std::ranges::none_of(other, is_power));
}

/// The points at which a density may vanish or be unbounded, in order.
std::vector<double> special_points(std::initializer_list<const Model*> models) {
  std::vector<double> points;
  points.reserve(8);
  for (const Model* model : models) {
    if (model == nullptr) {
      continue;
    }
    for (const Interval& part : model->support_set(0).value_or(SupportSet{})) {
      points.insert(points.end(), {part.lower, part.upper});
    }
    const std::vector<double> kinks = model->kinks();
    points.insert(points.end(), kinks.begin(), kinks.end());
  }
  std::sort(points.begin(), points.end());
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

bool has_mass_on_the_way(const SupportSet& support, double at, Tail direction) {
  return std::any_of(support.begin(), support.end(), [=](const Interval& part) {
    return direction == Tail::upper ? part.lower < at && at <= part.upper
                                    : part.lower <= at && at < part.upper;
  });
}

}  // namespace

TailVerdict check_tail_integral(const Pair& pair, Source source, Growth growth, int order,
                                const Model* proposal) {
  const Model& own = pair[source];
  const Model* other = growth.is_bounded() ? nullptr : &pair[opposite(source)];
  const std::optional<SupportSet> support = own.support_set(0);
  if (!support) {
    return {Finiteness::unknown};
  }
  const bool is_discrete = own.space_of(0) == Space::discrete;
  TailVerdict verdict;
  for (const double at : special_points({&own, other, proposal})) {
    for (const Tail direction : {Tail::lower, Tail::upper}) {
      if ((is_discrete && std::isfinite(at)) || !has_mass_on_the_way(*support, at, direction)) {
        continue;
      }
      const auto decay_of = [&](const Model* model) {
        return model != nullptr ? model->tail_expansion(at, direction) : TailExpansion{};
      };
      const std::optional<TailExpansion> of_own = decay_of(&own);
      const std::optional<TailExpansion> of_other = decay_of(other);
      const std::optional<TailExpansion> of_proposal = decay_of(proposal);
      if (!of_own || !of_other || !of_proposal) {
        verdict = {Finiteness::unknown};
        continue;
      }
      if (proposal == nullptr && growth.rate == 0 && plainly_has_every_moment(*of_own, *of_other)) {
        continue;
      }
      if (!converges(*of_own, *of_other, proposal != nullptr ? &*of_proposal : nullptr, at, growth,
                     order)) {
        return {Finiteness::infinite, at};
      }
    }
  }
  return verdict;
}

}  // namespace relent::detail::inline finiteness
