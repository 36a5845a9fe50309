#pragma once

#include <array>
#include <cstddef>

// The Taylor series of log Γ(1 + x) + γ x, whose coefficients are values of Riemann's ζ
// (DLMF 5.7.3).
namespace relent::detail::inline special {

/// For |x| below this, the Taylor series of log Γ(1 + x) is accurate to rounding.
constexpr double series_radius = 0.125;

/// ζ(j) at index j, for j >= 2, as Boost.Math computes it.
inline constexpr std::array<double, 22> zeta_values{0,
                                                    0,
                                                    1.6449340668482262,
                                                    1.2020569031595942,
                                                    1.082323233711138,
                                                    1.03692775514337,
                                                    1.017343061984449,
                                                    1.008349277381923,
                                                    1.004077356197944,
                                                    1.0020083928260821,
                                                    1.0009945751278178,
                                                    1.0004941886041194,
                                                    1.0002460865533074,
                                                    1.0001227133475785,
                                                    1.0000612481350584,
                                                    1.000030588236307,
                                                    1.000015282259408,
                                                    1.0000076371976379,
                                                    1.0000038172932642,
                                                    1.0000019082127165,
                                                    1.0000009539620331,
                                                    1.0000004769329869};

/// The sum over j >= 2 of weight(j) ζ(j) (-x)^j / j.
template <class Weight>
double log_gamma_series(double x, const Weight& weight) {
  double sum = 0;
  for (std::size_t j = zeta_values.size() - 1; j >= 2; --j) {
    const auto order = static_cast<double>(j);
    sum = zeta_values[j] * weight(order) / order - x * sum;
  }
  return x * x * sum;
}

/// log Γ(1 + x) + γ x by its Taylor series, for |x| < series_radius.
inline double log_gamma_series(double x) {
  return log_gamma_series(x, [](double /*j*/) { return 1; });
}

}  // namespace relent::detail::inline special
