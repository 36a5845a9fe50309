#pragma once

#include <optional>

#include "distributions/model/model.hpp"

// Divergences between two distributions on the same space, or nothing where no formula is known.
// Each keeps its relative accuracy when p and q are nearly equal, and may be infinite.
namespace relent::detail::inline closed_forms {

std::optional<double> closed_form_kl(const Model& p, const Model& q);
/// The log of the integral of p^alpha q^(1 - alpha), for a positive alpha other than 1.
std::optional<double> closed_form_log_affinity(const Model& p, const Model& q, double alpha);
std::optional<double> closed_form_total_variation(const Model& p, const Model& q);

}  // namespace relent::detail::inline closed_forms
