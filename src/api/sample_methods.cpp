#include "api/sample_methods.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/model/sample.hpp"
#include "estimators/classifier/classifier.hpp"
#include "estimators/samples/rows.hpp"

namespace relent::detail::inline api {
namespace {

Index discrete_coordinates(const Model& model) {
  return std::ranges::count(positions_below(model.dimension()), Space::discrete,
                            [&](Index c) { return model.space_of(c); });
}

Method automatic_method(const BySource<Operand>& sides, const EstimateOptions& options) {
  if (!options.log_ratio_estimators.empty()) {
    return Method::classifier;
  }
  const Method for_densities = options.neighbors ? Method::knn : Method::classifier;
  for (const Operand& side : sides) {
    if (side.model != nullptr) {
      return discrete_coordinates(*side.model) == side.model->dimension() ? Method::counts
                                                                          : for_densities;
    }
  }
  if (sides[Source::q].sample == nullptr) {
    const Sample& sample = *sides[Source::p].sample;
    const bool has_text = std::ranges::any_of(positions_below(sample.dimension()), [&](Index c) {
      return !sample.categories(c).empty();
    });
    return !options.neighbors && suits_counts(sample, has_text ? 1 : 0.2) ? Method::counts
                                                                          : Method::knn;
  }
  const auto suits = [](const Operand& side) { return suits_counts(*side.sample, 0.05); };
  return !options.neighbors && std::ranges::all_of(sides, suits) ? Method::counts : for_densities;
}

void require_suitable(const Operand& side, const Operand& other, Method method) {
  const std::string name(to_string(method));
  const bool by_neighbors = method == Method::knn || method == Method::knn_textbook;
  for (Index c = 0; side.sample != nullptr && c < side.sample->dimension(); ++c) {
    if (!side.sample->categories(c).empty() && (by_neighbors || other.model != nullptr)) {
      refuse(column_name(*side.sample, c) + " of " + side.name + " holds text, but " +
             (other.model != nullptr ? other.name + " is a distribution of numbers"
                                     : "the method " + name + " needs numbers"));
    }
  }
  if (side.model != nullptr && method != Method::classifier) {
    const Index discrete = discrete_coordinates(*side.model);
    if (discrete != (by_neighbors ? 0 : side.model->dimension())) {
      refuse("the method " + name + " is not for " + side.name + ", which is " +
             (discrete == 0 ? "continuous; use knn or classifier"
              : discrete == side.model->dimension()
                  ? "discrete; use counts"
                  : "discrete in only some coordinates; use classifier"));
    }
  }
}

PairEstimate by_classifier(const SampleTask& task) {
  PairEstimate result = estimate_by_classifier(task);
  result.method = Method::classifier;
  return result;
}

bool has_warning(const PairEstimate& result, std::string_view code) {
  return std::ranges::count(result.warnings, code, &Warning::code) > 0;
}

void pass_on_lower_bound(const PairEstimate& from, PairEstimate& to) {
  if (!has_warning(to, "lower_bound")) {
    std::ranges::copy_if(from.warnings, std::back_inserter(to.warnings),
                         [](const Warning& warning) { return warning.code == "lower_bound"; });
  }
}

/// On smooth samples of a few columns that clearly differ, the pilots of `knn` have less noise than
/// the classifier. The value moves towards theirs only if the two agree, and the error stays.
PairEstimate sharpened_by_knn(const SampleTask& task, PairEstimate first) {
  const auto is_plain = [](const Operand& side) {
    const Sample& sample = *side.sample;
    return sample.size() >= 1000 && sample.size() <= 32'768 && sample.weights().empty() &&
           side.autocorrelation_time == 1 &&
           std::ranges::all_of(positions_below(sample.dimension()),
                               [&](Index c) { return sample.categories(c).empty(); });
  };
  if (!first.warnings.empty() || first.value < 4 * first.std_error || task.dimension() > 8 ||
      !std::ranges::all_of(task.sides, is_plain) || task.monitor.stopped()) {
    return first;
  }
  try {
    require_learnable_by_knn(task.formula);
    const PairEstimate second = estimate_by_knn(task);
    const double gap = second.value - first.value;
    if (std::abs(gap) < 2 * first.std_error && !has_warning(second, "ties")) {
      first.value = std::min(first.value + 2 * gap / 3, task.formula.range().upper);
    }
    return first;
  } catch (const std::invalid_argument&) {
    // The divergence or the columns do not suit nearest neighbours.
    return first;
  }
}

}  // namespace

Method method_for_samples(const BySource<Operand>& sides, const EstimateOptions& options) {
  const auto dimension = [](const Operand& side) {
    return side.sample != nullptr  ? side.sample->dimension()
           : side.model != nullptr ? side.model->dimension()
                                   : 0;
  };
  const Index of_p = dimension(sides[Source::p]);
  const Index of_q = dimension(sides[Source::q]);
  if (of_q != 0 && of_p != of_q) {
    refuse("p and q must have the same dimension, but p has " + std::to_string(of_p) +
           " and q has " + std::to_string(of_q));
  }
  const Method method =
      options.method == Method::automatic ? automatic_method(sides, options) : options.method;
  for (const Source source : sources) {
    require_suitable(sides[source], sides[opposite(source)], method);
  }
  const std::string chosen = ", but the method is " + std::string(to_string(method));
  if (options.neighbors && method != Method::knn && method != Method::knn_textbook) {
    refuse("options: neighbors is for knn and knn-textbook" + chosen);
  }
  if (!options.log_ratio_estimators.empty() && method != Method::classifier) {
    refuse("options: log_ratio_estimators is for classifier" + chosen);
  }
  return method;
}

PairEstimate estimate_by_checked_knn(const SampleTask& task) {
  require_learnable_by_knn(task.formula);
  if (!task.has_two_samples()) {
    return estimate_by_knn(task);
  }
  PairEstimate own;
  std::string cause;
  try {
    own = estimate_by_knn(task);
  } catch (const std::invalid_argument& error) {
    if (task.neighbors) {
      throw;
    }
    cause = error.what();
  }
  if (cause.empty() && (own.std_error == 0 || task.monitor.stopped())) {
    return own;
  }
  PairEstimate other = by_classifier(task);
  if (cause.empty()) {
    // The error of knn is left out, since a fit that has gone wrong inflates it.
    const double gap = (own.value - other.value) / other.std_error;
    if (has_warning(other, "lower_bound") ? gap > 0 : std::abs(gap) < 3) {
      pass_on_lower_bound(other, own);
      return own;
    }
    cause = "knn gives " + format_rounded(own.value, 3) + ", which held-out rows do not bear out";
  }
  other.warnings.push_back(
      {"methods_disagree", "This is the result of classifier, because " + cause + "."});
  return other;
}

PairEstimate estimate_by_checked_textbook_knn(const SampleTask& task) {
  PairEstimate own = estimate_by_textbook_knn(task);
  const auto is_small = [](const Operand& side) {
    return side.sample == nullptr || side.sample->size() < 32;
  };
  if (std::ranges::any_of(task.sides, is_small) || own.std_error == 0 || task.monitor.stopped()) {
    return own;
  }
  const PairEstimate other = estimate_by_classifier_on_some_rows(task, 2048);
  const double gap = std::abs(own.value - other.value);
  if (gap > 3 * std::hypot(own.std_error, other.std_error)) {
    own.std_error = gap / 2 + other.std_error;
    own.warnings.push_back(
        {"methods_disagree", "The error has been widened, because classifier gives " +
                                 format_rounded(other.value, 3) + "."});
  }
  pass_on_lower_bound(other, own);
  return own;
}

PairEstimate estimate_by_classifier_or_knn(const SampleTask& task) {
  PairEstimate first = by_classifier(task);
  if (task.has_two_samples()) {
    return sharpened_by_knn(task, std::move(first));
  }
  const Index dimension = task.dimension();
  if (!has_warning(first, "lower_bound") || task.formula.name() != "kl" ||
      task.sides[Source::q].model == nullptr || discrete_coordinates(*task.model()) > 0 ||
      dimension > 32 || task.monitor.stopped()) {
    return first;
  }
  try {
    PairEstimate second = estimate_by_knn(task);
    second.method = Method::knn;
    if (has_warning(second, "high_dimension")) {
      pass_on_lower_bound(first, second);
    }
    return second.value > first.value ? second : first;
  } catch (const std::invalid_argument&) {
    // The rows are too few, or too close, for nearest neighbours.
    return first;
  }
}

}  // namespace relent::detail::inline api
