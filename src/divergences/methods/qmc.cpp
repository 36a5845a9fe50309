#include "divergences/estimator.hpp"

namespace relent::detail {

bool allows_qmc(const Task& /*task*/) { return false; }

PairEstimate estimate_by_qmc(const Task& task) { return estimate_by_mc(task); }

}  // namespace relent::detail
