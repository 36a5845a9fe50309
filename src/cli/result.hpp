#pragma once

#include <sstream>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "output.hpp"
#include "relent/mutual_information.hpp"

// What the commands that estimate something share.
namespace relent::cli {

/// The divergence called `name`, with the value of --alpha if it was given.
Divergence read_divergence(std::string_view name, const Arguments& arguments);
/// The same for the option --divergence.
Divergence read_divergence_option(std::string_view by_default, const Arguments& arguments);
/// Reads --x, --y and --given, which count from 1. By default x is every other coordinate.
Coordinates read_coordinates(const Arguments& arguments, Index dimension);
/// Collects --method, --samples, --seed and the other options of an estimate.
EstimateOptions read_estimate_options(const Arguments& arguments);

/// The library's text for a result, as whole lines.
template <class Result>
std::string text_of(const Result& result) {
  std::ostringstream text = text_stream();
  text << result << '\n';
  return std::move(text).str();
}
std::string text_of(const std::vector<Warning>& warnings);

/// Prints the estimate as JSON with --json, and otherwise as the library's text.
void print_estimate(const Arguments& arguments, std::string_view name, const Estimate& estimate,
                    const std::vector<Warning>& file_warnings);

}  // namespace relent::cli
