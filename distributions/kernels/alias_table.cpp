#include "distributions/kernels/alias_table.hpp"

#include <algorithm>
#include <cmath>

#include "distributions/kernels/table_kernels.hpp"

namespace relent::detail::inline kernels {

AliasTable::AliasTable(std::span<const double> masses, double first)
    : first_(first), cells_(masses.size()) {
  std::vector<double> shares(masses.size());
  std::vector<Index> light;
  std::vector<Index> heavy;
  light.reserve(masses.size());
  heavy.reserve(masses.size());
  for (Index i = 0; i < std::ssize(masses); ++i) {
    shares[i] = masses[i] * static_cast<double>(masses.size());
    cells_[i] = static_cast<double>(i);
    (shares[i] < 1 ? light : heavy).push_back(i);
  }
  while (!light.empty() && !heavy.empty()) {
    const Index taker = light.back();
    const Index giver = heavy.back();
    light.pop_back();
    // Rounding may leave a share below 0, or carry it to the next alias.
    const auto alias = static_cast<double>(giver);
    cells_[taker] = std::clamp(alias + shares[taker], alias, std::nextafter(alias + 1, alias));
    shares[giver] -= 1 - shares[taker];
    if (shares[giver] < 1) {
      heavy.pop_back();
      light.push_back(giver);
    }
  }
}

void AliasTable::draw(RandomStream& stream, std::span<double> out) const {
  stream.uniform(out);
  alias_draws(cells_, first_, out);
}

}  // namespace relent::detail::inline kernels
