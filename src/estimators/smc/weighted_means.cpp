#include "estimators/smc/weighted_means.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "divergence/finiteness/supports.hpp"
#include "estimators/monte_carlo/diagnostics.hpp"
#include "estimators/smc/verdicts.hpp"
#include "math/batch.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline smc {
namespace {

/// Sums each point's influence on an estimate within its replicate.
class Influences {
 public:
  void add(Index point, double influence) {
    sums_[point % replicates] += influence;
    largest_ = std::max(largest_, std::abs(influence));
  }

  /// A region that no point has reached may hold a term like the largest, and the spread of the
  /// replicates cannot show that. So half the largest is added.
  [[nodiscard]] PairEstimate estimate(double value) const {
    const double mean = total_of(sums_) / replicates;
    double error = 0;
    for (const double sum : sums_) {
      error = std::hypot(error, sum - mean);
    }
    return {.value = value,
            .std_error = error * std::sqrt(replicates / (replicates - 1.0)) + largest_ / 2,
            .degrees_of_freedom = replicates - 1,
            .method = Method::smc};
  }

 private:
  std::array<double, replicates> sums_{};
  double largest_ = 0;
};

/// One side's part of the formula's integrals.
struct SideTerms {
  Vector weights{};  ///< They sum to 1.
  /// For each integral, each point's weight times its value, in units of e^log_scale.
  std::vector<Vector> terms{};
  std::vector<Scaled> means{};
  bool meets_no_mass = false;  ///< Whether the other side has none at a point of this one.
};

/// `offset` turns the difference of the log densities into that of the normalised ones.
SideTerms terms_of(const Formula& formula, Source source, const DrawnSide& side, double offset) {
  const auto n = std::ssize(side.log_other);
  SideTerms out{{side.draws->log_weights.begin(), side.draws->log_weights.begin() + n}};
  const double log_total = normalise_logs(out.weights);
  const double rate = formula.growth(source).rate;
  std::vector<Index> kept;
  Vector ratios;
  for (Index i = 0; i < n; ++i) {
    const double ratio = side.draws->log_density[i] - side.log_other[i] - offset;
    // A point without weight still counts if the integrand grows fast enough to make up for that.
    if (out.weights[i] > 0 ||
        (ratio < infinity && side.draws->log_weights[i] - log_total + rate * ratio > -300)) {
      kept.push_back(i);
      ratios.push_back(ratio);
      out.meets_no_mass = out.meets_no_mass || ratio == infinity;
    }
  }
  for (const auto& integrand : formula.integrands()) {
    Vector& terms = out.terms.emplace_back(n);
    Vector scales(n);
    double top = std::numeric_limits<double>::lowest();
    const Index count = integrand->draws_from(source) ? std::ssize(kept) : 0;
    for_each_piece(count, batch_size, [&](Index start, Index size) {
      Batch log_ratios;
      Batch room;
      std::copy_n(&ratios[start], size, +log_ratios);
      const ScaledValues found = integrand->sampled(source, size, log_ratios, room);
      for (Index k = 0; k < size; ++k) {
        const Index i = kept[start + k];
        terms[i] = found.values[k];
        scales[i] = found.log_scale + (side.draws->log_weights[i] - log_total);
        top = std::max(top, scales[i] + (terms[i] == 0 ? -infinity : 0));
      }
    });
    for (Index i = 0; i < n; ++i) {
      terms[i] *= terms[i] == 0 || std::isinf(terms[i]) ? 1 : std::exp(scales[i] - top);
    }
    out.means.push_back({total_of(terms), top});
  }
  return out;
}

/// The terms of both sides, and the divergence that they give.
struct Evaluation {
  std::array<SideTerms, 2> sides{};
  ValueAndGradient combined{};
};

/// `log_ratio` is the log of p's constant over q's.
Evaluation evaluate(const Formula& formula, const std::array<DrawnSide, 2>& sides,
                    double log_ratio) {
  Evaluation out;
  std::vector<Scaled> integrals(formula.integrands().size());
  for (int s = 0; s < 2; ++s) {
    if (formula.draws_from(sources[s])) {
      out.sides[s] = terms_of(formula, sources[s], sides[s], s == 0 ? log_ratio : -log_ratio);
      std::ranges::transform(integrals, out.sides[s].means, integrals.begin(), std::plus());
    }
  }
  out.combined = formula.value_of(integrals);
  return out;
}

/// The first-order effect of each of a side's points on the divergence, with the constants held.
Vector influences_of(const SideTerms& side, const ValueAndGradient& combined) {
  Vector influences(side.weights.size());
  for (std::size_t k = 0; k < side.terms.size(); ++k) {
    const Scaled& slope = combined.gradient[k];
    const double factor = Scaled{slope.value, slope.log_scale + side.means[k].log_scale}.plain();
    for (std::size_t i = 0; i < influences.size() && factor != 0; ++i) {
      influences[i] += factor * (side.terms[k][i] - side.weights[i] * side.means[k].value);
    }
  }
  return influences;
}

PairEstimate without_finite_value(const Formula& formula, const Evaluation& at) {
  PairEstimate result{.value = infinity, .method = Method::smc};
  for (int s = 0; s < 2 && result.warnings.empty(); ++s) {
    if (at.sides[s].meets_no_mass &&
        (!formula.growth(sources[s]).is_bounded() || formula.needs_overlap())) {
      result.warnings = {mass_somewhere_outside(sources[s])};
    }
  }
  if (result.warnings.empty()) {
    result.warnings = {{"overflow", "The value is inf because it is too large for a double."}};
  }
  return result;
}

}  // namespace

