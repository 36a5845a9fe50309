#include "divergence/finiteness/tail_integrals.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

namespace relent::detail::inline finiteness {
namespace {

auto speed_of(const TailTerm& term) { return std::tie(term.rate, term.power, term.log_power); }

/// A sum of asymptotic terms, which finds the leading one that does not cancel.
class TermSum {
 public:
  TermSum() { entries_.reserve(8); }

  void add(const TailTerm& term, long double factor = 1) {
    const long double coefficient = factor * term.coefficient;
    auto entry = std::find_if(entries_.begin(), entries_.end(),
                              [&](const Entry& e) { return speed_of(e.term) <= speed_of(term); });
    if (entry == entries_.end() || speed_of(entry->term) != speed_of(term)) {
      entry = entries_.insert(entry, {{0, term.power, term.log_power, term.rate}, 0});
    }
    entry->term.coefficient += coefficient;
    entry->size += std::abs(coefficient);
  }

  void add(const TailExpansion& decay, long double factor) {
    for (const TailTerm& term : decay) {
      add(term, factor);
    }
  }

  /// Its coefficient is 0 if the sum is bounded.
  [[nodiscard]] TailTerm leading() const {
    constexpr long double rounding = 8 * std::numeric_limits<long double>::epsilon();
    for (const auto& [term, size] : entries_) {
      if (std::abs(term.coefficient) > rounding * size || std::isinf(term.coefficient)) {
        return term;
      }
    }
    return {};
  }

 private:
  struct Entry {
    TailTerm term;
    long double size;
  };
  /// The fastest first.
  std::vector<Entry> entries_;
};

/// Turns the expansion of a log density in x into that of the log density of log t. A power law
/// t^(1 - a) is given as two terms, and the whole one cancels here exactly, so that an `a` of 1e-20
/// is not lost beside it.
TailExpansion over_log_t(TailExpansion decay, double at) {
  const TailTerm stretch = power_law(std::isinf(at) ? 1 : -1);
  const auto inverse = std::find_if(decay.begin(), decay.end(), [&](const TailTerm& term) {
    return speed_of(term) == speed_of(stretch) && term.coefficient == -stretch.coefficient;
  });
  if (inverse == decay.end()) {
    decay.push_back(stretch);
  } else {
    decay.erase(inverse);
  }
  return decay;
}

/// The integral is taken over log t, so it converges just if the log of its integrand falls
/// without bound.
bool converges(const TailExpansion& own, const TailExpansion& other, const TailExpansion* proposal,
               Growth growth, int order) {
  TermSum integrand;
  integrand.add(own, proposal != nullptr ? order : 1);
  if (proposal != nullptr) {
    integrand.add(*proposal, 1 - order);
    if (!(integrand.leading().coefficient < 0)) {
      return false;
    }
  }
  if (growth.linear) {
    TermSum log_ratio;
    log_ratio.add(own, 1);
    log_ratio.add(other, -1);
    const TailTerm leading = log_ratio.leading();
    integrand.add({.coefficient = leading.rate, .power = 1}, order);
    integrand.add(power_law(leading.power), order);
  } else {
    integrand.add(own, order * growth.rate);
    integrand.add(other, -order * growth.rate);
  }
  return integrand.leading().coefficient < 0;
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
      std::optional<TailExpansion> of_own = decay_of(&own);
      std::optional<TailExpansion> of_other = decay_of(other);
      std::optional<TailExpansion> of_proposal = decay_of(proposal);
      if (!of_own || !of_other || !of_proposal) {
        verdict = {Finiteness::unknown};
        continue;
      }
      if (proposal == nullptr && growth.rate == 0 && plainly_has_every_moment(*of_own, *of_other)) {
        continue;
      }
      const TailExpansion of_draws =
          proposal != nullptr ? over_log_t(std::move(*of_proposal), at) : TailExpansion{};
      if (!converges(over_log_t(std::move(*of_own), at),
                     other != nullptr ? over_log_t(std::move(*of_other), at) : TailExpansion{},
                     proposal != nullptr ? &of_draws : nullptr, growth, order)) {
        return {Finiteness::infinite, at};
      }
    }
  }
  return verdict;
}

}  // namespace relent::detail::inline finiteness
