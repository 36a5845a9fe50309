#pragma once

#include <memory>
#include <string>

#include "command.hpp"
#include "output.hpp"
#include "relent/side.hpp"

namespace relent::cli {

/// Opens the file of --plot, or returns null. Call it early, so that a bad path wastes no work.
std::unique_ptr<Output> open_plot(const Arguments& arguments);

/// The densities of a divergence's operands P and Q, as SVG.
std::string plot_sides(const Arguments& arguments, const Side& p, const Side& q);

}  // namespace relent::cli
