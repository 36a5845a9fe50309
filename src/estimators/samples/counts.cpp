// Divergences from the frequencies of a discrete quantity.
//
// A bounded integrand is taken at the frequencies, and the jackknife removes its bias of order 1/n.
// An unbounded one would be infinite at a count of 0, so the logarithm or power of each mass is
// replaced by a function of its count that has almost no bias and is always finite. For KL that is
// the estimator of Zhang and Grabchak (2014). The standard error is the jackknife's.
#include <algorithm>
#include <cmath>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "core/text.hpp"
#include "estimators/samples/cells.hpp"
#include "estimators/samples/dependence.hpp"
#include "estimators/samples/digamma.hpp"
#include "estimators/samples/known_side.hpp"
#include "estimators/samples/overlap.hpp"
#include "estimators/samples/preparation.hpp"
#include "estimators/samples/resolution.hpp"

namespace relent::detail::inline samples {
namespace {

/// log(Γ(x + power) / Γ(x)) / power, which is ψ(x) at the power 0.
double log_rising_root(double x, double power) {
  if (x <= 0) {
    return -infinity;
  }
  return power == 0 ? digamma(x) : (log_gamma(x + power) - log_gamma(x)) / power;
}

/// Which of a sample's rows the jackknife has left out.
struct Deletion {
  Source side = Source::p;
  double from_total = 0;
  double from_cell = 0;
};

class Counts {
 public:
  Counts(const SampleTask& task, std::vector<CountBin> cells)
      : task_(task), cells_(std::move(cells)) {
    for (const Source side : sources) {
      sizes_[side] = is_sample(side) ? std::max(effective_size(*task.sides[side].sample), 2.0) : 1;
    }
  }

  PairEstimate run() {
    std::vector<Scaled> integrals;
    BySource<std::vector<std::vector<double>>> changes;
    for (const auto& integrand : task_.formula.integrands()) {
      const double whole = sum_of(terms(*integrand, {}));
      double bias = 0;
      for (const Source side : sources) {
        if (is_sample(side)) {
          changes[side].push_back(deletions(*integrand, side, whole, bias));
        }
      }
      integrals.push_back({is_bounded(*integrand) && !is_tv() ? whole - bias : whole});
    }
    const ValueAndGradient combined = task_.formula.value_of(integrals);
    PairEstimate result{.value = combined.value};
    for (const Source side : sources) {
      if (is_sample(side)) {
        result.std_error = std::hypot(result.std_error, error_of(side, changes[side], combined));
        result.degrees_of_freedom = std::min(result.degrees_of_freedom, size(side) - 1);
      }
    }
    if (is_tv()) {
      const double bias = bias_at_kink();
      result.value -= bias;
      result.std_error = std::hypot(result.std_error, bias);
    } else if (task_.has_two_samples() || task_.model() != nullptr) {
      result.std_error = std::hypot(
          result.std_error, resolution(task_.formula, {rows(Source::p), rows(Source::q)}, 0) / 2);
    }
    if (!std::isfinite(result.value) || std::isnan(result.std_error)) {
      refuse("counts: p and q are too far apart for " + task_.formula.name() + " to be estimated");
    }
    add_warnings(result.warnings);
    return result;
  }

 private:
  [[nodiscard]] bool is_sample(Source side) const { return task_.sides[side].sample != nullptr; }
  [[nodiscard]] double size(Source side) const { return sizes_[side]; }

  static bool is_bounded(const Integrand& integrand) {
    return integrand.growth(Source::p).is_bounded() && integrand.growth(Source::q).is_bounded();
  }

  static double sum_of(const std::vector<double>& values) {
    CompensatedSum sum;
    for (const double x : values) {
      sum.add(x);
    }
    return sum.value();
  }

  /// A side's amount in a cell, and in all.
  [[nodiscard]] std::pair<double, double> amounts(const CountBin& cell, Source side,
                                                  const Deletion& deletion) const {
    return side == deletion.side ? std::pair(std::max(cell.amounts[side] - deletion.from_cell, 0.0),
                                             size(side) - deletion.from_total)
                                 : std::pair(cell.amounts[side], size(side));
  }

  [[nodiscard]] double mass(const CountBin& cell, Source side, const Deletion& deletion) const {
    const auto [count, total] = amounts(cell, side, deletion);
    return count / total;
  }

  /// What stands for the log of a side's mass, when its power `power` is wanted. `shift` is -power
  /// for the side that weights the mean, and 1 for the other.
  [[nodiscard]] double log_mass(const CountBin& cell, Source side, const Deletion& deletion,
                                double power, double shift) const {
    if (!is_sample(side)) {
      return cell.log_mass;
    }
    const auto [count, total] = amounts(cell, side, deletion);
    return count + shift <= 0
               ? -infinity
               : log_rising_root(count + shift, power) - log_rising_root(total + shift, power);
  }

  [[nodiscard]] double bounded_term(const Integrand& integrand, const CountBin& cell,
                                    const Deletion& deletion) const {
    const double p = mass(cell, Source::p, deletion);
    const double q = mass(cell, Source::q, deletion);
    if (p == 0 && q == 0) {
      return 0;
    }
    const double log_ratio = std::log(p) - std::log(q);
    const double log_larger = std::log(std::max(p, q));
    double room = 0;
    const ScaledValues term = integrand.pointwise(1, &log_ratio, &log_larger, &room);
    return Scaled{*term.values, term.log_scale}.plain();
  }

