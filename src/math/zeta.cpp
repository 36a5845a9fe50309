#include "math/zeta.hpp"

#include <boost/math/special_functions/zeta.hpp>

#include "math/special_policy.hpp"

namespace relent::detail::inline math {

const std::array<double, 22>& zeta_values() {
  static const auto table = [] {
    std::array<double, 22> values{};
    for (std::size_t j = 2; j < values.size(); ++j) {
      // Boost's, because libc++ has no std::riemann_zeta.
      values[j] = boost::math::zeta(static_cast<double>(j), QuietPolicy());
    }
    return values;
  }();
  return table;
}

}  // namespace relent::detail::inline math
