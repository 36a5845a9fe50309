#include "estimators/classifier/pooled_rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

#include "core/parallel.hpp"
#include "distributions/model/sample.hpp"
#include "estimators/samples/dependence.hpp"
#include "estimators/samples/rows.hpp"
#include "estimators/samples/spread.hpp"
#include "math/arrays.hpp"

namespace relent::detail::inline classifier {
namespace {

/// Equal values share their middle rank.
std::vector<float> normal_scores(const std::vector<double>& values) {
  const std::vector<Index> order = sorted_order(values, 1, 0);
  const Index n = std::ssize(order);
  std::vector<double> scores(n);
  for (Index first = 0, end = 0; first < n; first = end) {
    while (end < n && values[order[end]] == values[order[first]]) {
      ++end;
    }
    for (Index i = first; i < end; ++i) {
      scores[order[i]] = static_cast<double>(first + end) / static_cast<double>(2 * n);
    }
  }
  normal_quantile_each(n, scores.data(), scores.data());
  return {scores.begin(), scores.end()};
}

/// Past about seven standard deviations, the scale is logarithmic.
std::vector<float> standardized(const std::vector<double>& values) {
  constexpr double linear = 7;
  const Spread spread = spread_of(values);
  std::vector<float> result(values.size());
  std::ranges::transform(values, result.begin(), [&](double x) {
    const double z = spread.standardise(x) / 1.5;
    return static_cast<float>(
        std::abs(z) < linear
            ? z
            : std::copysign(linear + std::log1p(std::min(std::abs(z) - linear, 1e6)), z));
  });
  return result;
}

/// A column of numbers is one feature. One of categories is the rank of each by its frequency, and
/// an indicator for each of the commonest.
std::vector<std::vector<double>> encoded(const BySource<Sample>& samples, Index column) {
  constexpr Index most_indicators = 24;
  std::vector<double> values = column_of(samples[Source::p], column);
  std::ranges::copy(column_of(samples[Source::q], column), std::back_inserter(values));
  const std::span<const std::string> labels = samples[Source::p].categories(column);
  const Index count = std::ssize(labels);
  if (count <= 2) {
    return {values};
  }
  std::vector<Index> frequencies(count);
  std::ranges::for_each(values, [&](double code) { ++frequencies[static_cast<Index>(code)]; });
  std::vector<Index> commonest = positions_below(count);
  std::ranges::sort(commonest, {}, [&](Index code) {
    return std::pair(-frequencies[code], std::string_view(labels[code]));
  });
  std::vector<Index> ranks(count);
  for (Index rank = 0; rank < count; ++rank) {
    ranks[commonest[rank]] = rank;
  }
  const Index indicators = std::min(count, most_indicators);
  std::vector features(indicators + (count > indicators ? 1 : 0),
                       std::vector<double>(values.size()));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Index rank = ranks[static_cast<Index>(values[i])];
    features[std::min(rank, indicators)][i] = rank < indicators ? 1 : static_cast<double>(rank);
  }
  return features;
}

/// The finaliser of SplitMix64.
std::uint64_t scrambled(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

}  // namespace

PooledRows::PooledRows(const BySource<Sample>& samples, BySource<double> times, Index threads,
                       std::optional<Clusters> clusters)
    : rows_of_p_(samples[Source::p].size()), times_(times) {
  for (const Source source : sources) {
    const Sample& sample = samples[source];
    effective_sizes_[source] = std::max(samples::effective_size(sample) / times[source], 1.0);
    for (Index row = 0; row < sample.size(); ++row) {
      weights_.push_back(weight_of(sample, row) / static_cast<double>(sample.size()));
    }
  }
  add_features(samples, threads);
  if (clusters) {
    order_ = positions_below(size());
    clusters_ = std::move(clusters->of_row);
    folds_ = std::move(clusters->folds);
    leakage_ = clusters->leakage;
    return;
  }
  clusters_.resize(size());
  cluster_independent_rows();
  for (const Source source : sources) {
    if (times[source] > 1) {
      cluster_chain(source);
    }
  }
}

void PooledRows::add_features(const BySource<Sample>& samples, Index threads) {
  std::vector<decltype(features_)> by_column(samples[Source::p].dimension());
  parallel_for(std::ssize(by_column), threads, [&](Index c) {
    for (const std::vector<double>& values : encoded(samples, c)) {
      if (std::ranges::adjacent_find(values, std::not_equal_to()) != values.end()) {
        by_column[c][0].push_back(normal_scores(values));
        by_column[c][1].push_back(standardized(values));
      }
    }
  });
  for (auto& kinds : by_column) {
    first_features_.push_back(width());
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      std::ranges::move(kinds[kind], std::back_inserter(features_[kind]));
    }
  }
}

void PooledRows::cluster_independent_rows() {
  // Sorting by a hash of the features shuffles the rows, and brings copies together.
  std::vector<std::pair<std::uint64_t, Index>> keys;
  for (Index row = 0; row < size(); ++row) {
    std::uint64_t key = 0;
    for (const std::vector<float>& feature : features_[0]) {
      key = scrambled(key + std::bit_cast<std::uint32_t>(feature[row]) + 1);
    }
    if (times_[side(row)] == 1) {
      keys.emplace_back(key, row);
    }
  }
  std::ranges::sort(keys);
  // A row that is commoner than this is a value of a discrete quantity, which models must learn.
  const Index most_copies = std::max(size() / 200, std::min<Index>(size() / 40, 8));
  for (auto run = keys.begin(); run != keys.end();) {
    const auto end = std::find_if(
        run, keys.end(), [key = run->first](const auto& each) { return each.first != key; });
    for (Index copy = end - run > most_copies ? 0 : end - run; copy < end - run; ++copy) {
      run[copy].first = scrambled(run[copy].first + copy);
    }
    run = end;
  }
  std::ranges::sort(keys);
  BySource<int> dealt{};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Index row = keys[i].second;
    if (i == 0 || keys[i].first != keys[i - 1].first) {
      folds_.push_back(dealt[side(row)]++ % fold_count);
    }
    clusters_[row] = cluster_count() - 1;
    order_.push_back(row);
  }
}

void PooledRows::cluster_chain(Source source) {
  const Index first = source == Source::p ? 0 : rows_of_p_;
  const Index count = source == Source::p ? rows_of_p_ : size() - rows_of_p_;
  const Index blocks = std::min<Index>(count, 32);
  leakage_ = std::max(leakage_, std::exp(-static_cast<double>(count) /
                                         (2 * static_cast<double>(blocks) * times_[source])));
  for (Index i = 0; i < count; ++i) {
    clusters_[first + i] = cluster_count() + i * blocks / count;
    order_.push_back(first + i);
  }
  for (Index block = 0; block < blocks; ++block) {
    folds_.push_back(static_cast<int>(block % fold_count));
  }
}

std::vector<double> PooledRows::gather(LogRatioEstimator::Features kind,
                                       std::span<const Index> rows) const {
  std::vector<double> values(rows.size() * width());
  for (Index c = 0; c < width(); ++c) {
    const std::vector<float>& feature = features_[static_cast<int>(kind)][c];
    for (std::size_t i = 0; i < rows.size(); ++i) {
      values[i * width() + c] = feature[rows[i]];
    }
  }
  return values;
}

}  // namespace relent::detail::inline classifier
