// Joe and Kuo's (2008) direction numbers, and Owen's scramble by a hash in which each bit depends
// only on lower ones (Laine and Karras 2011; Burley 2020). A point is therefore held with its
// binary digits reversed, the first in bit 0.
#include "random/sobol.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/random/detail/sobol_table.hpp>

#include "random/philox.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline random {
namespace {

HWY_INLINE std::uint64_t swap_groups(std::uint64_t x, int width, std::uint64_t lower) {
  return ((x & lower) << width) | ((x >> width) & lower);
}

HWY_INLINE std::uint64_t reverse_bits(std::uint64_t x) {
  x = swap_groups(x, 1, 0x5555555555555555);
  x = swap_groups(x, 32, 0x00000000FFFFFFFF);
  x = swap_groups(x, 2, 0x3333333333333333);
  x = swap_groups(x, 16, 0x0000FFFF0000FFFF);
  x = swap_groups(x, 4, 0x0F0F0F0F0F0F0F0F);
  return swap_groups(x, 8, 0x00FF00FF00FF00FF);
}

}  // namespace

// Left to the compiler's vectoriser, since Highway 1.0.3 cannot multiply 64-bit words.
void scramble_digits(Index n, const std::uint64_t* digits, std::uint64_t shared_digits,
                     std::uint64_t shift, std::uint64_t factor, double* out) {
  for (Index i = 0; i < n; ++i) {
    std::uint64_t x = digits[i] ^ shared_digits;
    x ^= x * 0x9E3779B97F4A7C16;
    x = (x + shift) * (factor | 1);
    x ^= x * 0xBF58476D1CE4E5BA;
    x ^= x * 0x94D049BB133111EC;
    const std::uint64_t one = std::bit_cast<std::uint64_t>(1.0);
    out[i] = std::bit_cast<double>(one | reverse_bits(x) >> 12) - (1 - 0x1p-53);
  }
}

}  // namespace relent::detail::HWY_NAMESPACE::inline random
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline random {
namespace {

HWY_EXPORT(scramble_digits);

using Table = boost::random::detail::qrng_tables::sobol;
static_assert(Table::max_dimension == ScrambledSobol::dimensions);

/// What each bit of a point's index adds to its digits.
using Directions = std::array<std::uint64_t, 64>;

/// The first `count`, by the recurrence of Bratley and Fox (1988).
Directions directions_of(Index coordinate, int count) {
  Directions v{};
  if (coordinate == 0) {
    for (int j = 0; j < count; ++j) {
      v[j] = std::uint64_t{1} << j;
    }
    return v;
  }
  const unsigned polynomial = Table::polynomial(coordinate - 1);
  const int degree = static_cast<int>(std::bit_width(polynomial)) - 1;
  for (int j = 0; j < std::min(degree, count); ++j) {
    const std::uint64_t initial = Table::minit(coordinate - 1, j);
    for (int bit = 0; bit <= j; ++bit) {
      v[j] |= (initial >> bit & 1) << (j - bit);
    }
  }
  for (int j = degree; j < count; ++j) {
    v[j] = v[j - degree] << degree;
    for (int k = 0; k < degree; ++k) {
      v[j] ^= (polynomial >> k & 1) * v[j - degree + k];
    }
  }
  return v;
}

std::uint64_t digits_of(const Directions& directions, std::uint64_t index) {
  std::uint64_t digits = 0;
  for (; index != 0; index &= index - 1) {
    digits ^= directions[std::countr_zero(index)];
  }
  return digits;
}

}  // namespace

void ScrambledSobol::fill(Index coordinate, Index first, std::span<double> out) const {
  const Index n = std::ssize(out);
  const auto keys = philox(seed_, coordinate, 0);
  if (coordinate >= dimensions) {
    for (Index i = 0; i < n; ++i) {
      out[i] = (static_cast<double>(philox(keys[0], keys[1], first + i)[0] >> 12) + 0.5) * 0x1p-52;
    }
    return;
  }

  // The digits are linear in the index, so every run of points is the first run plus a constant.
  constexpr int run_bits = 7;
  constexpr Index run = Index{1} << run_bits;
  const auto index_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(first + n)));
  const Directions directions = directions_of(coordinate, index_bits);
  std::array<std::uint64_t, run> first_run;
  first_run[0] = 0;
  for (int bit = 0; bit < run_bits; ++bit) {
    for (int i = 0; i < 1 << bit; ++i) {
      first_run[(1 << bit) + i] = first_run[i] ^ directions[bit];
    }
  }
  const auto scramble = HWY_DYNAMIC_DISPATCH(scramble_digits);
  for (Index done = 0; done < n;) {
    const Index within = (first + done) % run;
    const Index count = std::min(run - within, n - done);
    scramble(count, &first_run[within], digits_of(directions, first + done - within), keys[0],
             keys[1], &out[done]);
    done += count;
  }
}

}  // namespace relent::detail::inline random
#endif
