#pragma once

#include <utility>
#include <vector>

#include "estimators/classifier/pooled_rows.hpp"
#include "estimators/samples/overlap.hpp"

namespace relent::detail::inline classifier {

/// The rows where one side is most likely against the other, which has few rows there.
class RatioTail {
 public:
  RatioTail(const PooledRows& rows, const std::vector<double>& log_ratios, Source source);

  /// The part of the side whose ratios are above those of all but `count` of the other's rows.
  [[nodiscard]] Unseen beyond(double count) const;
  /// What the log ratio may add to its mean by growing past the other side's last rows, where the
  /// models cannot follow it. It uses only the order of the models' ratios.
  [[nodiscard]] double unseen_growth() const;

 private:
  const PooledRows& rows_;
  Source source_;
  std::vector<std::pair<double, Index>> ranked_;  ///< Log ratios and their rows, largest first.
};

}  // namespace relent::detail::inline classifier
