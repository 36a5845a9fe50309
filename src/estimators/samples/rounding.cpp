#include "estimators/samples/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "distributions/model/sample.hpp"

namespace relent::detail::inline samples {
namespace {

double steps_from_origin(const Grid& grid, double x) { return (x - grid.origin) / grid.step; }

/// The margin allows for values that were stored in single precision.
bool is_on(const Grid& grid, double x) {
  const double steps = steps_from_origin(grid, x);
  return std::abs(steps - std::round(steps)) < 0.02;
}

double to_single(double x) {
  return std::abs(x) <= std::numeric_limits<float>::max() ? static_cast<float>(x) : x;
}

/// Whether the values are floats, and not only because they are short, as whole numbers are.
bool is_single(const std::vector<double>& values) {
  const auto needs_last_bits = [](double x) {
    int exponent = 0;
    return std::fmod(std::ldexp(std::frexp(x, &exponent), 20), 1) != 0;
  };
  return std::ranges::all_of(values, [](double x) { return to_single(x) == x; }) &&
         std::ranges::any_of(values, needs_last_bits);
}

/// Moves the values to the grid, and returns whether many were off it. Those are first spread over
/// their `own` step, or one grid would fall unevenly into the cells of the other.
bool round_to(const Grid& grid, const std::optional<Grid>& own, std::vector<double>& values) {
  const bool is_finer =
      4 * std::ranges::count_if(values, [&](double x) { return is_on(grid, x); }) <
      3 * std::ssize(values);
  RandomStream stream(0);
  for (double& x : values) {
    const double dither = is_finer && own ? own->step * (stream.uniform() - 0.5) : 0;
    const double rounded =
        grid.origin + grid.step * std::round(steps_from_origin(grid, x + dither));
    x = std::isfinite(rounded) ? rounded : x;
  }
  return is_finer;
}

}  // namespace

std::optional<Grid> rounding_grid(std::vector<double> values) {
  constexpr std::size_t most_read = 1 << 15;
  values.resize(std::min(values.size(), most_read));
  std::ranges::sort(values);
  std::vector<double> repeated;
  Grid grid{.step = infinity};
  Index most_copies = 0;
  for (auto run = values.begin(); run != values.end();) {
    const auto end = std::upper_bound(run, values.end(), *run);
    if (end - run > 1) {
      grid.step = repeated.empty() ? infinity : std::min(grid.step, *run - repeated.back());
      grid.origin = end - run > most_copies ? *run : grid.origin;
      most_copies = std::max<Index>(most_copies, end - run);
      repeated.push_back(*run);
    }
    run = end;
  }
  // Fewer levels are more likely a discrete quantity than a rounded one.
  if (repeated.size() < 5 || !std::isfinite((repeated.back() - repeated.front()) / grid.step)) {
    return std::nullopt;
  }
  const double span = repeated.back() - repeated.front();
  grid.step = span / std::round(span / grid.step);
  // The commonest value may be a point mass, which lies on any grid through it.
  const Index others = std::ssize(values) - most_copies;
  const Index on_grid =
      std::ranges::count_if(values, [&](double x) { return is_on(grid, x); }) - most_copies;
  return 10 * on_grid >= 9 * others ? std::optional(grid) : std::nullopt;
}

void share_rounding(BySource<Sample>& samples, std::vector<Warning>& warnings, Index threads) {
  const Index dimension = samples[Source::p].dimension();
  std::vector<BySource<std::optional<Grid>>> all_grids(dimension);
  parallel_for(2 * dimension, threads, [&](Index job) {
    const Source source = sources[job % 2];
    all_grids[job / 2][source] = rounding_grid(column_of(samples[source], job / 2));
  });
  BySource<std::vector<double>> tables;
  bool has_warned = false;
  for (Index c = 0; c < dimension; ++c) {
    BySource<std::vector<double>> columns{column_of(samples[Source::p], c),
                                          column_of(samples[Source::q], c)};
    const BySource<std::optional<Grid>>& grids = all_grids[c];
    const std::optional<Grid>& coarser =
        std::ranges::max(grids[Source::p], grids[Source::q], {},
                         [](const auto& grid) { return grid ? grid->step : 0; });
    if (!samples[Source::p].categories(c).empty() ||
        (!coarser && is_single(columns[Source::p]) == is_single(columns[Source::q]))) {
      continue;
    }
    for (const Source source : sources) {
      std::vector<double>& column = columns[source];
      if (!coarser) {
        std::ranges::transform(column, column.begin(), to_single);
      } else if (round_to(*coarser, grids[source], column) && !std::exchange(has_warned, true)) {
        warnings.push_back({"ties", "The values of " + column_name(samples[source], c) + " of " +
                                        name_of(opposite(source)) + " are rounded to steps of " +
                                        format_rounded(coarser->step, 6) + ", so those of " +
                                        name_of(source) + " were rounded alike."});
      }
      if (tables[source].empty()) {
        tables[source].assign(samples[source].values().begin(), samples[source].values().end());
      }
      for (Index row = 0; row < std::ssize(column); ++row) {
        tables[source][row * dimension + c] = column[row];
      }
    }
  }
  for (const Source source : sources) {
    if (!tables[source].empty()) {
      samples[source] = Sample(std::move(tables[source]), dimension, options_of(samples[source]));
    }
  }
}

}  // namespace relent::detail::inline samples
