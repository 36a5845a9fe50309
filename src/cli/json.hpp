#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "relent/any_distribution.hpp"
#include "relent/estimate.hpp"
#include "relent/spec.hpp"
#include "relent/study.hpp"

// The results that commands print, and their form under --json, which is one line each.
namespace relent::cli {

/// What `describe` shows. A vector has an item per coordinate, and an unknown value is absent.
struct Description {
  struct Moment {
    std::string_view name{};
    std::vector<std::optional<double>> values{};
  };

  std::string spec{};
  std::vector<Interval> support{};
  std::vector<Moment> moments{};
  std::optional<double> entropy{};
};

/// A row of what `fit` prints.
struct Fitted {
  /// The FAMILY argument, as it was written.
  std::string family;
  AnyDistribution distribution;
  double log_likelihood = 0;
  Index n_free = 0;

  [[nodiscard]] double aic() const { return 2 * (static_cast<double>(n_free) - log_likelihood); }
};

std::string to_json(std::string_view name, const Estimate& estimate,
                    const std::vector<Warning>& file_warnings);
std::string to_json(const Divergence& divergence, const Study& study);
std::string to_json(const std::vector<Fitted>& fits);
std::string to_json(const Description& description);
std::string to_json(const std::vector<FamilyDescription>& all);

}  // namespace relent::cli
