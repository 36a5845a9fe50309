#pragma once

#include <string_view>
#include <vector>

#include "command.hpp"
#include "relent/estimate.hpp"
#include "relent/study.hpp"

// What the commands that estimate something share.
namespace relent::cli {

/// The divergence called `name`, with the value of --alpha if it was given.
Divergence read_divergence(std::string_view name, const Arguments& arguments);
/// Collects --method, --samples, --seed and the other options of an estimate.
EstimateOptions read_estimate_options(const Arguments& arguments);

/// Prints the estimate as JSON with --json, and otherwise as the library's text.
void print_estimate(const Arguments& arguments, std::string_view name, const Estimate& estimate,
                    const std::vector<Warning>& file_warnings);
/// Prints the study as JSON with --json, and otherwise as the library's text.
void print_study(const Arguments& arguments, const Divergence& divergence, const Study& study);

}  // namespace relent::cli
