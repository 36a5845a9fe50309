#include "divergences/qmc/point_set.hpp"

namespace relent::detail {

std::unique_ptr<PointSet> sobol_points(const Task& /*task*/) { return nullptr; }

}  // namespace relent::detail