  [[nodiscard]] double unbounded_term(const Integrand& integrand, const CountBin& cell,
                                      const Deletion& deletion) const {
    double sum = 0;
    for (const Source source : sources) {
      const double weight = mass(cell, source, deletion);
      if (integrand.draws_from(source) && weight > 0) {
        const double power = integrand.growth(source).rate;
        double log_ratio = log_mass(cell, source, deletion, power, -power) -
                           log_mass(cell, opposite(source), deletion, power, 1);
        double room = 0;
        const ScaledValues term = integrand.sampled(source, 1, &log_ratio, &room);
        sum += Scaled{weight * *term.values, term.log_scale}.plain();
      }
    }
    return sum;
  }

  [[nodiscard]] std::vector<double> terms(const Integrand& integrand,
                                          const Deletion& deletion) const {
    std::vector<double> values(cells_.size());
    std::transform(cells_.begin(), cells_.end(), values.begin(), [&](const CountBin& cell) {
      return is_bounded(integrand) ? bounded_term(integrand, cell, deletion)
                                   : unbounded_term(integrand, cell, deletion);
    });
    return values;
  }

  /// The integral without a row of each cell in turn, less the mean of that over the side's rows.
  /// Adds the jackknife's estimate to `bias`.
  std::vector<double> deletions(const Integrand& integrand, Source side, double whole,
                                double& bias) const {
    const std::vector<double> others = terms(integrand, {side, 1, 0});
    std::vector<double> changes = terms(integrand, {side, 1, 1});
    double mean = 0;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      changes[i] -= others[i];
      mean += mass(cells_[i], side, {}) * changes[i];
    }
    std::for_each(changes.begin(), changes.end(), [=](double& change) { change -= mean; });
    bias += (size(side) - 1) * (sum_of(others) - whole + mean);
    return changes;
  }

  [[nodiscard]] double error_of(Source side, const std::vector<std::vector<double>>& changes,
                                const ValueAndGradient& combined) const {
    double error = 0;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      double change = 0;
      for (std::size_t j = 0; j < changes.size(); ++j) {
        change += combined.gradient[j].plain() * changes[j][i];
      }
      error = std::hypot(error, change * std::sqrt((1 - 1 / size(side)) * cells_[i].squares[side]));
    }
    return error;
  }

  [[nodiscard]] bool is_tv() const { return task_.formula.name() == "tv"; }
  [[nodiscard]] double rows(Source side) const { return is_sample(side) ? size(side) : infinity; }

  /// Noise adds 0.4 of its deviation to |p - q| / 2 where the masses are equal, and less where they
  /// differ. The jackknife fails at such a kink. This takes about half, which suits both cases.
  [[nodiscard]] double bias_at_kink() const {
    double bias = 0;
    for (const CountBin& cell : cells_) {
      const double p = mass(cell, Source::p, {});
      const double q = mass(cell, Source::q, {});
      const double variance = (p + q) / 2 * (1 / rows(Source::p) + 1 / rows(Source::q));
      bias += variance > 0
                  ? 0.3 * std::sqrt(variance) * std::exp(-(p - q) * (p - q) / (2 * variance))
                  : 0;
    }
    return bias;
  }

  void add_warnings(std::vector<Warning>& warnings) const {
    bool is_sparse = false;
    for (const Source side : sources) {
      if (!is_sample(side)) {
        continue;
      }
      double singles = 0;
      double unseen = 0;
      for (const CountBin& cell : cells_) {
        singles += cell.amounts[side] < 1.5 ? cell.amounts[side] : 0;
        unseen += cell.amounts[side] == 0 ? mass(cell, opposite(side), {}) : 0;
      }
      // By Good and Turing, a sample misses about singles / size of its own distribution.
      const double expected = (singles + 1) / size(side);
      if (task_.is_unbounded(opposite(side)) && unseen > std::min(5 * expected, 0.05 + expected)) {
        warnings.push_back(poor_overlap(opposite(side), unseen));
      }
      if (!is_sparse && singles > size(side) / 10) {
        is_sparse = true;
        warnings.push_back(
            {"sparse_counts",
             format_number(std::round(100 * singles / size(side))) + "% of the rows of " +
                 task_.sides[side].name +
                 " occur only once, so the bias may be far larger than the standard error."});
      }
    }
  }

  const SampleTask& task_;
  std::vector<CountBin> cells_;
  BySource<double> sizes_{};  ///< The total of each side's amounts.
};

PairEstimate count_independent_rows(const SampleTask& task) {
  for (const Operand& side : task.sides) {
    if (side.sample != nullptr && side.sample->size() < 2) {
      refuse("counts: too few rows: it needs at least 2, but " + side.name + " has 1");
    }
  }
  std::vector<CountBin> cells = tabulate(task);
  if (task.model() != nullptr) {
    add_model(task, cells);
    const auto is_outside = [](const CountBin& cell) { return cell.log_mass == -infinity; };
    const auto outside = std::find_if(cells.begin(), cells.end(), is_outside);
    if (outside != cells.end() && task.is_unbounded(task.sampled())) {
      return outside_support(task, outside->row);
    }
  }
  if (task.has_two_samples() && task.formula.vanishes_for_equals() &&
      std::ranges::equal(task.sides[Source::p].sample->values(),
                         task.sides[Source::q].sample->values()) &&
      std::ranges::equal(task.sides[Source::p].sample->weights(),
                         task.sides[Source::q].sample->weights())) {
    return same_rows();
  }
  return Counts(task, std::move(cells)).run();
}

}  // namespace

PairEstimate estimate_by_counts(const SampleTask& task) {
  return with_independent_rows(task, count_independent_rows);
}

}  // namespace relent::detail::inline samples
