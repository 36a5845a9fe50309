// A Study as people see it: a table and a plot.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ostream>

#include "plot/plot.hpp"
#include "relent/study.hpp"

namespace relent {
namespace {

constexpr std::size_t columns = 6;
using Cells = std::array<std::string, columns>;

std::string format_cell(std::optional<double> value, std::chars_format format, int precision) {
  if (!value) {
    return "-";
  }
  // There is room for the largest double in fixed notation.
  std::array<char, 320> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), *value, format, precision).ptr};
}

std::string scientific(double value) {
  return format_cell(value, std::chars_format::scientific, 2);
}

std::string fixed(std::optional<double> value) {
  return format_cell(value, std::chars_format::fixed, 2);
}

void print_table(std::ostream& out, const std::vector<StudyRow>& rows) {
  std::vector<Cells> table{{"method", "n_samples", "bias", "rmse", "coverage", "seconds"}};
  for (const StudyRow& row : rows) {
    table.push_back({row.method, std::to_string(row.n_samples), scientific(row.bias),
                     scientific(row.rmse), format_cell(row.coverage, std::chars_format::fixed, 3),
                     scientific(row.seconds)});
  }
  std::array<std::size_t, columns> widths{};
  for (const Cells& cells : table) {
    for (std::size_t k = 0; k < cells.size(); ++k) {
      widths[k] = std::max(widths[k], cells[k].size());
    }
  }
  for (const Cells& cells : table) {
    out << cells[0] << std::string(widths[0] - cells[0].size(), ' ');
    for (std::size_t k = 1; k < cells.size(); ++k) {
      out << std::string(widths[k] - cells[k].size() + 2, ' ') << cells[k];
    }
    out << '\n';
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Study& study) {
  out << "reference " << study.reference << "\n\n";
  print_table(out, study.rows);
  out << "\nfitted rate";
  const char* separator = ": ";
  for (const StudyRate& rate : study.rates) {
    out << std::exchange(separator, ", ") << rate.method << ' '
        << (rate.rate ? fixed(rate.rate) : "unknown");
  }
  out << '\n'
      << std::to_string(study.repeats) << (study.repeats == 1 ? " repeat" : " repeats") << ", seed "
      << std::to_string(study.seed);
  for (const Warning& warning : study.warnings) {
    out << "\nwarning " << warning.code << ": " << warning.message;
  }
  return out;
}

std::string to_svg(const Study& study) {
  detail::Plot plot{.title = study.title,
                    .x = {.label = "samples", .logarithmic = true},
                    .y = {.label = "RMSE over " + std::to_string(study.repeats) + " repeats",
                          .logarithmic = true}};
  double floor = 0;
  for (const StudyRow& row : study.rows) {
    floor = std::isfinite(row.rmse) ? std::max(floor, 1e-8 * row.rmse) : floor;
  }
  for (const StudyRate& rate : study.rates) {
    detail::Series& series = plot.series.emplace_back();
    series.name = rate.method + (rate.rate ? ", rate " + fixed(rate.rate) : "");
    for (const StudyRow& row : study.rows) {
      if (row.method == rate.method) {
        series.points.push_back({static_cast<double>(row.n_samples), row.rmse});
      }
    }
    // A method that is exact but for rounding goes to the edge, as 0 does, or it would flatten the
    // rest.
    if (std::ranges::all_of(series.points, [=](const auto& point) { return point.y < floor; })) {
      std::ranges::for_each(series.points, [](auto& point) { point.y = 0; });
    }
  }
  return detail::render_svg(plot);
}

}  // namespace relent
