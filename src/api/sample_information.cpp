// Mutual information from samples.
#include <algorithm>
#include <cmath>

#include "api/columns.hpp"
#include "api/information.hpp"
#include "api/options.hpp"
#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "distributions/model/sample.hpp"
#include "engine/range.hpp"
#include "engine/result.hpp"
#include "estimators/information/shuffled_pairs.hpp"
#include "estimators/samples/preparation.hpp"
#include "estimators/samples/rows.hpp"
#include "estimators/significance/p_values.hpp"

namespace relent {
namespace detail::inline api {
namespace {

constexpr Index most_information_columns = 512;

/// The columns of x, of y and of what is given, side by side, and which are which.
std::pair<Sample, Coordinates> side_by_side(const Sample& x, const Sample& y,
                                            const std::optional<Sample>& given) {
  Coordinates parts;
  SampleOptions options;
  std::vector<const Sample*> samples;
  const auto add = [&](const Sample& sample, const std::string& name, std::vector<Index>& part) {
    if (sample.size() != x.size()) {
      refuse("mutual information pairs up rows, but x has " + std::to_string(x.size()) + " and " +
             name + " has " + std::to_string(sample.size()));
    }
    if (options.weights.empty()) {
      options.weights.assign(sample.weights().begin(), sample.weights().end());
    } else if (!sample.weights().empty() &&
               !std::ranges::equal(options.weights, sample.weights())) {
      refuse("mutual information needs one weight for each row, but " + name +
             " has other weights");
    }
    for (Index c = 0; c < sample.dimension(); ++c) {
      part.push_back(std::ssize(options.names));
      const bool has_name = !sample.names().empty() && !sample.names()[c].empty();
      options.names.push_back(has_name ? sample.names()[c] : name + std::to_string(c + 1));
      options.categories.emplace_back(sample.categories(c).begin(), sample.categories(c).end());
    }
    samples.push_back(&sample);
  };
  add(x, "x", parts.x);
  add(y, "y", parts.y);
  if (given) {
    add(*given, "given", parts.given);
  }
  std::vector<double> values;
  for (Index row = 0; row < x.size(); ++row) {
    for (const Sample* sample : samples) {
      std::ranges::copy(sample->values().subspan(row * sample->dimension(), sample->dimension()),
                        std::back_inserter(values));
    }
  }
  const Index width = std::ssize(options.names);
  return {shuffled_unless_chain(
              without_weightless_rows({std::move(values), width, std::move(options)})),
          parts};
}

Estimate by_shuffled_pairs(const Sample& table, const std::vector<Index>& x,
                           const std::vector<Index>& y, const Divergence& divergence,
                           const EstimateOptions& options) {
  const Sample joint = columns_of(table, joined(x, y));
  require_count("mutual information", "the number of rows", joint.size(), 16,
                limits::sample_values);
  require_count("mutual information", "the number of columns", joint.dimension(), 2,
                most_information_columns);
  Operand operand{.sample = &joint, .name = "the sample"};
  std::vector<Warning> warnings;
  warn_of_dependence(operand, warnings);
  ProgressMonitor monitor(options.progress, 1);
  const Index threads = check_options(options, true).threads;
  const ThreadLimit limit(threads);
  PairEstimate result = estimate_by_shuffled_pairs(
      {divergence.detail_formula(), joint, std::ssize(x), operand.autocorrelation_time, threads,
       monitor, options.log_ratio_estimators});
  result.warnings.insert(result.warnings.begin(), warnings.begin(), warnings.end());
  if (monitor.stopped()) {
    result.warnings.push_back(
        {"interrupted", "The work was stopped, and this is a rough estimate."});
  }
  result.n_samples = joint.size();
  widen_to_meet(divergence.detail_formula().range(), result);
  EstimateData data = reduce({result}, Reduction::sum);
  data.seed = options.seed.value_or(0);
  return to_estimate(std::move(data));
}

/// I(x; y | z) = H(x, z) + H(y, z) - H(x, y, z) - H(z).
Estimate by_entropies(const Sample& table, const Coordinates& parts,
                      const EstimateOptions& options) {
  EstimateSequence sequence(options, parts.given.empty() ? 3 : 4);
  const auto of = [&](const std::vector<Index>& columns) {
    Estimate found = sequence.next(
        [&](const EstimateOptions& own) { return entropy(columns_of(table, columns), own); });
    if (!std::isfinite(found.value())) {
      refuse("mutual information by " + std::string(to_string(options.method)) +
             " needs finite entropies; use classifier. " + found.warnings().back().message);
    }
    return found;
  };
  const std::vector added{of(joined(parts.x, parts.given)), of(joined(parts.y, parts.given))};
  std::vector taken{of(joined(joined(parts.x, parts.y), parts.given))};
  if (!parts.given.empty()) {
    taken.push_back(of(parts.given));
  }
  return difference_of(added, taken);
}

EstimateWithPValue tested_information(const Sample& table, const Coordinates& parts,
                                      const Divergence& divergence,
                                      const EstimateOptions& options) {
  const Index threads = check_options(options, true).threads;
  const bool is_classifier =
      options.method == Method::automatic || options.method == Method::classifier;
  if (!is_classifier) {
    require_kl(divergence, "the method " + std::string(to_string(options.method)));
  } else if (options.neighbors) {
    refuse("options: neighbors is for knn and knn-textbook, but the method is classifier");
  }
  const Estimate result =
      is_classifier ? by_chain_rule(parts, divergence, options,
                                    [&](const auto& x, const auto& y, const EstimateOptions& own) {
                                      return by_shuffled_pairs(table, x, y, divergence, own);
                                    })
                    : by_entropies(table, parts, options);
  if (!parts.given.empty()) {
    return {result, p_value_of_zero(result)};
  }
  // The divisors are the two tests' shares of the level.
  const double by_pairs = p_value_of_independence(columns_of(table, joined(parts.x, parts.y)),
                                                  std::ssize(parts.x), threads);
  return {result,
          std::min({1.0, by_pairs / 0.8, is_classifier ? p_value_of_zero(result) / 0.2 : 1})};
}

}  // namespace
}  // namespace detail::inline api

EstimateWithPValue mutual_information(const Sample& x, const Sample& y,
                                      const MutualInformationOptions& options) {
  const auto [table, parts] = detail::side_by_side(x, y, options.given);
  return detail::tested_information(table, parts, options.divergence, options.estimate);
}

std::vector<ColumnEstimate> mutual_information_by_column(const Sample& x, const Sample& y,
                                                         const MutualInformationOptions& options) {
  using namespace detail;
  const std::pair<Sample, Coordinates> all = side_by_side(x, y, options.given);
  EstimateSequence sequence(options.estimate, x.dimension());
  std::vector<ColumnEstimate> columns;
  for (const Index c : all.second.x) {
    columns.push_back(
        {columns_of(x, {&c, 1}).names()[0], sequence.next([&](const EstimateOptions& own) {
           return tested_information(all.first, {{c}, all.second.y, all.second.given},
                                     options.divergence, own);
         })});
  }
  adjust_p_values(columns);
  return columns;
}

}  // namespace relent
