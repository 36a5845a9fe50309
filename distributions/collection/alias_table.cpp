#include "distributions/collection/alias_table.hpp"

#include "distributions/collection/table_kernels.hpp"

namespace relent::detail {

AliasTable::AliasTable(std::span<const double> masses, double first)
    : first_(first), thresholds_(masses.size()), aliases_(masses.size()) {
  std::vector<double> shares(masses.size());
  std::vector<Index> light;
  std::vector<Index> heavy;
  light.reserve(masses.size());
  heavy.reserve(masses.size());
  for (Index i = 0; i < std::ssize(masses); ++i) {
    shares[i] = masses[i] * static_cast<double>(masses.size());
    aliases_[i] = static_cast<double>(i);
    (shares[i] < 1 ? light : heavy).push_back(i);
  }
  while (!light.empty() && !heavy.empty()) {
    const Index taker = light.back();
    const Index giver = heavy.back();
    light.pop_back();
    thresholds_[taker] = static_cast<double>(taker) + shares[taker];
    aliases_[taker] = static_cast<double>(giver);
    shares[giver] -= 1 - shares[taker];
    if (shares[giver] < 1) {
      heavy.pop_back();
      light.push_back(giver);
    }
  }
}

void AliasTable::draw(RandomStream& stream, std::span<double> out) const {
  stream.uniform(out);
  pick_cells(thresholds_, aliases_.data(), first_, out);
}

}  // namespace relent::detail
