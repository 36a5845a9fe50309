#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relent/any_distribution.hpp"

namespace relent::detail::inline fit {

/// Points one after another, as `rvs` returns them.
struct Observations {
  std::span<const double> values;
  Index dimension = 1;

  [[nodiscard]] Index size() const { return std::ssize(values) / dimension; }
  [[nodiscard]] std::vector<double> column(Index coordinate) const;
};

/// The parameters of one distribution that a fit must leave as they are.
class FixedParameters {
 public:
  /// As in FitOptions::fixed.
  explicit FixedParameters(const std::optional<std::vector<std::string>>& paths);

  /// `usually` is the answer when the user has not said what is fixed.
  [[nodiscard]] bool holds(std::string_view name, bool usually = false) const;
  /// What is held inside the parameter `name`, or inside its item `index`.
  [[nodiscard]] FixedParameters within(std::string_view name,
                                       std::optional<Index> index = {}) const;

 private:
  /// Folded as `fold_name` does. An empty path holds everything.
  std::optional<std::vector<std::string>> paths_;
};

/// Fits a distribution that is part of another. A user's own class must be held whole.
AnyDistribution fit_part(const AnyDistribution& part, const Observations& data,
                         const FixedParameters& held);

}  // namespace relent::detail::inline fit
