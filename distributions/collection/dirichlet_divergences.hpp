#pragma once

#include <vector>

// Closed forms between the Dirichlet distributions with the alphas `p` and `q`, as in Model.
namespace relent::detail {

double dirichlet_kl(const std::vector<double>& p, const std::vector<double>& q);
double dirichlet_log_affinity(const std::vector<double>& p, const std::vector<double>& q,
                              double alpha);

}  // namespace relent::detail
