#include "relent/compare.hpp"

#include <algorithm>

#include "api/columns.hpp"
#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "estimators/significance/p_values.hpp"

namespace relent {

Comparison compare(const Side& p, const Side& q, const CompareOptions& options) {
  using namespace detail;
  const std::optional<Sample>& data = p.sample() ? p.sample() : q.sample();
  if (!data || p.is_list() || q.is_list() || p.unnormalized() || q.unnormalized()) {
    refuse("compare needs two samples, or a sample and one distribution");
  }
  const Index dimension = data->dimension();
  EstimateSequence sequence(options.estimate, dimension > 1 ? dimension + 1 : 1);
  const auto between = [&](const Side& first, const Side& second) {
    return sequence.next([&](const EstimateOptions& own) {
      return estimate(options.divergence, first, second, own);
    });
  };
  // Only the classifier's error is wide enough at 0 to serve as a test.
  const auto by_classifier = [](const Estimate& result) {
    return result.method() == Method::classifier ? p_value_of_zero(result) : 1;
  };
  const Estimate joint = between(p, q);
  const BySource<Sample> samples = comparable_samples(p, q, sequence.seed());

  // Each divisor of a p-value below is that test's share of the level, and the shares sum to 1.
  std::vector<ColumnEstimate> columns;
  double least = 1;
  for (Index c = 0; c < dimension; ++c) {
    const BySource<Sample> own{columns_of(samples[Source::p], {&c, 1}),
                               columns_of(samples[Source::q], {&c, 1})};
    const Estimate result = dimension > 1 ? between(own[Source::p], own[Source::q]) : joint;
    const double p_value =
        std::min({1.0, p_value_of_equal_columns(own) / 0.9, by_classifier(result) / 0.1});
    least = std::min(least, p_value);
    columns.push_back({own[samples[Source::p].names().empty() ? Source::q : Source::p].names()[0],
                       {result, p_value}});
  }
  adjust_p_values(columns);
  if (dimension > 1) {
    const double of_pairs =
        p_value_of_equal_correlations(samples, thread_count(options.estimate.threads));
    least = std::min({1.0, least * static_cast<double>(dimension) / 0.6, of_pairs / 0.25,
                      by_classifier(joint) / 0.15});
  }
  return {{joint, least}, std::move(columns)};
}

}  // namespace relent
