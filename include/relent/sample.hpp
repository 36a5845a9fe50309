#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "relent/types.hpp"

namespace relent {

namespace limits {
inline constexpr Index sample_values = Index{1} << 28;
}  // namespace limits

/// What a table may have beside its values. Each list may be left empty.
struct SampleOptions {
  /// One for each row, at any scale. None may be negative.
  std::vector<double> weights{};
  /// One for each column. Messages use them, but two samples still pair their columns in order.
  std::vector<std::string> names{};
  /// For each column, the labels of its categories, or none if it holds numbers. A value there is a
  /// position among the labels, from 0. Two samples match their categories by label.
  std::vector<std::vector<std::string>> categories{};
};

/// Draws from a distribution that is not known: a table with a row per draw and a column per
/// coordinate. It is immutable, and its copies share the values.
class Sample {
 public:
  /// `values` holds one row after another. There must be at least one, and all must be finite.
  explicit Sample(std::vector<double> values, Index dimension = 1);
  Sample(std::vector<double> values, Index dimension, SampleOptions options);
  // With no move, a sample is never left without values.
  Sample(const Sample&) = default;
  Sample& operator=(const Sample&) = default;

  /// The number of rows.
  [[nodiscard]] Index size() const { return static_cast<Index>(values_->size()) / dimension_; }
  [[nodiscard]] Index dimension() const { return dimension_; }
  [[nodiscard]] std::span<const double> values() const { return *values_; }
  /// These three are empty if they were not given.
  [[nodiscard]] std::span<const double> weights() const { return options_->weights; }
  [[nodiscard]] std::span<const std::string> names() const { return options_->names; }
  [[nodiscard]] std::span<const std::string> categories(Index column) const {
    return options_->categories.empty() ? std::span<const std::string>()
                                        : options_->categories.at(column);
  }

 private:
  std::shared_ptr<const std::vector<double>> values_;
  std::shared_ptr<const SampleOptions> options_;
  Index dimension_;
};

}  // namespace relent
