// An Estimate as people read it.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ostream>
#include <string>

#include "api/columns.hpp"
#include "api/methods.hpp"
#include "core/text.hpp"
#include "relent/estimate.hpp"

namespace relent {
namespace {

constexpr int most_digits = 15;
constexpr std::size_t most_warnings = 10;

int decade(double x) { return static_cast<int>(std::floor(std::log10(std::abs(x)))); }

/// `x` down to the place of the error's second digit.
std::string rounded(double x, double error) {
  if (!std::isfinite(x) || (x == 0 && error == 0)) {
    return detail::format_number(x);
  }
  std::array<char, 64> text{};
  const auto write = [&](std::chars_format format, int precision) {
    return std::string(text.data(),
                       std::to_chars(text.begin(), text.end(), x, format, precision).ptr);
  };
  if (error == 0 || std::isinf(error)) {
    return write(std::chars_format::general, error == 0 ? most_digits : 2);
  }
  const int leading = decade(std::max(std::abs(x), error));
  const int last = std::max(decade(error) - 1, leading - most_digits + 1);
  if (leading >= -5 && last <= 0) {
    return write(std::chars_format::fixed, -last);
  }
  return write(std::chars_format::scientific, x == 0 ? 0 : std::max(decade(x) - last, 0));
}

std::string line_of(double value, double error, const Interval& interval) {
  if (error == 0) {
    return rounded(value, 0);
  }
  return rounded(value, error) + " +/- " + rounded(error, error) + ", 95% interval [" +
         rounded(interval.lower, error) + ", " + rounded(interval.upper, error) + "]";
}

std::string p_value_text(double p_value) {
  return p_value < 1e-12 ? "<1e-12" : detail::format_rounded(p_value, 2);
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Estimate& estimate) {
  const std::vector<double> values = estimate.values();
  const std::vector<double> errors = estimate.std_errors();
  const std::vector<Interval> intervals = estimate.intervals();
  for (std::size_t i = 0; i < values.size(); ++i) {
    out << line_of(values[i], errors[i], intervals[i]) << '\n';
  }
  out << "method " << to_string(estimate.method());
  if (estimate.n_samples() > 0) {
    out << ", " << std::to_string(estimate.n_samples())
        << (estimate.n_samples() == 1 ? " sample" : " samples") << ", seed "
        << std::to_string(estimate.seed());
  }
  if (estimate.method() != Method::mixed && estimate.method() != Method::classifier &&
      detail::is_for_samples(estimate.method()) && std::ranges::max(errors) > 0) {
    out << "\nthe error is by resampling, and leaves out bias";
  }
  const std::vector<Warning>& warnings = estimate.warnings();
  for (std::size_t i = 0; i < std::min(warnings.size(), most_warnings); ++i) {
    out << "\nwarning " << warnings[i].code
        << (warnings[i].pair ? " (pair " + std::to_string(*warnings[i].pair) + ")" : "") << ": "
        << warnings[i].message;
  }
  if (warnings.size() > most_warnings) {
    out << "\nand " << std::to_string(warnings.size() - most_warnings) << " more warnings";
  }
  return out;
}

std::ostream& operator<<(std::ostream& out, const EstimateWithPValue& estimate) {
  return out << static_cast<const Estimate&>(estimate) << "\np-value "
             << p_value_text(estimate.p_value());
}

std::ostream& operator<<(std::ostream& out, const std::vector<ColumnEstimate>& columns) {
  const auto cell = [](const std::string& text) {
    return std::string(11 - std::min<std::size_t>(text.size(), 11), ' ') + text + "  ";
  };
  out << cell("value") << cell("std_error") << cell("p-value") << cell("adjusted") << "column";
  for (const Index c : detail::largest_first(columns)) {
    const EstimateWithPValue& own = columns[c].estimate;
    out << '\n'
        << cell(rounded(own.value(), own.std_error()))
        << cell(rounded(own.std_error(), own.std_error())) << cell(p_value_text(own.p_value()))
        << cell(p_value_text(columns[c].adjusted_p_value)) << columns[c].name;
    std::string_view last;
    for (const Warning& warning : own.warnings()) {
      out << (std::exchange(last, warning.code) == warning.code ? "" : " [" + warning.code + "]");
    }
  }
  return out;
}

std::ostream& operator<<(std::ostream& out, const Comparison& comparison) {
  return out << comparison.joint << "\n\n" << comparison.columns;
}

}  // namespace relent
