#include "distributions/collection/families.hpp"

#include <array>

namespace relent::detail {

std::span<const Family* const> all_families() {
#define RELENT_LIST_FAMILY(name) &name##_family(),
  static const auto families = std::to_array<const Family*>({RELENT_FAMILIES(RELENT_LIST_FAMILY)});
#undef RELENT_LIST_FAMILY
  return families;
}

}  // namespace relent::detail
