#include "api/cross_check.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "engine/exact.hpp"
#include "engine/result.hpp"
#include "estimators/monte_carlo/bridge.hpp"
#include "estimators/monte_carlo/rare_regions.hpp"
#include "estimators/qmc/qmc.hpp"
#include "estimators/quadrature/quadrature.hpp"

namespace relent::detail::inline api {
namespace {

/// From this many draws on, a second method adds only a few percent to the time.
constexpr Index long_run = Index{1} << 18;

/// No block of draws has such an index, so a check is independent of the result.
RandomStream side_stream(const Task& task, Index index) {
  return task.stream.child(limits::samples + index);
}

double half_width_of(const PairEstimate& estimate) {
  return half_width(estimate.std_error, estimate.degrees_of_freedom);
}

/// Whether the values differ by more than `margin`, and by more than the digits of a closed form.
bool differ(const PairEstimate& a, const PairEstimate& b, double margin) {
  return std::abs(a.value - b.value) >
         margin + 1e-10 * std::min(std::abs(a.value), std::abs(b.value));
}

/// The line is at about five joint standard errors, or more where an error is itself uncertain.
bool disagree(const PairEstimate& a, const PairEstimate& b) {
  return differ(a, b, 0) && differ(a, b, 2.5 * std::hypot(half_width_of(a), half_width_of(b)));
}

/// Work on the side of a task, which stops when that does. Each MPI rank does all of it, and so
/// gets the same answer without an exchange.
class SideWork {
 public:
  SideWork(const Task& task, const PairEstimate& result)
      : task_(task), relay_([&task, done = result.n_samples](const Progress& /*of_check*/) {
          task.progress.reached(done);
          return !task.progress.stopped();
        }) {}

  /// The same pair with a stream of its own, and no tolerance or proposal.
  [[nodiscard]] Task task() {
    return {task_.divergence, task_.pair,    side_stream(task_, 0),
            task_.n_samples,  task_.threads, std::nullopt,
            nullptr,          progress_,     task_.variance};
  }

 private:
  const Task& task_;
  ProgressCallback relay_;
  ProgressMonitor monitor_{relay_, 1};
  PairProgress progress_{monitor_, 1};
};

/// Quadrature at a loose tolerance or else a short `qmc`, if the pair allows either.
std::optional<PairEstimate> second_opinion(const Task& task, const PairEstimate& result) {
  SideWork work(task, result);
  Task other = work.task();
  other.n_samples = std::clamp<Index>(result.n_samples / 128, 2048, 1 << 16);
  const bool is_product = task.pair.p.is_product() && task.pair.q.is_product();
  // The sum over a box of several coordinates may have millions of terms.
  const bool is_quick = task.pair.p.dimension() == 1 || (is_product && task.formula().cross_term());
  if (is_quick || (!allows_qmc(other) && allows_quadrature(other))) {
    other.tolerance = Tolerance{.relative = 1e-10, .absolute = result.std_error / 10};
    return estimate_by_quadrature(other);
  }
  if (!allows_qmc(other)) {
    return std::nullopt;
  }
  const PairEstimate first = estimate_by_qmc(other);
  if (!differ(result, first, std::max(2.5 * half_width_of(result), half_width_of(first) / 2))) {
    return first;
  }
  // A short run may be too rough to tell, or be off by chance, so a longer one decides.
  other.stream = side_stream(task, 1);
  other.n_samples = std::clamp<Index>(result.n_samples / 32, 1 << 14, 1 << 18);
  return estimate_by_qmc(other);
}

std::string figure_of(const PairEstimate& reference) {
  return (reference.method == Method::exact ? "the closed form"
                                            : std::string(to_string(reference.method))) +
         " gives " + format_rounded(reference.value, 10);
}

void collect_user_classes(const Model& model, std::vector<const Model*>& found) {
  if (!model.is_built_in() && std::ranges::count(found, &model) == 0) {
    found.push_back(&model);
  }
  for (const ParameterValue& argument : model.arguments()) {
    for (const AnyDistribution& part : parts_of(argument)) {
      collect_user_classes(Access::model(part), found);
    }
  }
}

/// The warning for the first of the user's classes in one side that is not normalised.
std::optional<Warning> mass_warning(const Task& task, Source source, Index n_samples) {
  std::vector<const Model*> classes;
  collect_user_classes(task.pair[source], classes);
  for (const Model* model : classes) {
    if (const int sign = sign_of_log_mass(*model, side_stream(task, 2), n_samples / 64);
        sign != 0) {
      return Warning{"not_normalized", "The density of your own class in " + name_of(source) +
                                           " integrates to " + (sign > 0 ? "more" : "less") +
                                           " than 1, or is not the density of its draws."};
    }
  }
  return std::nullopt;
}

}  // namespace

void check_user_classes(const Task& task, PairEstimate& result) {
  try {
    // Only quadrature finds a fault as small as the errors of such runs.
    if ((result.n_samples >= long_run || result.method == Method::qmc) &&
        task.pair.p.is_product() && task.pair.q.is_product()) {
      std::ranges::move(check_normalization(SideWork(task, result).task()),
                        std::back_inserter(result.warnings));
      return;
    }
    for (const Source source : sources) {
      if (std::optional<Warning> warning = mass_warning(task, source, result.n_samples)) {
        result.warnings.push_back(std::move(*warning));
      }
    }
  } catch (const std::logic_error&) {
    // A density that fails at a point which was never drawn does not spoil the draws.
  }
}

void cross_check(const Task& task, PairEstimate& result) {
  std::optional<PairEstimate> reference;
  try {
    if (const std::optional<double> value = closed_form(task)) {
      reference = {.value = *value};
    } else if (result.n_samples >= long_run || may_have_rare_region(task, result)) {
      reference = second_opinion(task, result);
      if (!reference) {
        warn_from_draws(task, result);
      }
    }
  } catch (const std::logic_error&) {
    // A density that fails at a point which was never drawn does not spoil the draws.
    return;
  }
  if (!reference || task.progress.stopped()) {
    return;
  }
  if (disagree(result, *reference)) {
    result.warnings.push_back(rare_region(figure_of(*reference)));
  } else if (const auto heavy =
                 std::ranges::find(reference->warnings, "heavy_tail", &Warning::code);
             heavy != reference->warnings.end()) {
    result.warnings.push_back(*heavy);
  }
}

}  // namespace relent::detail::inline api
