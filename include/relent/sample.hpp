#pragma once

#include <memory>
#include <span>
#include <vector>

#include "relent/types.hpp"

namespace relent {

namespace limits {
inline constexpr Index sample_values = Index{1} << 28;
}  // namespace limits

/// Draws from a distribution that is not known: a table with a row per draw and a column per
/// coordinate. It is immutable, and its copies share the values.
class Sample {
 public:
  /// `values` holds one row after another. There must be at least one, and all must be finite.
  explicit Sample(std::vector<double> values, Index dimension = 1);
  // With no move, a sample is never left without values.
  Sample(const Sample&) = default;
  Sample& operator=(const Sample&) = default;

  /// The number of rows.
  [[nodiscard]] Index size() const { return static_cast<Index>(values_->size()) / dimension_; }
  [[nodiscard]] Index dimension() const { return dimension_; }
  [[nodiscard]] std::span<const double> values() const { return *values_; }

 private:
  std::shared_ptr<const std::vector<double>> values_;
  Index dimension_;
};

}  // namespace relent
