#include "estimators/samples/preparation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "distributions/fit/point_masses.hpp"
#include "distributions/model/sample.hpp"
#include "estimators/samples/dependence.hpp"
#include "estimators/samples/free_columns.hpp"
#include "estimators/samples/rounding.hpp"

namespace relent::detail::inline samples {
namespace {

/// Extends `labels` by those of `other` that it lacks, and returns the position of each of those. A
/// label that only one side has is matched in any letter case.
std::vector<double> merge_labels(std::vector<std::string>& labels,
                                 const std::vector<std::string>& other) {
  const std::set<std::string> of_other(other.begin(), other.end());
  std::map<std::string, std::size_t> exact;
  std::map<std::string, std::size_t> folded;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    (of_other.contains(labels[i]) ? exact[labels[i]] : folded[lower_case(labels[i])]) = i;
  }
  std::vector<double> positions;
  for (const std::string& label : other) {
    const auto match =
        exact.contains(label) ? exact.extract(label) : folded.extract(lower_case(label));
    positions.push_back(static_cast<double>(match ? match.mapped() : labels.size()));
    if (!match) {
      labels.push_back(label);
    }
  }
  return positions;
}

/// Whether the other side comes near having the mass too, as a density can through rounding.
bool is_shared(const SampleTask& task, Source source, Index column, const PointMass& mass) {
  const Operand& other = task.sides[opposite(source)];
  if (other.sample != nullptr) {
    const std::vector<double> values = column_of(*other.sample, column);
    return mass.share * static_cast<double>(values.size()) < 10 ||
           std::ranges::count(values, mass.value) > 0;
  }
  if (other.model == nullptr || other.model->space_of(column) == Space::discrete) {
    return other.model != nullptr;
  }
  const std::optional<Grid> grid = rounding_grid(column_of(*task.sides[source].sample, column));
  const Index count = grid ? 4096 : 0;
  const std::vector<double> draws = other.model->rvs(count, /*seed=*/0);
  double near = 0;
  for (Index i = 0; i < count; ++i) {
    near += std::abs(draws[i * task.dimension() + column] - mass.value) <= grid->step / 2 ? 1 : 0;
  }
  return 4 * near > mass.share * static_cast<double>(count);
}

/// Adds a warning if a sample has a point mass that the other side lacks, and returns whether it
/// did.
bool warn_of_point_mass(const SampleTask& task, Source source, std::vector<Warning>& warnings) {
  const Operand& side = task.sides[source];
  std::vector<std::optional<PointMass>> masses(task.dimension());
  parallel_for(task.dimension(), task.threads, [&](Index c) {
    masses[c] =
        side.sample->categories(c).empty() ? find_point_mass(*side.sample, c) : std::nullopt;
  });
  for (Index c = 0; c < task.dimension(); ++c) {
    const std::optional<PointMass>& mass = masses[c];
    if (mass && !is_shared(task, source, c, *mass)) {
      warnings.push_back(
          {"point_mass",
           mass->describe(*side.sample, c, side.name) +
               (task.has_two_samples() ? ", which " + name_of(opposite(source)) + " never is."
                                       : ", which no density describes.")});
      return true;
    }
  }
  return false;
}

/// The same for a column of a lone sample that earlier ones decide.
bool warn_of_linear_column(const SampleTask& task, std::vector<Warning>& warnings) {
  const Operand& side = task.sides[task.sampled()];
  const std::optional<Index> column = first_dependent_column(task);
  if (column) {
    warnings.push_back({"support_mismatch",
                        "The value is infinite because " + column_name(*side.sample, *column) +
                            " of " + side.name + " is a linear function of earlier columns, so " +
                            side.name + " has no density."});
  }
  return column.has_value();
}

}  // namespace

