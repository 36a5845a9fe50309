#include "distributions/collection/alias_table.hpp"

namespace relent::detail {

AliasTable::AliasTable(std::span<const double> masses, double first) : cells_(masses.size()) {
  std::vector<double> shares(masses.size());
  std::vector<Index> light;
  std::vector<Index> heavy;
  for (Index i = 0; i < std::ssize(masses); ++i) {
    shares[i] = masses[i] * static_cast<double>(masses.size());
    cells_[i].values.fill(first + static_cast<double>(i));
    (shares[i] < 1 ? light : heavy).push_back(i);
  }
  while (!light.empty() && !heavy.empty()) {
    const Index taker = light.back();
    const Index giver = heavy.back();
    light.pop_back();
    cells_[taker].threshold = static_cast<double>(taker) + shares[taker];
    cells_[taker].values[1] = cells_[giver].values[0];
    shares[giver] -= 1 - shares[taker];
    if (shares[giver] < 1) {
      heavy.pop_back();
      light.push_back(giver);
    }
  }
}

void AliasTable::draw(RandomStream& stream, std::span<double> out) const {
  stream.uniform(out);
  const auto size = static_cast<double>(cells_.size());
  for (double& value : out) {
    const double position = value * size;
    const Cell& cell = cells_[static_cast<Index>(position)];
    value = cell.values[static_cast<std::size_t>(position >= cell.threshold)];
  }
}

}  // namespace relent::detail
