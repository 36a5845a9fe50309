#include "distributions/kernels/alias_table.hpp"

#include <hwy/base.h>

#include <algorithm>
#include <numeric>

#include "math/batch.hpp"
#include "random/xoshiro.hpp"

namespace relent::detail::inline kernels {
namespace {

std::vector<double> counting_from(double first, std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace

AliasTable::AliasTable(std::span<const double> masses, double first)
    : AliasTable(masses, counting_from(first, masses.size())) {}

AliasTable::AliasTable(std::span<const double> masses, std::span<const double> values)
    : cells_(masses.size()) {
  std::vector<double> shares(masses.size());
  std::vector<Index> light;
  std::vector<Index> heavy;
  light.reserve(masses.size());
  heavy.reserve(masses.size());
  for (Index i = 0; i < std::ssize(masses); ++i) {
    shares[i] = masses[i] * static_cast<double>(masses.size());
    cells_[i].values.fill(values[i]);
    (shares[i] < 1 ? light : heavy).push_back(i);
  }
  while (!light.empty() && !heavy.empty()) {
    const Index taker = light.back();
    const Index giver = heavy.back();
    light.pop_back();
    // Rounding may leave a share below 0.
    cells_[taker] = {static_cast<std::uint64_t>(std::max(shares[taker], 0.0) * 0x1p64),
                     {values[taker], values[giver]}};
    shares[giver] -= 1 - shares[taker];
    if (shares[giver] < 1) {
      heavy.pop_back();
      light.push_back(giver);
    }
  }
}

// The high half of a word's product with the count picks a cell, and the low half is uniform again.
// Plain loads take half the time of a gather instruction.
void AliasTable::draw(RandomStream& stream, std::span<double> out) const {
  alignas(64) std::array<std::uint64_t, batch_size> random_bits;
  random_words(stream.detail_seeds(), std::span(random_bits).first(out.size()));
#pragma GCC unroll 8
  for (std::size_t i = 0; i < out.size(); ++i) {
    std::uint64_t index = 0;
    const std::uint64_t rest = hwy::Mul128(random_bits[i], cells_.size(), &index);
    out[i] = cells_[index].values[rest >= cells_[index].threshold ? 1 : 0];
  }
}

}  // namespace relent::detail::inline kernels
