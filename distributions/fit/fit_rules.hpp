#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/compensated_sum.hpp"
#include "distributions/model/family.hpp"

namespace relent::detail::inline fit {

/// A family's parameters during a fit. Those that are fixed come with their values.
struct FitValues {
  std::vector<std::optional<double>> shapes{};
  std::optional<double> loc{};
  std::optional<double> scale{};
};

/// Gives a parameter a value unless it has one, and returns the value that it then has.
inline double fill(std::optional<double>& parameter, double value) {
  parameter = parameter.value_or(value);
  return *parameter;
}

/// Data in increasing order. A fit first moves and scales them, along with loc and scale, so that
/// typical values are near 1.
class FitSample {
 public:
  /// The weights are as those of Observations.
  explicit FitSample(std::vector<double> values, std::vector<double> weights = {});

  [[nodiscard]] std::span<const double> values() const { return values_; }
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }
  [[nodiscard]] double least() const { return values_.front(); }
  [[nodiscard]] double most() const { return values_.back(); }
  /// The sample quantile, interpolated so that 0.5 gives the usual median.
  [[nodiscard]] double quantile(double probability) const;
  [[nodiscard]] double mean() const;
  /// The weighted mean of `term(x)`.
  template <class Term>
  [[nodiscard]] double mean_of(const Term& term) const {
    CompensatedSum sum;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      sum.add(weights_.empty() ? term(values_[i]) : weights_[i] * term(values_[i]));
    }
    return sum.value() / static_cast<double>(values_.size());
  }
  /// The root mean square of x - centre.
  [[nodiscard]] double deviation_about(double centre) const;
  /// Returns the values |x - origin|, sorted.
  [[nodiscard]] FitSample distances_from(double origin) const;
  /// Returns the values log((x - origin) / unit), sorted. No point may be below `origin`.
  [[nodiscard]] FitSample logs_from(double origin, double unit = 1) const;

 private:
  std::vector<double> values_;
  std::vector<double> weights_;
};

/// How to fit one continuous family. The defaults serve, more slowly, for most.
struct FitRules {
  /// What `estimate` found: a start for the search, the maximum itself, or that the likelihood has
  /// no local maximum and grows without bound as an edge closes on a point.
  enum class Found { start, maximum, unbounded };

  /// Estimates any of the parameters missing from `values`, and says whether they are the
  /// likelihood's maximum itself, in which case none may be left out. Otherwise shapes that are
  /// left out start at 1, or 0 if they are signed, and loc and scale start by matching quartiles.
  ///
  /// If the support starts at loc and loc is free, this is called once without loc, when it need
  /// do nothing, and then with each loc that is tried. No point is ever below a given loc of such a
  /// family. Degenerate data need no care: a value that is not valid leads to a refusal.
  Found (*estimate)(const FitSample& data, FitValues& values) = nullptr;
  /// The parameters that are fixed when the user names none. If this is not set, they are loc if
  /// the support has a lower edge, and scale too if it has both edges.
  std::optional<std::vector<std::string_view>> fixed_by_default{};
  /// The shapes that need not be positive. Only these may move an edge of the standard support.
  std::vector<std::string_view> signed_shapes{};
  /// Whether a shape that grows without end leads to a distribution, as df leads to the normal. If
  /// the likelihood rises all the way, data cannot tell the fit from that limit.
  bool has_limit_in_shape = false;
  /// Whether the support starts at loc, and the likelihood rises with loc up to the least point.
  bool has_loc_on_least_point = false;
};

/// The rules of a family with loc and scale. One that is not listed gets the defaults.
FitRules fit_rules(const Family& family);

/// FitRules::estimate for the generalized extreme value family: fills in missing `values`.
FitRules::Found estimate_generalized_extreme(const FitSample& data, FitValues& values);
/// FitRules::estimate for the triangular family: fills in missing `values`.
FitRules::Found estimate_triangular(const FitSample& data, FitValues& values);
/// FitRules::estimate for the truncated normal family: fills in missing `values`.
FitRules::Found estimate_truncated_normal(const FitSample& data, FitValues& values);

}  // namespace relent::detail::inline fit
