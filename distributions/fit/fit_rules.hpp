#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace relent::detail::inline fit {

/// A family's parameters during a fit. Those that are held come with their values.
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
  explicit FitSample(std::vector<double> values);

  [[nodiscard]] std::span<const double> values() const { return values_; }
  [[nodiscard]] double least() const { return values_.front(); }
  [[nodiscard]] double most() const { return values_.back(); }
  /// Interpolated, so that 0.5 gives the usual median.
  [[nodiscard]] double quantile(double probability) const;
  [[nodiscard]] double mean() const;
  /// The root mean square of x - centre.
  [[nodiscard]] double deviation_about(double centre) const;
  /// The sample of |x - origin|.
  [[nodiscard]] FitSample distances_from(double origin) const;
  /// The sample of log((x - origin) / unit), for an origin that no point is below.
  [[nodiscard]] FitSample logs_from(double origin, double unit = 1) const;

 private:
  std::vector<double> values_;
};

/// What a continuous family knows about its own fit. The defaults serve, more slowly, for most.
struct FitRules {
  /// The last means that there is no local maximum, and no bound as an edge closes on a point.
  enum class Found { start, maximum, unbounded };

  /// Fills in as many as it likes of the values that are missing, and says whether they are the
  /// maximum itself, in which case none may be left out. Otherwise shapes that are left out start
  /// at 1, or 0 if they are signed, and loc and scale start by matching quartiles.
  ///
  /// If the support starts at loc and loc is free, this is called once without loc, when it need
  /// do nothing, and then with each loc that is tried. No point is ever below a given loc of such a
  /// family. Degenerate data need no care: a value that is not valid leads to a refusal.
  Found (*estimate)(const FitSample& data, FitValues& values) = nullptr;
  /// Unless it is set: loc if the support has a lower edge, and scale too if it has both edges.
  std::optional<std::vector<std::string_view>> usually_held{};
  /// The shapes that need not be positive. Only these may move an edge of the standard support.
  std::vector<std::string_view> signed_shapes{};
  /// Whether a shape that grows without end leads to a distribution, as df leads to the normal. If
  /// the likelihood rises all the way, the fit is a member that data cannot tell from that limit.
  bool has_limit_in_shape = false;
};

}  // namespace relent::detail::inline fit
