#include "plot/plot_scale.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string_view>

#include "math/constants.hpp"

namespace relent::detail::inline plot {
namespace {

/// The least of 1, 2 or 5 times a power of 10 that is at least `least`.
double round_step(double least) {
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) {
      return factor * power;
    }
  }
  return 10 * power;
}

std::string power_of_ten(int exponent) {
  constexpr std::array<std::string_view, 10> raised{"⁰", "¹", "²", "³", "⁴",
                                                    "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string label = "10";
  for (const char c : std::to_string(exponent)) {
    label += c == '-' ? "⁻" : raised[c - '0'];
  }
  return label;
}

/// Twelve digits hide the rounding error of a tick's value.
std::string plain_number(double value) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), value, std::chars_format::general, 12).ptr};
}

}  // namespace

PlotScale::PlotScale(std::span<const double> values, bool logarithmic) : logarithmic_(logarithmic) {
  double low = infinity;
  double high = -infinity;
  for (const double value : values) {
    if (const double t = transformed(value); std::isfinite(t)) {
      low = std::min(low, t);
      high = std::max(high, t);
    }
  }
  if (low > high) {
    return;
  }
  double margin = 0.05 * high - 0.05 * low;
  if (logarithmic && high - low < 2) {
    // A short axis might hold fewer than two powers of 10.
    low = std::floor(low);
    high = std::max(std::ceil(high), low + 1);
    margin = 0.1;
  } else if (!logarithmic) {
    margin = margin > 0 ? std::max({margin, 1e-9 * std::abs(high), 1e-300})
                        : std::max(0.1 * std::abs(high), 1.0);
  }
  constexpr double largest = std::numeric_limits<double>::max();
  low_ = std::max(low - margin, -largest);
  high_ = std::min(high + margin, largest);
}

double PlotScale::transformed(double value) const {
  return logarithmic_ ? std::log10(std::max(value, 0.0)) : value;
}

double PlotScale::position_of_transformed(double value) const {
  // Halving first keeps the widest axis from overflowing.
  return (value / 2 - low_ / 2) / (high_ / 2 - low_ / 2);
}

double PlotScale::position(double value) const {
  return position_of_transformed(transformed(value));
}

std::vector<Tick> PlotScale::ticks() const {
  constexpr int most_steps = 9;
  const double least = high_ / most_steps - low_ / most_steps;
  const double step = round_step(logarithmic_ ? std::max(least, 1.0) : least);
  const double first = std::ceil(low_ / step);
  std::vector<Tick> ticks;
  for (int i = 0; (first + i) * step <= high_; ++i) {
    const double value = (first + i) * step;
    ticks.push_back({position_of_transformed(value),
                     logarithmic_ ? power_of_ten(static_cast<int>(value)) : plain_number(value)});
  }
  return ticks;
}

}  // namespace relent::detail::inline plot