PairEstimate log_mean_weight(const Draws& draws) {
  Vector weights = draws.log_weights;
  const double log_total = normalise_logs(weights);
  Influences influences;
  const auto n = static_cast<double>(draws.size());
  for (Index i = 0; i < draws.size(); ++i) {
    influences.add(i, weights[i] - 1 / n);
  }
  return influences.estimate(log_total - std::log(n));
}

PairEstimate divergence_of_draws(const Formula& formula, const std::array<DrawnSide, 2>& sides) {
  std::array<Vector, 2> weights;
  double log_ratio = 0;
  for (int s = 0; s < 2; ++s) {
    if (!sides[s].is_normalized) {
      weights[s] = sides[s].draws->log_weights;
      log_ratio += (s == 0 ? 1 : -1) *
                   (normalise_logs(weights[s]) - std::log(static_cast<double>(weights[s].size())));
    }
  }
  const Evaluation at = evaluate(formula, sides, log_ratio);
  const double value = at.combined.value;
  if (!std::isfinite(value)) {
    return without_finite_value(formula, at);
  }
  constexpr double step = 1e-4;
  const double slope = (evaluate(formula, sides, log_ratio + step).combined.value - value) / step;

  // Both sides' replicates are summed in pairs, since one seed may have made them alike.
  Influences influences;
  std::optional<double> tail_index;
  double fewest = infinity;
  for (int s = 0; s < 2; ++s) {
    Vector own = influences_of(at.sides[s], at.combined);
    for (Index i = 0; i < std::ssize(own); ++i) {
      influences.add(i, own[i]);
      own[i] = std::abs(own[i]);
    }
    for (Index i = 0; i < std::ssize(weights[s]); ++i) {
      influences.add(i, (s == 0 ? slope : -slope) *
                            (weights[s][i] - 1 / static_cast<double>(weights[s].size())));
    }
    if (!own.empty()) {
      fewest = std::min(fewest, effective_size(at.sides[s].weights));
      tail_index = std::max(tail_index, heavy_tail_index(std::move(own)));
    }
  }
  PairEstimate result = influences.estimate(value);
  const double bound = formula.range().upper;
  if (bound < infinity && value > bound / 2) {
    // The sides may share a part of about 1/n in which neither has drawn.
    result.std_error = std::hypot(result.std_error, bound / fewest);
  } else if (tail_index && bound == infinity) {
    result.warnings.push_back(
        heavy_tail("a few draws decide it, and the Pareto k of its terms is " +
                   format_rounded(*tail_index, 2)));
  }
  return result;
}

}  // namespace relent::detail::inline smc
