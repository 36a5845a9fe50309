// A ray is t v for a unit vector v, in variables in which the first density falls as
// exp(-t^2 / 2). On a simplex the square of each variable is a multiple of -log x.
#include "divergence/finiteness/rays.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "distributions/composite/composite.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "distributions/families/families.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"
#include "relent/random.hpp"

namespace relent::detail::inline finiteness {
namespace {

/// A step of the search costs the square of the dimension.
constexpr Index most_ray_dimensions = 64;

/// A lower bound on how fast a component falls along v: the sum of the squares of y = rows v, each
/// with a weight for either sign, or only the largest of them.
struct Fall {
  SquareMatrix rows;
  std::vector<double> weights_below = std::vector<double>(rows.size(), 1);
  std::vector<double> weights_above = weights_below;
  bool is_sum = true;

  /// Also writes half the gradient.
  double at(const std::vector<double>& v, std::vector<double>& slope) const {
    const Index d = rows.size();
    std::ranges::fill(slope, 0.0);
    double value = 0;
    for (Index r = 0; r < d; ++r) {
      const double y = std::inner_product(v.begin(), v.end(), rows.data() + r * d, 0.0);
      const double weighted = y * (y < 0 ? weights_below : weights_above)[r];
      if (is_sum || weighted * y > value) {
        value = (is_sum ? value : 0) + weighted * y;
        for (Index c = 0; c < d; ++c) {
          slope[c] = (is_sum ? slope[c] : 0) + weighted * rows(r, c);
        }
      }
    }
    return value;
  }
};

/// Maximises the least of the falls over unit vectors whose coordinates lie in `cone`, by projected
/// subgradient ascent from random starts.
double greatest_least_fall(const std::vector<Fall>& falls, const std::vector<Interval>& cone,
                           int starts) {
  RandomStream stream(0);
  std::vector<double> v(cone.size());
  std::vector<double> slope(cone.size());
  std::vector<double> ascent(cone.size());
  double best = 0;
  for (int start = 0; start < starts; ++start) {
    stream.normal(v);
    for (std::size_t c = 0; c < v.size(); ++c) {
      v[c] = v[c] < cone[c].lower || v[c] > cone[c].upper ? -v[c] : v[c];
    }
    for (double step = 2; step > 1e-3; step *= 0.95) {
      for (std::size_t c = 0; c < v.size(); ++c) {
        v[c] = std::clamp(v[c], cone[c].lower, cone[c].upper);
      }
      const double length = std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.0));
      std::ranges::for_each(v, [=](double& each) { each /= length; });
      double least = infinity;
      for (const Fall& fall : falls) {
        if (const double value = fall.at(v, slope); !(value >= least) && !std::isnan(least)) {
          least = value;
          std::swap(ascent, slope);
        }
      }
      best = least > best ? least : best;
      if (!(least > 0 && least < infinity)) {
        break;
      }
      for (std::size_t c = 0; c < v.size(); ++c) {
        v[c] += step * ascent[c] / least;
      }
    }
  }
  return best;
}

/// The deviation of the normal whose log density falls as a marginal's does. It is 0 for a lighter
/// tail, inf for a heavier one, and NaN if it is not known.
double tail_deviation(const Model& model, Index coordinate, Tail tail) {
  const SharedModel marginal = model.marginal_of(coordinate);
  const std::optional<Interval> support = model.support_of(coordinate);
  if (!marginal || !support) {
    return not_a_number;
  }
  const double end = tail == Tail::lower ? support->lower : support->upper;
  if (std::isfinite(end)) {
    return 0;
  }
  const std::optional<TailExpansion> terms = marginal->tail_expansion(end, tail);
  if (!terms) {
    return not_a_number;
  }
  const TailTerm term = leading_term(*terms);
  if (term.rate > 0 || term.power != 2) {
    return term.rate > 0 || term.power > 2 ? 0 : infinity;
  }
  return static_cast<double>(1 / std::sqrt(-2 * term.coefficient * std::exp(term.log_factor)));
}

