#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "relent/types.hpp"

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

}  // namespace relent::cli
