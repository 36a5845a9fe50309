#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/checks.hpp"
#include "relent/nn/trainer.hpp"

namespace relent::nn {

Schedule cosine_schedule(Index epochs) {
  detail::require_count("cosine_schedule", "epochs", epochs, 1, limits::samples);
  return [epochs](Index epoch) {
    const double done = std::min(static_cast<double>(epoch) / static_cast<double>(epochs), 1.0);
    return 0.5 * (1 + std::cos(std::numbers::pi * done));
  };
}

Schedule step_schedule(Index epochs, double factor) {
  detail::require_count("step_schedule", "epochs", epochs, 1, limits::samples);
  detail::require_positive("step_schedule", "factor", factor);
  return [epochs, factor](Index epoch) {
    const Index steps = epoch / epochs;
    return std::pow(factor, steps);
  };
}

}  // namespace relent::nn
