// The table of methods, and the choice among them.
#include "api/methods.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "api/cross_check.hpp"
#include "api/sample_methods.hpp"
#include "core/checks.hpp"
#include "core/text.hpp"
#include "divergence/finiteness/verdict.hpp"
#include "engine/exact.hpp"
#include "engine/range.hpp"
#include "estimators/classifier/classifier.hpp"
#include "estimators/monte_carlo/monte_carlo.hpp"
#include "estimators/partition/quantile_grid.hpp"
#include "estimators/qmc/qmc.hpp"
#include "estimators/quadrature/quadrature.hpp"
#include "estimators/samples/preparation.hpp"

namespace relent {
namespace detail::inline api {
namespace {

/// A method is for two distributions or for a pair with a sample, or has a driver of its own. Its
/// result depends on the task's stream, and not on its threads.
struct Entry {
  Method method;
  std::string_view name;
  PairEstimate (*for_distributions)(const Task&) = nullptr;
  PairEstimate (*for_samples)(const SampleTask&) = nullptr;
};

constexpr std::array entries{
    Entry{Method::automatic, "auto"},
    Entry{Method::exact, "exact", estimate_exactly},
    Entry{Method::quadrature, "quadrature", estimate_by_quadrature},
    Entry{Method::mc, "mc", estimate_by_mc},
    Entry{Method::cv, "cv", estimate_by_cv},
    Entry{Method::qmc, "qmc", estimate_by_qmc},
    Entry{Method::importance, "importance", estimate_by_importance},
    Entry{Method::knn, "knn", nullptr, estimate_by_knn},
    Entry{Method::knn_textbook, "knn-textbook", nullptr, estimate_by_textbook_knn},
    Entry{Method::counts, "counts", nullptr, estimate_by_counts},
    Entry{Method::classifier, "classifier", nullptr, estimate_by_classifier},
    Entry{Method::smc, "smc"},
};

const Entry& entry_of(Method method) {
  const auto* entry = std::find_if(entries.begin(), entries.end(),
                                   [method](const Entry& e) { return e.method == method; });
  if (entry == entries.end()) {
    refuse(method == Method::mixed
               ? "the method mixed describes a result, and cannot be asked for"
               : "unknown method number " + std::to_string(static_cast<int>(method)));
  }
  return *entry;
}

PairEstimate estimate_automatically(const Task& task, bool must_sample) {
  if (!must_sample) {
    // A method that gives NaN or -inf yields to the next.
    if (const std::optional<double> value = closed_form(task); value && *value > -infinity) {
      return {.value = *value};
    }
    if (allows_quadrature(task)) {
      if (PairEstimate result = estimate_by_quadrature(task); result.value > -infinity) {
        return result;
      }
    }
  }
  return allows_qmc(task) ? estimate_by_qmc(task) : estimate_by_cv(task);
}

/// A pair that is reached after a stop gets a rough estimate, so that the total still means
/// something.
PairEstimate estimate_after_stop(Task task, Method method) {
  constexpr Index few_samples = 256;
  task.n_samples = std::min(task.n_samples, few_samples);
  task.tolerance.reset();
  const bool may_be_exact = method == Method::automatic || method == Method::exact;
  const std::optional<double> value = may_be_exact ? closed_form(task) : std::nullopt;
  return value ? PairEstimate{.value = *value} : estimate_by_mc(task);
}

bool supports_are_known(const Pair& pair) { return pair.p.support_set(0) && pair.q.support_set(0); }

/// For an infinite value that no verdict foresaw.
Warning cause_of_infinity(const Pair& pair) {
  if (!supports_are_known(pair)) {
    return {"support_mismatch",
            "The value is inf because one side drew a point where the other has no mass."};
  }
  return {"overflow", std::string("The value is inf because it is too large for a double") +
                          (is_all_built_in(pair.p) && is_all_built_in(pair.q)
                               ? "."
                               : ", or because a density is 0 inside its declared support.")};
}

/// Whether the result is from independent draws, and has no warning or proof that settles it.
bool needs_cross_check(const Task& task, const PairEstimate& result) {
  // An unbounded integrand is inf where one side has no mass, which a single draw proves.
  const bool is_proved = result.value == infinity && !supports_are_known(task.pair) &&
                         !(task.formula().growth(Source::p).is_bounded() &&
                           task.formula().growth(Source::q).is_bounded());
  return result.method != Method::qmc && !is_proved &&
         std::ranges::none_of(result.warnings, [](const Warning& warning) {
           return warning.code == "heavy_tail" || warning.code == "not_normalized";
         });
}

void keep_in_range(const Task& task, const Request& request, PairEstimate& result) {
  const Interval range = task.formula().range();
  const double distance = distance_from(range, result.value);
  // Near pairs miss the range by chance. A sum of them averages that out, and would be biased if
  // they were moved.
  if (request.is_summed && result.n_samples > 0 && std::isfinite(result.value) &&
      distance < 5 * result.std_error) {
    return;
  }
  // A sampling method that is asked for by name keeps its unbiased value.
  if (request.method == Method::automatic || result.n_samples == 0) {
    move_onto(range, result);
  }
  widen_to_meet(range, result);
}

}  // namespace

bool is_for_samples(Method method) { return entry_of(method).for_samples != nullptr; }

PairEstimate estimate_pair(Task task, const Request& request) {
  const Method method = request.method;
  Verdict verdict = check_finiteness(task.formula(), task.pair);
  if (verdict.why_infinite) {
    return {.value = infinity,
            .method = method == Method::automatic ? Method::exact : method,
            .warnings = {std::move(*verdict.why_infinite)}};
  }
  task.variance = verdict.variance;
  PairEstimate result = task.progress.stopped() ? estimate_after_stop(task, method)
                        : method == Method::automatic
                            ? estimate_automatically(task, request.must_sample)
                            : entry_of(method).for_distributions(task);
  if (request.cross_checks && result.n_samples > 0 && !task.progress.stopped()) {
    check_user_classes(task, result);
    if (needs_cross_check(task, result)) {
      cross_check(task, result);
    }
  }
  keep_in_range(task, request, result);
  if (result.value == infinity && result.warnings.empty()) {
    result.warnings.push_back(cause_of_infinity(task.pair));
  }
  return result;
}

PairEstimate estimate_pair(const SampleTask& task, Method method, const Request& request) {
  auto* run = entry_of(method).for_samples;
  if (request.cross_checks && method == Method::knn) {
    run = estimate_by_checked_knn;
  } else if (request.cross_checks && method == Method::knn_textbook) {
    run = estimate_by_checked_textbook_knn;
  } else if (method == Method::classifier && request.method == Method::automatic &&
             task.estimators.empty()) {
    run = estimate_by_classifier_or_knn;
  }
  PairEstimate result = with_prepared_samples(task, run);
  result.method = result.method == Method::exact ? method : result.method;
  for (const Operand& side : task.sides) {
    result.n_samples = std::max(result.n_samples, side.sample != nullptr ? side.sample->size() : 0);
  }
  // Without a q the value is minus an entropy, which has no bound.
  if (const Operand& q = task.sides[Source::q];
      (q.sample != nullptr || q.model != nullptr) && std::isfinite(result.value)) {
    widen_to_meet(task.formula.range(), result);
  }
  return result;
}

}  // namespace detail::inline api

std::string_view to_string(Method method) {
  return method == Method::mixed ? "mixed" : detail::entry_of(method).name;
}

Method parse_method(std::string_view name) {
  std::array<std::string_view, detail::entries.size()> names;
  std::transform(detail::entries.begin(), detail::entries.end(), names.begin(),
                 [](const detail::Entry& entry) { return entry.name; });
  return detail::entries[detail::find_name("method", name, names)].method;
}

}  // namespace relent
