#pragma once

#include <vector>

#include "estimators/samples/rows.hpp"
#include "estimators/samples/task.hpp"

// What the methods for samples ask of the side that is a distribution.
namespace relent::detail::inline samples {

struct Draws {
  Rows rows{};
  std::vector<double> log_densities{};
};

/// Draws of the task's model, cut to their first `columns` coordinates.
Draws draw_from_model(const SampleTask& task, Index count, Index columns);

/// The log density of the task's model at points laid out row after row. Refuses NaN.
std::vector<double> model_log_densities(const SampleTask& task, std::span<const double> points);

/// The same at the recorded place of each row of the sample, and 0 if there is no model. Where
/// rounding has put a repeated value on an edge of the support, it is read a little way inside.
std::vector<double> model_log_densities(const SampleTask& task, const Rows& untied);

/// The value inf, for a row of the sample at which the model has no mass.
PairEstimate outside_support(const SampleTask& task, Index row);

}  // namespace relent::detail::inline samples
