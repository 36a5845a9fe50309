#pragma once

#include <array>
#include <vector>

#include "estimators/samples/task.hpp"
#include "relent/log_ratio.hpp"

namespace relent::detail::inline classifier {

inline constexpr int fold_count = 4;

/// Which rows depend on each other, where the caller knows that.
struct Clusters {
  std::vector<Index> of_row{};
  std::vector<int> folds{};  ///< By cluster.
  double leakage = 0;
};

/// The rows of p and then those of q, as the features that models see and in folds. No feature
/// depends on which sample a row came from.
class PooledRows {
 public:
  /// `times` are the samples' autocorrelation times. With `clusters`, the rows keep their order.
  PooledRows(const BySource<Sample>& samples, BySource<double> times, Index threads,
             std::optional<Clusters> clusters = std::nullopt);

  [[nodiscard]] Index size() const { return std::ssize(weights_); }
  [[nodiscard]] Index width() const { return std::ssize(features_[0]); }  ///< Features in a row.
  /// How many of those are from the columns before this one.
  [[nodiscard]] Index features_before(Index column) const { return first_features_[column]; }
  [[nodiscard]] Source side(Index row) const { return row < rows_of_p_ ? Source::p : Source::q; }
  /// The row's share of its own sample's weight.
  [[nodiscard]] double weight(Index row) const { return weights_[row]; }
  /// How many independent rows of equal weight a sample is worth.
  [[nodiscard]] double effective_size(Source source) const { return effective_sizes_[source]; }
  [[nodiscard]] double autocorrelation_time(Source source) const { return times_[source]; }

  /// Rows that depend on each other form a cluster, which lies in one fold: a block of a Markov
  /// chain, or a few copies of a row.
  [[nodiscard]] Index cluster(Index row) const { return clusters_[row]; }
  [[nodiscard]] Index cluster_count() const { return std::ssize(folds_); }
  [[nodiscard]] int fold(Index row) const { return folds_[clusters_[row]]; }
  /// The share of a difference that may be only what a chain's blocks tell of their neighbours.
  [[nodiscard]] double leakage() const { return leakage_; }
  /// Every row, in an order that is random but for a chain's, and is the same for any order given.
  [[nodiscard]] const std::vector<Index>& order() const { return order_; }

  /// The features of some rows, row after row.
  [[nodiscard]] std::vector<double> gather(LogRatioEstimator::Features kind,
                                           std::span<const Index> rows) const;

 private:
  void add_features(const BySource<Sample>& samples, Index threads);
  void cluster_independent_rows();
  void cluster_chain(Source source);

  Index rows_of_p_;
  BySource<double> times_;
  BySource<double> effective_sizes_{};
  std::vector<double> weights_;
  /// By kind and then by feature, a value for each row.
  std::array<std::vector<std::vector<float>>, 2> features_;
  std::vector<Index> first_features_;  ///< By column.
  std::vector<Index> order_;
  std::vector<Index> clusters_;
  std::vector<int> folds_;  ///< By cluster.
  double leakage_ = 0;
};

}  // namespace relent::detail::inline classifier
