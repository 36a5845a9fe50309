#pragma once

#include <array>
#include <cstddef>

// The Taylor series of log Γ(1 + x) + γ x, whose coefficients are values of Riemann's ζ
// (DLMF 5.7.3).
namespace relent::detail::inline math {

/// Within it, the series is right to rounding.
constexpr double series_radius = 0.125;

/// ζ(j) at each position j from 2.
const std::array<double, 22>& zeta_values();

/// With the term in x^j multiplied by weight(j).
template <class Weight>
double log_gamma_series(double x, const Weight& weight) {
  const auto& zeta = zeta_values();
  double sum = 0;
  for (std::size_t j = zeta.size() - 1; j >= 2; --j) {
    const auto order = static_cast<double>(j);
    sum = zeta[j] * weight(order) / order - x * sum;
  }
  return x * x * sum;
}

inline double log_gamma_series(double x) {
  return log_gamma_series(x, [](double /*j*/) { return 1; });
}

}  // namespace relent::detail::inline math
