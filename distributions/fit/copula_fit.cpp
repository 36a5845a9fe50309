// A copula's theta is found by a scan and then golden sections, because the maximum may be at the
// end of theta's range, or next to values at which a point leaves the support and the likelihood is
// 0.
#include <array>
#include <cmath>
#include <numbers>
#include <string>

#include "core/cancellation.hpp"
#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "core/text.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "distributions/fit/fit.hpp"
#include "math/arrays.hpp"
#include "relent/composite.hpp"

namespace relent::detail::inline fit {
namespace {

struct RankedBatch {
  Index size = 0;
  std::array<MarginalTails, 2> ranks;
  std::span<const double> weights;
};

std::vector<RankedBatch> rank_all(const std::vector<AnyDistribution>& marginals,
                                  const Observations& data) {
  std::vector<RankedBatch> batches;
  PointBuffer buffer(1);
  for_each_piece(data.size(), batch_size, [&](Index start, Index n) {
    RankedBatch& batch = batches.emplace_back();
    batch.size = n;
    batch.weights = data.weights.empty() ? data.weights : data.weights.subspan(start, n);
    for (Index k = 0; k < 2; ++k) {
      Points points = buffer.first(n);
      const std::span<double> values = points.values();
      const Interval support = marginals[k].support();
      for (Index i = 0; i < n; ++i) {
        values[i] = data.values[2 * (start + i) + k];
        if (values[i] < support.lower || values[i] > support.upper) {
          refuse("fit: " + format_number(values[i]) + " is outside the support of " +
                 marginals[k].spec());
        }
      }
      MarginalTails& ranks = batch.ranks[k];
      marginal_tails(Access::model(marginals[k]), points, ranks);
      // A fitted edge, such as a uniform's, lies on a point, which would decide the likelihood
      // alone. It gets the expected rank of the extreme of a sample.
      const double extreme = 1 / static_cast<double>(data.size() + 1);
      for (Index i = 0; i < n; ++i) {
        if (ranks.log_far[i] == -infinity) {
          ranks.lower[i] = ranks.lower[i] < 0.5 ? extreme : 1 - extreme;
          ranks.upper[i] = 1 - ranks.lower[i];
        }
      }
    }
  });
  return batches;
}

double log_likelihood(const Copula& copula, const std::vector<RankedBatch>& batches) {
  CompensatedSum sum;
  Batch terms;
  for (const RankedBatch& batch : batches) {
    cancellation_point();
    copula.detail_model().log_density(batch.size, batch.ranks[0], batch.ranks[1], terms);
    std::ranges::transform(batch.weights, terms.first(batch.size), +terms, std::multiplies());
    sum.add(weighted_sum(batch.size, terms, 1));
  }
  return std::isfinite(sum.value()) ? sum.value() : -infinity;
}

/// The copula of greatest likelihood for these two marginals.
Copula fit_theta(const CopulaKind& kind, const std::vector<AnyDistribution>& marginals,
                 const Observations& data) {
  const std::string name(kind.family.name);
  require_count(name, "the number of points to fit theta", data.size(), 2, limits::samples);
  const std::vector<RankedBatch> batches = rank_all(marginals, data);
  const auto copula_at = [&](double x) {
    const double theta = kind.theta_at(x);
    return kind.make(theta == 0 ? smallest_normal : theta);
  };
  const auto height = [&](double x) { return log_likelihood(copula_at(x), batches); };

  constexpr double step = 0.5;
  double best = kind.search_from;
  double best_height = height(best);
  const auto improves = [&](double x) {
    const double value = height(x);
    if (value <= best_height) {
      return false;
    }
    best = x;
    best_height = value;
    return true;
  };
  for (int i = 0; CopulaKind::search_to - i * step > kind.search_from; ++i) {
    improves(CopulaKind::search_to - i * step);
  }
  Interval bracket{std::max(best - step, kind.search_from),
                   std::min(best + step, CopulaKind::search_to)};
  while (bracket.upper - bracket.lower > 1e-9) {
    const double from = best;
    const bool upwards = bracket.upper - from > from - bracket.lower;
    double& ahead = upwards ? bracket.upper : bracket.lower;
    double& behind = upwards ? bracket.lower : bracket.upper;
    const double x = from + (2 - std::numbers::phi) * (ahead - from);
    if (improves(x)) {
      behind = from;
    } else {
      ahead = x;
    }
  }
  constexpr double margin = 1e-3;
  if (best > CopulaKind::search_to - margin ||
      (best < kind.search_from + margin && !kind.may_end_at_start)) {
    refuse("fit: the likelihood of " + name +
           " has no maximum, and still rises at theta = " + format_number(kind.theta_at(best)) +
           ": the data are more strongly dependent than this copula can describe");
  }
  return copula_at(best);
}

}  // namespace

// In two stages, each by maximum likelihood: the marginals, and then theta.
AnyDistribution fit_joint_copula(const Model& model, const Observations& data,
                                 const FixedParameters& fixed) {
  const Copula& copula = model.arguments()[1].copula();
  std::vector<AnyDistribution> marginals;
  for (Index i = 0; i < 2; ++i) {
    const std::vector<double> column = data.column(i);
    try {
      marginals.push_back(fit_marginal(model.arguments()[0].distributions()[i],
                                       {column, 1, data.weights}, fixed.within("marginals", i)));
    } catch (const std::invalid_argument& error) {
      refuse("joint_copula: marginals[" + std::to_string(i) + "]: " + error.what());
    }
  }
  const bool keeps_theta = fixed.within("copula").contains("theta");
  return JointCopula(
      marginals, keeps_theta ? copula : fit_theta(copula.detail_model().kind(), marginals, data));
}

}  // namespace relent::detail::inline fit
