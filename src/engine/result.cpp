// Estimate, and how the results of pairs become one.
#include "engine/result.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "core/text.hpp"
#include "math/scalar.hpp"
#include "math/special/functions.hpp"

namespace relent {
namespace detail::inline engine {
namespace {

constexpr std::array<std::string_view, 3> reduction_names{"sum", "mean", "none"};

/// The sum of the pairs, each divided by `divisor`. Degrees of freedom are Welch and
/// Satterthwaite's.
PairEstimate sum_of(const std::vector<PairEstimate>& pairs, double divisor) {
  CompensatedSum value;
  double largest_error = 0;
  for (const PairEstimate& pair : pairs) {
    value.add(pair.value / divisor);
    largest_error = std::max(largest_error, pair.std_error);
  }
  if (std::isinf(value.value())) {
    return {.value = value.value()};
  }
  if (largest_error == 0 || std::isinf(largest_error)) {
    return {.value = value.value(), .std_error = largest_error};
  }
  double variance = 0;
  double inverse_degrees = 0;
  for (const PairEstimate& pair : pairs) {
    const double share = square(pair.std_error / largest_error);
    variance += share;
    inverse_degrees += square(share) / pair.degrees_of_freedom;
  }
  return {.value = value.value(),
          .std_error = largest_error / divisor * std::sqrt(variance),
          .degrees_of_freedom = square(variance) / inverse_degrees};
}

void require_one_value(const EstimateData& data) {
  if (data.reduction == Reduction::none) {
    refuse(
        "with the reduction none there is an item per pair: use values, std_errors or intervals");
  }
}

}  // namespace

double half_width(double std_error, double degrees_of_freedom) {
  if (std_error == 0 || std::isinf(std_error)) {
    return std_error;
  }
  // The pairs of a list mostly share their degrees of freedom, and the quantile is slow.
  thread_local double last_degrees = 0;
  thread_local double last_quantile = 0;
  const double degrees = std::min(degrees_of_freedom, 1e15);
  if (degrees != last_degrees) {
    last_quantile = student_t_quantile(degrees, 0.975);
    last_degrees = degrees;
  }
  return last_quantile * std_error;
}

EstimateData reduce(std::vector<PairEstimate> pairs, Reduction reduction, bool from_list,
                    bool are_correlated) {
  EstimateData data{.reduction = reduction, .method = pairs.front().method};
  for (Index i = 0; i < std::ssize(pairs); ++i) {
    data.method = pairs[i].method == data.method ? data.method : Method::mixed;
    data.n_samples = std::max(data.n_samples, pairs[i].n_samples);
    for (Warning& warning : pairs[i].warnings) {
      warning.pair = from_list ? std::optional(i) : std::nullopt;
      data.warnings.push_back(std::move(warning));
    }
  }
  if (reduction != Reduction::none && pairs.size() > 1) {
    const double divisor = reduction == Reduction::mean ? static_cast<double>(pairs.size()) : 1;
    const PairEstimate total = sum_of(pairs, divisor);
    if (are_correlated && !std::isinf(total.value)) {
      data.values = {total.value};
      data.std_errors = data.half_widths = {0};
      for (const PairEstimate& pair : pairs) {
        data.std_errors[0] += pair.std_error / divisor;
        data.half_widths[0] += half_width(pair.std_error, pair.degrees_of_freedom) / divisor;
      }
      return data;
    }
    pairs = {total};
  }
  for (const PairEstimate& pair : pairs) {
    data.values.push_back(pair.value);
    data.std_errors.push_back(pair.std_error);
    data.half_widths.push_back(half_width(pair.std_error, pair.degrees_of_freedom));
  }
  return data;
}

Reduction checked(Reduction reduction) {
  if (static_cast<std::size_t>(reduction) >= reduction_names.size()) {
    refuse_value("options", "reduction", "sum, mean or none", static_cast<int>(reduction));
  }
  return reduction;
}

}  // namespace detail::inline engine

std::string_view to_string(Reduction reduction) {
  return detail::reduction_names[static_cast<std::size_t>(detail::checked(reduction))];
}

Reduction parse_reduction(std::string_view name) {
  return static_cast<Reduction>(detail::find_name("reduction", name, detail::reduction_names));
}

double Estimate::value() const {
  detail::require_one_value(*data_);
  return data_->values.front();
}

double Estimate::std_error() const {
  detail::require_one_value(*data_);
  return std_errors().front();
}

Interval Estimate::interval() const {
  detail::require_one_value(*data_);
  return intervals().front();
}

std::vector<double> Estimate::values() const { return data_->values; }

std::vector<double> Estimate::std_errors() const {
  return data_->std_errors.empty() ? std::vector<double>(data_->values.size()) : data_->std_errors;
}

std::vector<Interval> Estimate::intervals() const {
  std::vector<Interval> intervals(data_->values.size());
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const double half = data_->half_widths.empty() ? 0 : data_->half_widths[i];
    intervals[i] = {data_->values[i] - half, data_->values[i] + half};
  }
  return intervals;
}

Reduction Estimate::reduction() const { return data_->reduction; }
Method Estimate::method() const { return data_->method; }
Index Estimate::n_samples() const { return data_->n_samples; }
std::uint64_t Estimate::seed() const { return data_->seed; }
const std::vector<Warning>& Estimate::warnings() const { return data_->warnings; }

std::string_view Estimate::note() const {
  if (method() == Method::knn || method() == Method::knn_textbook || method() == Method::counts) {
    return "the error is by resampling, and leaves out bias";
  }
  return method() == Method::classifier
             ? "the error leaves out a difference that no model can find in these rows"
             : "";
}

}  // namespace relent
