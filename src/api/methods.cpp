// The list of methods, and the choice among them.
#include "api/methods.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "divergence/finiteness/verdict.hpp"
#include "engine/exact.hpp"
#include "estimators/monte_carlo/monte_carlo.hpp"
#include "estimators/qmc/qmc.hpp"
#include "estimators/quadrature/quadrature.hpp"

namespace relent {
namespace detail::inline api {
namespace {

struct Entry {
  Method method;
  std::string_view name;
  Estimator estimator;
};

constexpr std::array entries{
    Entry{Method::automatic, "auto", nullptr},
    Entry{Method::exact, "exact", estimate_exactly},
    Entry{Method::quadrature, "quadrature", estimate_by_quadrature},
    Entry{Method::mc, "mc", estimate_by_mc},
    Entry{Method::cv, "cv", estimate_by_cv},
    Entry{Method::qmc, "qmc", estimate_by_qmc},
    Entry{Method::importance, "importance", estimate_by_importance},
    Entry{Method::knn, "knn", nullptr},
    Entry{Method::knn_textbook, "knn-textbook", nullptr},
    Entry{Method::counts, "counts", nullptr},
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
    if (const std::optional<double> value = closed_form(task)) {
      return {.value = *value};
    }
    if (allows_quadrature(task)) {
      return estimate_by_quadrature(task);
    }
  }
  return allows_qmc(task) ? estimate_by_qmc(task) : estimate_by_cv(task);
}

/// A pair that is reached after a stop gets a rough estimate, so that the total still means
/// something.
PairEstimate estimate_hastily(Task task, Method method) {
  constexpr Index few_samples = 256;
  task.n_samples = std::min(task.n_samples, few_samples);
  task.tolerance.reset();
  const bool may_be_exact = method == Method::automatic || method == Method::exact;
  const std::optional<double> value = may_be_exact ? closed_form(task) : std::nullopt;
  return value ? PairEstimate{.value = *value} : estimate_by_mc(task);
}

bool supports_are_known(const Pair& pair) { return pair.p.support_set(0) && pair.q.support_set(0); }

}  // namespace

void require_usable(Method method) { entry_of(method); }

PairEstimate estimate_pair(Task task, Method method, bool must_sample) {
  Verdict verdict = check_finiteness(task.formula(), task.pair);
  if (verdict.why_infinite) {
    return {.value = infinity,
            .method = method == Method::automatic ? Method::exact : method,
            .warnings = {std::move(*verdict.why_infinite)}};
  }
  task.variance = verdict.variance;
  PairEstimate result = task.progress.stopped()       ? estimate_hastily(task, method)
                        : method == Method::automatic ? estimate_automatically(task, must_sample)
                                                      : entry_of(method).estimator(task);
  if (result.value == infinity && result.warnings.empty()) {
    result.warnings.push_back(
        supports_are_known(task.pair)
            ? Warning{"overflow", "The value is inf because it is too large for a double."}
            : Warning{
                  "support_mismatch",
                  "The value is inf because one side drew a point where the other has no mass."});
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
