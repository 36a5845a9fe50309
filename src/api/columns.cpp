#include "api/columns.hpp"

#include <algorithm>

#include "distributions/model/sample.hpp"
#include "estimators/samples/dependence.hpp"
#include "estimators/samples/preparation.hpp"
#include "estimators/samples/rounding.hpp"
#include "estimators/samples/rows.hpp"
#include "estimators/significance/p_values.hpp"

namespace relent::detail::inline api {

Sample columns_of(const Sample& sample, std::span<const Index> columns) {
  SampleOptions options{.weights = {sample.weights().begin(), sample.weights().end()}};
  for (const Index c : columns) {
    const bool has_name = !sample.names().empty() && !sample.names()[c].empty();
    options.names.push_back(has_name ? sample.names()[c] : std::to_string(c + 1));
    options.categories.emplace_back(sample.categories(c).begin(), sample.categories(c).end());
  }
  std::vector<double> values;
  values.reserve(sample.size() * columns.size());
  for (Index row = 0; row < sample.size(); ++row) {
    for (const Index c : columns) {
      values.push_back(sample.values()[row * sample.dimension() + c]);
    }
  }
  return {std::move(values), std::ssize(columns), std::move(options)};
}

Sample shuffled_unless_chain(const Sample& sample) {
  if (autocorrelation_of(sample).time > 1) {
    return sample;
  }
  const std::vector<Index> order = random_order(sample.size(), RandomStream(0));
  std::vector<double> weights(order.size());
  std::ranges::transform(order, weights.begin(), [&](Index row) { return weight_of(sample, row); });
  return picked(sample, order, std::move(weights));
}

BySource<Sample> comparable_samples(const Side& p, const Side& q, std::uint64_t seed) {
  const auto sample_of = [&](const Side& side, const Side& other) {
    if (const std::optional<Sample>& sample = side.sample()) {
      return shuffled_unless_chain(without_weightless_rows(*sample));
    }
    const std::optional<Sample>& data = other.sample();
    const Index size = data ? data->size() : 0;
    const AnyDistribution& distribution = side.distributions()[0];
    std::vector<double> draws =
        distribution.rvs(std::clamp<Index>(8 * size, 1000, std::max<Index>(size, 16'384)),
                         RandomStream(seed).child(1)());
    std::ranges::for_each(draws,
                          [](double& x) { x = std::clamp(x, -largest_double, largest_double); });
    return Sample(std::move(draws), distribution.dimension(),
                  {.names = data ? options_of(*data).names : std::vector<std::string>()});
  };
  BySource<Sample> samples{sample_of(p, q), sample_of(q, p)};
  std::vector<Warning> unused;
  share_categories(samples);
  share_rounding(samples, unused);
  return samples;
}

EstimateSequence::EstimateSequence(const EstimateOptions& options, Index count)
    : monitor_(options.progress, count), options_(options) {
  options_.seed = options.seed ? *options.seed : fresh_seed();
  options_.progress = [this](const Progress& progress) {
    monitor_.report(progress.fraction);
    return !monitor_.stopped();
  };
}

void adjust_p_values(std::vector<ColumnEstimate>& columns) {
  std::vector<double> p_values(columns.size());
  std::ranges::transform(columns, p_values.begin(),
                         [](const ColumnEstimate& column) { return column.estimate.p_value(); });
  p_values = holm_adjusted(p_values);
  for (std::size_t c = 0; c < columns.size(); ++c) {
    columns[c].adjusted_p_value = p_values[c];
  }
}

std::vector<Index> largest_first(const std::vector<ColumnEstimate>& columns) {
  std::vector<Index> order = positions_below(std::ssize(columns));
  std::ranges::stable_sort(order, std::greater(), [&](Index c) {
    return std::pair(is_significant(columns[c]), columns[c].estimate.value());
  });
  return order;
}

}  // namespace relent::detail::inline api
