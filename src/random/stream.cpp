#include <algorithm>
#include <array>
#include <random>

#include "math/batch.hpp"
#include "random/philox.hpp"
#include "relent/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "random/stream.cpp"
#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {

// Box and Muller (1958): no branch and no table, which suits vectors. Radii reach 8.6.
void box_muller(Index groups, double* numbers) {
  for (Index group = 0; group < groups; ++group, numbers += group_size) {
    for (Index i = 0; i < counters_per_group; i += lanes) {
      store(-2 * log_of_normal(load(numbers + i)), numbers + i);
    }
    for (Index i = 0; i < counters_per_group; i += lanes) {
      const V radius = hn::Sqrt(load(numbers + i));
      const SinCos angle = sin_cos_pi(2 * load(numbers + counters_per_group + i));
      store(radius * angle.cos, numbers + i);
      store(radius * angle.sin, numbers + counters_per_group + i);
    }
  }
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail {
namespace {

HWY_EXPORT(box_muller);

/// Fills `out` by `fill(groups, to)`, and drops what is left of the last group.
template <class Fill>
void fill_in_groups(std::span<double> out, const Fill& fill) {
  const Index rest = std::ssize(out) % group_size;
  for_each_piece(std::ssize(out) - rest, batch_size,
                 [&](Index start, Index n) { fill(n / group_size, out.data() + start); });
  if (rest > 0) {
    std::array<double, group_size> last;
    fill(1, last.data());
    std::copy_n(last.begin(), rest, out.end() - rest);
  }
}

void uniforms_to_normals(Index groups, double* numbers) {
  HWY_DYNAMIC_DISPATCH(box_muller)(groups, numbers);
}

}  // namespace
}  // namespace detail

std::uint64_t fresh_seed() {
  thread_local std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>(0, (std::uint64_t{1} << 53) - 1)(entropy);
}

RandomStream RandomStream::child(std::uint64_t index) const {
  // Another key than the draws use, so that a child's identity is not among its parent's numbers.
  constexpr std::uint64_t child_key = 0x6368696c6472656e;
  const auto identity = detail::philox(key_ ^ child_key, id_, index);
  return {identity[0], identity[1]};
}

void RandomStream::uniform(std::span<double> out) {
  detail::fill_in_groups(out, [this](Index groups, double* to) {
    detail::philox_uniforms(key_, id_, position_, groups, to);
    position_ += groups * detail::counters_per_group;
  });
}

double RandomStream::uniform() { return (static_cast<double>((*this)() >> 12) + 0.5) * 0x1p-52; }

void RandomStream::normal(std::span<double> out) {
  detail::fill_in_groups(out, [this](Index groups, double* to) {
    uniform({to, static_cast<std::size_t>(groups * detail::group_size)});
    detail::uniforms_to_normals(groups, to);
  });
}

void RandomStream::refill() {
  static_assert(std::tuple_size_v<decltype(words_)> == detail::group_size);
  detail::philox_words(key_, id_, position_, 1, words_.data());
  position_ += detail::counters_per_group;
  unread_ = words_.size();
}

}  // namespace relent
#endif