/// The fall of a component along x = basis v.
Fall fall_of(const Model& component, const SquareMatrix& basis) {
  const Index d = basis.size();
  Fall fall{basis};
  if (component.is_of(multivariate_normal_family())) {
    const Covariance& covariance = covariance_of(component);
    for (Index r = 0; r < d; ++r) {
      for (Index c = 0; c <= r; ++c) {
        for (Index k = c; k < r; ++k) {
          fall.rows(r, c) -= covariance.factor(r, k) * fall.rows(k, c);
        }
        fall.rows(r, c) /= covariance.factor(r, r);
      }
    }
    return fall;
  }
  // Whatever the dependence, a region has no more mass than any one of its sides.
  fall.is_sum = is_nearly_product(component);
  for (Index r = 0; r < d; ++r) {
    const double unit = basis(r, r) > 0 ? basis(r, r) : 1;
    for (Index c = 0; c <= r; ++c) {
      fall.rows(r, c) /= unit;
    }
    const auto weight = [&](Tail tail) {
      const double deviation = tail_deviation(component, r, tail);
      return std::isnan(deviation) ? 0 : std::min(square(unit / deviation), 1e30);
    };
    fall.weights_below[r] = weight(Tail::lower);
    fall.weights_above[r] = weight(Tail::upper);
  }
  return fall;
}

double steepest_ray_in_space(const Model& own, const std::vector<const Model*>& others) {
  const Index d = own.dimension();
  SquareMatrix basis(d);
  std::vector<Interval> cone(d, {-infinity, infinity});
  if (own.is_of(multivariate_normal_family())) {
    basis = SquareMatrix::of(
        d, [&](Index r, Index c) { return c <= r ? covariance_of(own).factor(r, c) : 0; });
  } else {
    // A ray keeps still in the coordinates whose tails are not like a normal's.
    for (Index c = 0; c < d; ++c) {
      const auto deviation = [&](Tail tail) {
        const double found = tail_deviation(own, c, tail);
        return std::isfinite(found) ? found : 0;
      };
      const double below = deviation(Tail::lower);
      const double above = deviation(Tail::upper);
      basis(c, c) = std::max(below, above);
      cone[c] = {below > 0 && below >= above ? -infinity : 0,
                 above > 0 && above >= below ? infinity : 0};
    }
    if (std::ranges::count(cone, Interval{0, 0}) == d) {
      return 0;
    }
  }
  std::vector<Fall> falls;
  falls.reserve(others.size());
  for (const Model* component : others) {
    falls.push_back(fall_of(*component, basis));
  }
  return greatest_least_fall(falls, cone, 8);
}

double steepest_ray_on_simplex(const Model& own, const std::vector<const Model*>& others) {
  const Index d = own.dimension();
  std::vector<Fall> falls;
  for (const Model* component : others) {
    if (!component->is_of(dirichlet_family())) {
      return 0;
    }
    const std::vector<double>& shapes = component->argument(0).vector();
    falls.push_back({SquareMatrix::of(d, [&](Index r, Index c) {
      return r == c ? std::sqrt(shapes[r] / own.argument(0).vector()[r]) : 0;
    })});
  }
  // The coordinates sum to 1, so one of them stays away from 0. In the squares of the variables the
  // problem is concave, and one start is enough.
  double best = 0;
  for (Index kept = 0; kept < d; ++kept) {
    std::vector<Interval> cone(d, {0, infinity});
    cone[kept] = {0, 0};
    best = std::max(best, greatest_least_fall(falls, cone, 1));
  }
  return best;
}

}  // namespace

double steepest_ray(const Model& own, const Model& other) {
  if (own.dimension() > most_ray_dimensions) {
    return 0;
  }
  if (own.is_of(dirichlet_family())) {
    return steepest_ray_on_simplex(own, flattened_components(other));
  }
  return own.is_of(multivariate_normal_family()) || is_nearly_product(own)
             ? steepest_ray_in_space(own, flattened_components(other))
             : 0;
}

bool is_nearly_product(const Model& model) {
  const CopulaModel* copula = copula_of(model);
  return model.is_product() || (copula != nullptr && &copula->kind() == &frank_kind());
}

}  // namespace relent::detail::inline finiteness
