#include "divergences/estimator.hpp"

namespace relent::detail {

PairEstimate estimate_by_cv(const Task& task) { return estimate_by_mc(task); }

}  // namespace relent::detail
