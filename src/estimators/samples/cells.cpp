#include "estimators/samples/cells.hpp"

#include <algorithm>
#include <cmath>

#include "core/compensated_sum.hpp"
#include "distributions/model/sample.hpp"
#include "estimators/samples/dependence.hpp"
#include "estimators/samples/known_side.hpp"

namespace relent::detail::inline samples {
namespace {

/// Calls `visit(row, is_new)` for each row in lexicographic order.
template <class Visit>
void in_order(std::span<const double> values, Index dimension, const Visit& visit) {
  const double* last = nullptr;
  for (const Index row : sorted_order(values, dimension, dimension - 1)) {
    const double* point = values.data() + row * dimension;
    visit(row, last == nullptr || !std::equal(point, point + dimension, last));
    last = point;
  }
}

/// The model's log mass at those of some draws that are none of `seen`.
std::vector<double> log_masses_elsewhere(const SampleTask& task, std::vector<double> seen) {
  const Index dimension = task.dimension();
  const Index seen_count = std::ssize(seen) / dimension;
  const Draws draws =
      draw_from_model(task, std::clamp<Index>((1 << 22) / dimension, 256, 1 << 16), dimension);
  seen.insert(seen.end(), draws.rows.values.begin(), draws.rows.values.end());
  std::vector<double> log_masses;
  bool is_seen = false;
  in_order(seen, dimension, [&](Index row, bool is_new) {
    // Equal rows keep their order, so a seen one comes first.
    is_seen = is_new ? row < seen_count : is_seen;
    if (!is_seen) {
      log_masses.push_back(draws.log_densities[row - seen_count]);
    }
  });
  return log_masses;
}

}  // namespace

std::vector<CountBin> tabulate(const SampleTask& task) {
  const Sample& first = *task.sides[task.sampled()].sample;
  std::vector<double> values(first.values().begin(), first.values().end());
  if (task.has_two_samples()) {
    const std::span<const double> more = task.sides[Source::q].sample->values();
    values.insert(values.end(), more.begin(), more.end());
  }
  // Weighted rows add up to their effective size.
  BySource<double> units{};
  for (const Source source : sources) {
    if (const Sample* sample = task.sides[source].sample) {
      units[source] = effective_size(*sample) / static_cast<double>(sample->size());
    }
  }
  std::vector<CountBin> cells;
  in_order(values, first.dimension(), [&](Index row, bool is_new) {
    if (is_new) {
      cells.push_back({.row = row});
    }
    const Source source = row < first.size() ? task.sampled() : Source::q;
    const double amount = units[source] * weight_of(*task.sides[source].sample,
                                                    row < first.size() ? row : row - first.size());
    cells.back().amounts[source] += amount;
    cells.back().squares[source] += amount * amount;
  });
  return cells;
}

void add_model(const SampleTask& task, std::vector<CountBin>& cells) {
  const Source side = opposite(task.sampled());
  const std::span<const double> values = task.sides[task.sampled()].sample->values();
  std::vector<double> seen;
  for (const CountBin& cell : cells) {
    const std::span<const double> row =
        values.subspan(cell.row * task.dimension(), task.dimension());
    seen.insert(seen.end(), row.begin(), row.end());
  }
  const std::vector<double> log_masses = model_log_densities(task, seen);
  CompensatedSum covered;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i].log_mass = log_masses[i];
    cells[i].amounts[side] = std::exp(log_masses[i]);
    covered.add(cells[i].amounts[side]);
  }
  const double rest = 1 - covered.value();
  if (rest < 1e-14 || !task.formula.draws_from(side)) {
    return;
  }
  // Only an unbounded integrand cares how that mass is divided, and draws show it.
  std::vector<double> elsewhere;
  if (task.is_unbounded(side)) {
    elsewhere = log_masses_elsewhere(task, std::move(seen));
  }
  if (elsewhere.empty()) {
    elsewhere = {std::log(rest)};
  }
  for (const double log_mass : elsewhere) {
    cells.push_back({.log_mass = log_mass});
    cells.back().amounts[side] = rest / static_cast<double>(elsewhere.size());
  }
}

bool suits_counts(const Sample& sample, double most_singles) {
  const std::span<const double> values = sample.values();
  if (!std::all_of(values.begin(), values.end(), [](double x) { return x == std::floor(x); })) {
    return false;
  }
  Index singles = 0;
  Index run = 0;
  in_order(values, sample.dimension(), [&](Index /*row*/, bool is_new) {
    run = is_new ? 1 : run + 1;
    singles += run == 1 ? 1 : run == 2 ? -1 : 0;
  });
  return static_cast<double>(singles) <= most_singles * static_cast<double>(sample.size());
}

}  // namespace relent::detail::inline samples