void share_categories(BySource<Sample>& samples) {
  const Index dimension = samples[Source::p].dimension();
  BySource<SampleOptions> options{options_of(samples[Source::p]), options_of(samples[Source::q])};
  std::vector<double> of_q;
  for (Index c = 0; c < dimension; ++c) {
    std::vector<std::string>& labels = options[Source::p].categories[c];
    std::vector<std::string>& other = options[Source::q].categories[c];
    if (labels.empty() != other.empty()) {
      const Source text = labels.empty() ? Source::q : Source::p;
      refuse(column_name(samples[text], c) + " holds text in " + name_of(text) +
             " and numbers in " + name_of(opposite(text)));
    }
    if (labels != other) {
      const std::vector<double> positions = merge_labels(labels, other);
      other = labels;
      if (of_q.empty()) {
        of_q.assign(samples[Source::q].values().begin(), samples[Source::q].values().end());
      }
      for (Index i = c; i < std::ssize(of_q); i += dimension) {
        of_q[i] = positions[static_cast<std::size_t>(of_q[i])];
      }
    }
  }
  if (!of_q.empty()) {
    const Values of_p = samples[Source::p].values();
    samples = {Sample({of_p.begin(), of_p.end()}, dimension, options[Source::p]),
               Sample(std::move(of_q), dimension, options[Source::q])};
  }
}

void warn_of_dependence(Operand& side, std::vector<Warning>& warnings) {
  const Autocorrelation found = autocorrelation_of(*side.sample);
  side.autocorrelation_time = found.time;
  const double worth = effective_size(*side.sample) / found.time;
  const std::string count = "its " + std::to_string(side.sample->size()) +
                            " rows are worth about " + format_number(std::ceil(worth)) +
                            " independent ones";
  if (found.time > 1) {
    warnings.push_back({"autocorrelation", "Neighbouring rows of " + side.name + " are alike in " +
                                               column_name(*side.sample, found.column) + ", so " +
                                               count + ". The error allows for that."});
  }
  if (worth < 50 && worth < static_cast<double>(side.sample->size()) / 2) {
    warnings.push_back({"few_effective_rows",
                        "The error bar of " + side.name + " is rough, because " + count + "."});
  }
}

PairEstimate with_prepared_samples(SampleTask task, PairEstimate (*method)(const SampleTask&)) {
  const auto tidied = [&](Source source) {
    return without_weightless_rows(
        *task.sides[task.sides[source].sample != nullptr ? source : opposite(source)].sample);
  };
  BySource<Sample> samples{tidied(Source::p), tidied(Source::q)};
  std::vector<Warning> warnings;
  if (task.has_two_samples()) {
    share_categories(samples);
    share_rounding(samples, warnings, task.threads);
  }
  BySource<std::vector<Warning>> of_dependence;
  parallel_for(std::ssize(sources), task.threads, [&](Index k) {
    if (Operand& side = task.sides[sources[k]]; side.sample != nullptr) {
      side.sample = &samples[sources[k]];
      warn_of_dependence(side, of_dependence[sources[k]]);
    }
  });
  for (const std::vector<Warning>& own : of_dependence) {
    warnings.insert(warnings.end(), own.begin(), own.end());
  }
  for (const Source source : sources) {
    if (task.sides[source].sample == nullptr || method == estimate_by_counts) {
      continue;
    }
    const bool needs_density = !task.has_two_samples() && task.is_unbounded(source);
    if ((warn_of_point_mass(task, source, warnings) ||
         (needs_density && warn_of_linear_column(task, warnings))) &&
        needs_density) {
      return {.value = infinity, .warnings = {warnings.back()}};
    }
  }
  const ThreadLimit limit(task.threads);
  PairEstimate result = method(task);
  for (Warning& warning : result.warnings) {
    if (std::ranges::count(warnings, warning.code, &Warning::code) == 0 || warning.code != "ties") {
      warnings.push_back(std::move(warning));
    }
  }
  result.warnings = std::move(warnings);
  return result;
}

PairEstimate with_independent_rows(SampleTask task, PairEstimate (*method)(const SampleTask&)) {
  BySource<std::optional<Sample>> samples;
  for (const Source source : sources) {
    if (Operand& side = task.sides[source]; side.sample != nullptr) {
      // At a distance of one autocorrelation time, the rows of a typical chain have the correlation
      // e^-2.
      side.sample = &samples[source].emplace(thinned(
          *side.sample,
          static_cast<double>(side.sample->size()) / std::exchange(side.autocorrelation_time, 1)));
    }
  }
  return method(task);
}

}  // namespace relent::detail::inline samples
