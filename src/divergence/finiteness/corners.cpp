// A place is given by -log of each marginal's tail probability, negated for a lower tail. The fall
// of a model there is -log of its mass nearby, to leading order.
#include "divergence/finiteness/corners.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "distributions/composite/composite.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "distributions/families/families.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline finiteness {
namespace {

/// The leading term of the log of a tail probability towards `end`.
std::optional<TailTerm> log_tail(const Model& marginal, double end, Tail tail) {
  std::optional<TailExpansion> terms = marginal.tail_expansion(end, tail);
  if (!terms) {
    return std::nullopt;
  }
  terms->push_back(power_law(std::isinf(end) ? 1 : -1));
  return leading_term(std::move(*terms));
}

/// The limit of the log of `other`'s tail over that of `own`'s, at an end of `own`. It is 0, which
/// proves nothing, if it is not known.
double tail_ratio(const SharedModel& own, const SharedModel& other, Tail tail) {
  if (!own || !other || !own->support_of(0) || !other->support_of(0)) {
    return 0;
  }
  const Interval range = other->support();
  const double end = tail == Tail::lower ? own->support().lower : own->support().upper;
  if (end != (tail == Tail::lower ? range.lower : range.upper)) {
    return range.lower < end && end < range.upper ? 0 : infinity;
  }
  const std::optional<TailTerm> a = log_tail(*own, end, tail);
  const std::optional<TailTerm> b = log_tail(*other, end, tail);
  if (!a || !b) {
    return 0;
  }
  const auto speed = [](const TailTerm& term) {
    return std::tie(term.rate, term.power, term.log_power);
  };
  if (speed(*a) != speed(*b)) {
    return speed(*a) < speed(*b) ? infinity : 0;
  }
  return static_cast<double>(b->coefficient / a->coefficient *
                             std::exp(b->log_factor - a->log_factor));
}

/// Empty if the dependence is not known.
std::optional<double> fall_at(const Model& model, double x, double y) {
  if (std::isinf(x) || std::isinf(y) || model.is_product()) {
    return std::abs(x) + std::abs(y);
  }
  if (const CopulaModel* copula = copula_of(model)) {
    return copula->corner_fall(x, y);
  }
  if (&model.canonical() != &model) {
    return fall_at(model.canonical(), x, y);
  }
  if (model.is_of(multivariate_t_family())) {
    return TCopula(0, model.argument(2).number()).detail_model().corner_fall(x, y);
  }
  if (model.is_of(multivariate_normal_family())) {
    const Covariance& covariance = covariance_of(model);
    const auto score = [](double place) {
      return std::copysign(std::sqrt(std::abs(place)), place);
    };
    return std::abs(x) +
           square((score(y) * std::sqrt(covariance(1, 1)) - score(x) * covariance.factor(1, 0)) /
                  covariance.factor(1, 1));
  }
  return std::nullopt;
}

/// The paths towards one corner, as the components of the other side see them.
struct CornerPaths {
  std::vector<const Model*> components;
  std::vector<std::array<double, 2>> places{};  ///< Of each component, where `own` is at (±1, ±1).

  /// The least fall of the components, where `own` is b times as far out in y as in x.
  [[nodiscard]] double least_fall(double b) const {
    double least = infinity;
    for (std::size_t k = 0; k < components.size(); ++k) {
      const double x = places[k][0];
      const double y = places[k][1] * b;
      // Whatever the dependence, a region has no more mass than either of its sides.
      least = std::min(least,
                       fall_at(*components[k], x, y).value_or(std::max(std::abs(x), std::abs(y))));
    }
    return least;
  }
};

}  // namespace

double steepest_corner(const Model& own, const Model& other) {
  if (own.dimension() != 2 || own.space_of(0) != Space::continuous ||
      own.space_of(1) != Space::continuous || !fall_at(own, 1, 1)) {
    return 0;
  }
  const auto sign = [](Tail tail) { return tail == Tail::lower ? -1.0 : 1.0; };
  std::vector<double> slopes{1e-9, 1e9};
  for (int k = -48; k <= 48; ++k) {
    slopes.push_back(std::exp2(k / 8.0));
  }
  double best = 0;
  for (const Tail first : {Tail::lower, Tail::upper}) {
    for (const Tail second : {Tail::lower, Tail::upper}) {
      CornerPaths paths{flattened_components(other)};
      for (const Model* component : paths.components) {
        paths.places.push_back(
            {sign(first) * tail_ratio(own.marginal_of(0), component->marginal_of(0), first),
             sign(second) * tail_ratio(own.marginal_of(1), component->marginal_of(1), second)});
      }
      for (const double b : slopes) {
        // Lower orders decide on which side of a hole's edge a path along it runs.
        const auto own_fall = [&](double slope) {
          return fall_at(own, sign(first), sign(second) * slope).value_or(infinity);
        };
        if (own_fall(b * (1 - 1e-6)) < infinity && own_fall(b * (1 + 1e-6)) < infinity) {
          best = std::fmax(best, paths.least_fall(b) / own_fall(b));
        }
      }
    }
  }
  return best;
}

}  // namespace relent::detail::inline finiteness
