#include "divergence/finiteness/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "distributions/closed_forms/closed_forms.hpp"
#include "distributions/composite/composite.hpp"
#include "distributions/composite/marginals.hpp"
#include "distributions/families/families.hpp"
#include "divergence/finiteness/corners.hpp"
#include "divergence/finiteness/curved_edge.hpp"
#include "divergence/finiteness/joint_supports.hpp"
#include "divergence/finiteness/rays.hpp"
#include "divergence/finiteness/supports.hpp"
#include "math/constants.hpp"
#include "relent/composite.hpp"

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

/// The lowest order, 1 for the mean or 2 for the variance, at which an integrand's moment is known
/// to be infinite.
enum class InfiniteMoment { mean, variance, none };

template <class Test>
InfiniteMoment first_infinite_moment(const Test& diverges) {
  return !diverges(2)  ? InfiniteMoment::none
         : diverges(1) ? InfiniteMoment::mean
                       : InfiniteMoment::variance;
}

/// Along a line that misses some components of the other side, the rest must match the tails of a
/// product alone.
InfiniteMoment along_lines(const Model& product, const std::vector<const Model*>& others,
                           Growth growth) {
  InfiniteMoment found = InfiniteMoment::none;
  for (Index c = 0; c < product.dimension(); ++c) {
    for (const std::vector<const Model*>& group : groups_along(product, c, others)) {
      std::vector<AnyDistribution> marginals;
      for (const Model* component : group) {
        if (SharedModel marginal = component->marginal_of(c)) {
          marginals.push_back(Access::wrap(std::move(marginal)));
        }
      }
      const SharedModel own = product.marginal_of(c);
      if (!own || marginals.size() < group.size()) {
        continue;
      }
      const AnyDistribution other = Mixture(
          std::vector(group.size(), 1 / static_cast<double>(group.size())), std::move(marginals));
      const auto diverges = [&](int order) {
        return check_tail_integral({*own, Access::model(other)}, Source::p, growth, order)
                   .finiteness == Finiteness::infinite;
      };
      found = std::min(found, first_infinite_moment(diverges));
    }
  }
  return found;
}

/// Whether `other` is nearly the product of the two marginals of `own`.
bool differs_only_in_dependence(const Model& own, const Model& other) {
  const auto is_shared = [&](Index c) {
    const SharedModel a = own.marginal_of(c);
    const SharedModel b = other.marginal_of(c);
    return a && b && are_identical(*a, *b);
  };
  return own.dimension() == 2 && is_nearly_product(other) && is_shared(0) && is_shared(1);
}

/// A mixture is at least a multiple of each component, so one of those can make a moment infinite.
InfiniteMoment by_component(const Model& own, const Model& other, Growth growth) {
  const std::vector<const Model*> others = flattened_components(other);
  const auto in_closed_form = [&](const Model* component, int order) {
    return by_closed_form({own, *component}, Source::p, growth, order);
  };
  if (std::ranges::any_of(others, [&](const Model* component) {
        return in_closed_form(component, 2) == Finiteness::finite;
      })) {
    return InfiniteMoment::none;
  }
  const double ray =
      growth.linear ? 0 : std::max(steepest_ray(own, other), steepest_corner(own, other));
  // At the threshold lower orders decide. If the marginals are shared there are none, and the
  // integral diverges: chi-square from independence is infinite for a copula with tail dependence.
  const double margin = ray > 0 && differs_only_in_dependence(own, other) ? 0 : 1e-9;
  const InfiniteMoment found = first_infinite_moment([&](int order) {
    const double power = 1 + order * growth.rate;
    return ray * (power - 1) >= power * (1 + margin) || diverges_at_edge(own, other, power) ||
           (!growth.linear && others.size() == 1 &&
            in_closed_form(others[0], order) == Finiteness::infinite);
  });
  return others.size() > 1 && is_nearly_product(own)
             ? std::min(found, along_lines(own, others, growth))
             : found;
}

Verdict check_multivariate(const Pair& pair, Source source, Growth growth);

/// The verdicts on the multivariate factors that two independent joints have in the same place.
Verdict check_common_factors(const Pair& pair, Source source, Growth growth) {
  Verdict verdict;
  for (const IndependentFactor& p : pair.p.independent_factors()) {
    const auto factors = pair.q.independent_factors();
    const auto q = std::ranges::lower_bound(factors, p.start, {}, &IndependentFactor::start);
    if (p.model->dimension() == 1 || q == factors.end() || q->start != p.start ||
        q->model->dimension() != p.model->dimension()) {
      continue;
    }
    const Pair part{*p.model, *q->model};
    if (mass_outside(part, source)) {
      return {mass_somewhere_outside(source)};
    }
    const Verdict own = check_multivariate(part, source, growth);
    if (own.why_infinite) {
      return {divergent_tail(source, "")};
    }
    verdict.variance = std::max(verdict.variance, own.variance);
  }
  return verdict;
}

/// The verdicts on pairs of coordinates, whose corners are searched only in two dimensions.
Verdict check_coordinate_pairs(const Pair& pair, Source source, Growth growth) {
  Verdict verdict;
  const Index d = pair.p.dimension();
  const bool has_copula = copula_of(pair.p) != nullptr || copula_of(pair.q) != nullptr ||
                          pair[source].is_of(multivariate_t_family());
  // In many dimensions only near neighbours are taken.
  for (Index j = 1; has_copula && d > 2 && !growth.linear && j < std::min<Index>(d, 64); ++j) {
    for (Index i = std::max<Index>(j - 1 - 64 / d, 0); i < j; ++i) {
      const std::optional<AnyDistribution> p = marginal_over(pair.p, std::array{i, j});
      const std::optional<AnyDistribution> q = marginal_over(pair.q, std::array{i, j});
      Verdict own = p && q
                        ? check_multivariate({Access::model(*p), Access::model(*q)}, source, growth)
                        : Verdict{};
      if (own.why_infinite) {
        return own;
      }
      verdict.variance = std::max(verdict.variance, own.variance);
    }
  }
  return verdict;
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
  if (mean == Finiteness::unknown) {
    for (const auto check : {check_common_factors, check_coordinate_pairs}) {
      Verdict parts = check(pair, source, growth);
      if (parts.why_infinite) {
        return parts;
      }
      variance = std::max(variance, parts.variance);
    }
    for (const Model* component : flattened_components(pair[source])) {
      const InfiniteMoment moment = by_component(*component, pair[opposite(source)], growth);
      if (moment == InfiniteMoment::mean) {
        return {divergent_tail(source, "")};
      }
      variance = moment == InfiniteMoment::variance ? Finiteness::infinite : variance;
    }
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
