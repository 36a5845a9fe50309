#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace relent::detail::inline math {

/// Double-exponential quadrature: the trapezoidal rule after the change of variable s = exp(t -
/// e^-t). It integrates from 0 to infinity a function that is smooth except perhaps at 0, and falls
/// off about as e^-s does.
struct HalfLineRule {
  static constexpr std::size_t size = 104;
  std::array<double, size> nodes{};
  std::array<double, size> weights{};
};

inline const HalfLineRule& half_line_rule() {
  static const HalfLineRule rule = [] {
    constexpr double step = 1.0 / 12;
    HalfLineRule made;
    for (std::size_t i = 0; i < HalfLineRule::size; ++i) {
      const double t = step * static_cast<double>(i) - 3.75;
      made.nodes[i] = std::exp(t - std::exp(-t));
      made.weights[i] = step * made.nodes[i] * (1 + std::exp(-t));
    }
    return made;
  }();
  return rule;
}

template <class Function>
double integrate_half_line(const Function& function) {
  const HalfLineRule& rule = half_line_rule();
  double sum = 0;
  for (std::size_t i = 0; i < HalfLineRule::size; ++i) {
    sum += rule.weights[i] * function(rule.nodes[i]);
  }
  return sum;
}

}  // namespace relent::detail::inline math
