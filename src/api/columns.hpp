#pragma once

#include <functional>
#include <span>

#include "estimators/samples/task.hpp"
#include "relent/compare.hpp"

// What `compare` and mutual information share: results column by column.
namespace relent::detail::inline api {

/// Some columns of a sample, with their names, or else their numbers in it as names.
Sample columns_of(const Sample& sample, std::span<const Index> columns);

/// The rows in a fixed random order, unless they form a chain. A table that is sorted by one column
/// would otherwise pass for a chain in a part that lacks it.
Sample shuffled_unless_chain(const Sample& sample);

/// Two samples with the same categories and rounding. A distribution gives seeded draws.
BySource<Sample> comparable_samples(const Side& p, const Side& q, std::uint64_t seed);

/// Runs several estimates in turn, under one seed and one report of progress.
class EstimateSequence {
 public:
  EstimateSequence(const EstimateOptions& options, Index count);
  EstimateSequence(const EstimateSequence&) = delete;
  EstimateSequence& operator=(const EstimateSequence&) = delete;

  template <class Work>
  auto next(const Work& work) {
    auto result = work(options_);
    monitor_.finish_pair();
    return result;
  }
  [[nodiscard]] std::uint64_t seed() const { return options_.seed.value_or(0); }

 private:
  ProgressMonitor monitor_;
  EstimateOptions options_;
};

/// Fills in the adjusted p-values.
void adjust_p_values(std::vector<ColumnEstimate>& columns);

/// The positions of the columns: first those that are significant at 5%, and within each part by
/// falling value.
std::vector<Index> largest_first(const std::vector<ColumnEstimate>& columns);
inline bool is_significant(const ColumnEstimate& column) { return column.adjusted_p_value <= 0.05; }

}  // namespace relent::detail::inline api
