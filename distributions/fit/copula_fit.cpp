// A copula joint is fitted in two stages, the marginals and then the copula, and is then refined.
#include <array>
#include <cmath>
#include <numeric>
#include <string>

#include "core/cancellation.hpp"
#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "core/text.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "distributions/fit/fit.hpp"
#include "distributions/fit/refinement.hpp"
#include "math/arrays.hpp"
#include "math/maximise.hpp"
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
        values[i] = data.values[data.dimension * (start + i) + k];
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

/// The Archimedean copula of greatest likelihood for the first two marginals.
Copula fit_theta(const CopulaKind& kind, const std::vector<AnyDistribution>& marginals,
                 const Observations& data) {
  const std::string name(kind.family.name);
  require_count(name, "the number of points to fit theta", data.size(), 2, limits::samples);
  const std::vector<RankedBatch> batches = rank_all(marginals, data);
  const auto copula_at = [&](double x) {
    const double theta = kind.theta_at(x);
    return kind.make({theta == 0 ? smallest_normal : theta});
  };
  const auto height = [&](double x) { return log_likelihood(copula_at(x), batches); };

  const double best = golden_section_maximum(height, {kind.search_from, CopulaKind::search_to});
  constexpr double margin = 1e-3;
  if (best > CopulaKind::search_to - margin ||
      (best < kind.search_from + margin && !kind.may_end_at_start)) {
    refuse("fit: the likelihood of " + name +
           " has no maximum, and still rises at theta = " + format_number(kind.theta_at(best)) +
           ": the data are more strongly dependent than this copula can describe");
  }
  return copula_at(best);
}

/// The correlations of the normal scores, as a value of the same kind as `corr`.
ParameterValue score_correlations(const std::vector<AnyDistribution>& marginals,
                                  const Observations& data, const ParameterValue& corr) {
  const Index d = data.dimension;
  require_count("fit", "the number of points to fit corr", data.size(), d + 1, limits::samples);
  const double extreme = 1 / static_cast<double>(data.size() + 1);
  Matrix scores;
  for (Index c = 0; c < d; ++c) {
    std::vector<double>& z = scores.emplace_back(marginals[c].cdf(data.column(c)));
    for (Index i = 0; i < data.size(); ++i) {
      z[i] = normal_quantile(z[i] > 0 && z[i] < 1 ? z[i] : std::clamp(z[i], extreme, 1 - extreme)) *
             std::sqrt(data.weight(i));
    }
    const double length = std::sqrt(std::inner_product(z.begin(), z.end(), z.begin(), 0.0));
    std::ranges::for_each(z, [=](double& each) { each /= length; });
  }
  double sum = 0;
  const Matrix found = symmetric_matrix(d, [&](Index i, Index j) {
    const double r = std::inner_product(scores[i].begin(), scores[i].end(), scores[j].begin(), 0.0);
    sum += i == j ? 0 : 2 * r;
    return i == j ? 1 : r;
  });
  return corr.kind() == ParameterValue::Kind::matrix ? ParameterValue(found)
                                                     : sum / static_cast<double>(d * (d - 1));
}

/// The second stage, or for more than two coordinates or a t copula a start for it.
Copula fit_copula(const Copula& given, const std::vector<AnyDistribution>& marginals,
                  const Observations& data, const FixedParameters& fixed) {
  const CopulaModel& copula = given.detail_model();
  Arguments arguments = copula.arguments();
  if (!copula.is_elliptical()) {
    if (fixed.contains("theta")) {
      return given;
    }
    const Copula found = fit_theta(copula.kind(), marginals, data);
    const double least = copula.kind().may_end_at_start ? 1.05 : 0.05;
    return data.dimension == 2
               ? found
               : copula.kind().make({std::max(found.detail_model().theta(), least)});
  }
  if (!fixed.contains("corr")) {
    arguments[0] = score_correlations(marginals, data, arguments[0]);
  }
  if (arguments.size() > 1 && !fixed.contains("df")) {
    const auto likelihood = [&](double log_df) {
      return mean_log_likelihood(JointCopula(marginals, TCopula(arguments[0], std::exp(log_df))),
                                 data);
    };
    arguments[1] = std::exp(golden_section_maximum(likelihood, {-1, 6}));
  }
  return copula.kind().make(arguments);
}

}  // namespace

AnyDistribution fit_joint_copula(const Model& model, const Observations& data,
                                 const FixedParameters& fixed) {
  std::vector<AnyDistribution> marginals;
  for (Index i = 0; i < data.dimension; ++i) {
    const std::vector<double> column = data.column(i);
    try {
      marginals.push_back(fit_marginal(model.argument(0).distributions()[i],
                                       {column, 1, data.weights}, fixed.within("marginals", i)));
    } catch (const std::invalid_argument& error) {
      refuse("joint_copula: marginals[" + std::to_string(i) + "]: " + error.what());
    }
  }
  const AnyDistribution staged = JointCopula(
      marginals, fit_copula(model.argument(1).copula(), marginals, data, fixed.within("copula")));
  return refine_fit(staged, data, fixed).value_or(staged);
}

}  // namespace relent::detail::inline fit
