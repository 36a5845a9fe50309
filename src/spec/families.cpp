#include "distributions/families/families.hpp"

#include <algorithm>
#include <vector>

#include "distributions/composite/composite.hpp"
#include "spec/bind_family.hpp"

namespace relent::detail::inline spec {

std::span<const Family* const> all_families() {
  static const std::vector<const Family*> all = [] {
#define RELENT_ADDRESS(name) &name##_family(),
    std::vector list{RELENT_FAMILIES(RELENT_ADDRESS) & affine_family(), &joint_copula_family(),
                     &joint_independent_family(), &mixture_family(), &truncated_family()};
#undef RELENT_ADDRESS
    std::ranges::sort(list, {}, &Family::name);
    return list;
  }();
  return all;
}

}  // namespace relent::detail::inline spec
