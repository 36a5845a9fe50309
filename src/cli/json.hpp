#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "relent/any_distribution.hpp"
#include "relent/approximate.hpp"
#include "relent/compare.hpp"
#include "relent/fit.hpp"
#include "relent/spec.hpp"
#include "relent/study.hpp"

// The results that commands print, and their form under --json, which is one line each.
namespace relent::cli {

/// What `relent describe` prints about a distribution.
struct Description {
  struct Moment {
    std::string_view name{};                      ///< Such as "mean".
    std::vector<std::optional<double>> values{};  ///< One per coordinate, absent if unknown.
  };

  std::string spec{};               ///< The distribution as text, such as "gamma(2.5, scale=2)".
  std::vector<Interval> support{};  ///< One interval per coordinate.
  std::vector<Moment> moments{};
  std::optional<double> entropy{};
};

/// One family's maximum-likelihood fit: a row of what `relent fit` prints.
struct Fitted : Fit {
  std::string family;  ///< The FAMILY argument, as it was written.
  Index n_free = 0;    ///< The number of parameters that were fitted.

  [[nodiscard]] double aic() const { return 2 * (static_cast<double>(n_free) - log_likelihood); }
};

std::string to_json(std::string_view name, const Estimate& estimate,
                    const std::vector<Warning>& file_warnings);
/// The mutual information of a sample. `columns` may be empty.
std::string to_json(const EstimateWithPValue& estimate, const std::vector<ColumnEstimate>& columns,
                    const std::vector<Warning>& file_warnings);
std::string to_json(const Divergence& divergence, const Comparison& comparison,
                    const std::vector<Warning>& file_warnings);
std::string to_json(std::string_view name, const Approximation& approximation);
std::string to_json(std::string_view name, const Study& study);
std::string to_json(const std::vector<Fitted>& fits);
std::string to_json(const Description& description);
std::string to_json(const std::vector<FamilyDescription>& all);

}  // namespace relent::cli
