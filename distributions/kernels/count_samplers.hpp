#pragma once

#include <span>

#include "relent/random.hpp"

// Samplers that need no table, and whose expected time per draw is bounded at every size.
namespace relent::detail::inline kernels {

void draw_poisson(double mean, RandomStream& stream, std::span<double> out);
void draw_binomial(double trials, double p, RandomStream& stream, std::span<double> out);

}  // namespace relent::detail::inline kernels
