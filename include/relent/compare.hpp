#pragma once

#include <iosfwd>
#include <string>
#include <utility>
#include <vector>

#include "relent/estimate.hpp"

namespace relent {

/// An estimate from samples, with a test of whether the true value is 0.
class EstimateWithPValue : public Estimate {
 public:
  /// If the true value is 0, this is below any level a with a chance of at most about a.
  [[nodiscard]] double p_value() const { return p_value_; }

  // For the library, and not part of the interface.
  EstimateWithPValue(Estimate estimate, double p_value)
      : Estimate(std::move(estimate)), p_value_(p_value) {}

 private:
  double p_value_;
};

struct ColumnEstimate {
  /// The sample's name for the column, or else its number from 1.
  std::string name{};
  EstimateWithPValue estimate;
  /// Holm's, which allows for the number of columns.
  double adjusted_p_value = 1;
};

struct Comparison {
  EstimateWithPValue joint;
  /// In the samples' order.
  std::vector<ColumnEstimate> columns{};
};

struct CompareOptions {
  Divergence divergence = Divergence::js();
  EstimateOptions estimate{};
};

/// Whether two samples, or a sample and a distribution, differ: as wholes, and in which columns.
Comparison compare(const Side& p, const Side& q, const CompareOptions& options = {});

/// For people. A table has the significant columns first, and within each part the largest.
std::ostream& operator<<(std::ostream& out, const EstimateWithPValue& estimate);
std::ostream& operator<<(std::ostream& out, const std::vector<ColumnEstimate>& columns);
std::ostream& operator<<(std::ostream& out, const Comparison& comparison);

/// An SVG document with both sides of up to six columns that differ, or else of the farthest one.
std::string to_svg(const Comparison& comparison, const Side& p, const Side& q);

}  // namespace relent
