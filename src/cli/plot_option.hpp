#pragma once

#include <memory>
#include <string>

#include "command.hpp"
#include "output.hpp"
#include "relent/side.hpp"

namespace relent::cli {

/// The file of --plot, or null without one. Open it before long work, which a bad path would waste.
std::unique_ptr<Output> open_plot(const Arguments& arguments);

/// The plot of a divergence's arguments P and Q.
std::string draw_sides(const Arguments& arguments, const Side& p, const Side& q);

}  // namespace relent::cli
