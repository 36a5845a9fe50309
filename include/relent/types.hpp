#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

namespace relent {

/// Every size, count and position.
using Index = std::int64_t;

/// A closed interval. Either end may be infinite.
struct Interval {
  double lower = 0;
  double upper = 0;

  friend bool operator==(const Interval&, const Interval&) = default;
};

/// An argument that borrows numbers from a vector, an array, a span or a braced list.
class Values : public std::span<const double> {
 public:
  using std::span<const double>::span;
  Values(std::span<const double> values) : std::span<const double>(values) {}
  Values(std::initializer_list<double> values)
      : std::span<const double>(values.begin(), values.size()) {}
};

/// Input past one of these is refused at once. A later release may raise them.
namespace limits {
inline constexpr Index spec_nesting = 32;
inline constexpr Index spec_bytes = Index{64} << 20;
inline constexpr Index dimension = 10'000;
inline constexpr Index samples = 10'000'000'000'000;
inline constexpr Index threads = 1024;
}  // namespace limits

}  // namespace relent
