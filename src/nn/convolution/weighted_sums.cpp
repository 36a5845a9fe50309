#include "nn/convolution/weighted_sums.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline convolution {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Adds the packets from `first` on, `Packets` at a time, and returns the first that is left.
template <int Packets, class T>
HWY_INLINE Index add_packets(const WeightedSums<T>& job, Index first) {
  const hn::ScalableTag<T> tag;
  constexpr Index lanes = hn::MaxLanes(hn::ScalableTag<T>());
  for (; first + Packets <= std::ssize(job.from_offsets); first += Packets) {
    const Index* from_offsets = job.from_offsets.data() + first;
    for (Index lane = 0; lane < packet_size<T>; lane += lanes) {
      hn::Vec<hn::ScalableTag<T>> sums[Packets];
      HWY_UNROLL(8)
      for (Index j = 0; j < Packets; ++j) {
        sums[j] = hn::Zero(tag);
      }
      for (const WeightedTerm<T>& term : job.terms) {
        const T* from = job.from + term.start + lane;
        const auto weight = hn::Set(tag, term.weight);
        HWY_UNROLL(8)
        for (Index j = 0; j < Packets; ++j) {
          sums[j] = hn::MulAdd(weight, hn::LoadU(tag, from + from_offsets[j]), sums[j]);
        }
      }
      HWY_UNROLL(8)
      for (Index j = 0; j < Packets; ++j) {
        T* to = job.to + job.to_offsets[first + j] + lane;
        hn::StoreU(hn::Add(hn::LoadU(tag, to), sums[j]), tag, to);
      }
    }
  }
  return first;
}

/// By value, since a vector store may alias anything that lies elsewhere.
template <class T>
HWY_INLINE void add_all_packets(const WeightedSums<T> job) {
  add_packets<1>(job, add_packets<4>(job, add_packets<8>(job, 0)));
}

}  // namespace

void float_sums_kernel(const WeightedSums<float>& job) { add_all_packets(job); }
void double_sums_kernel(const WeightedSums<double>& job) { add_all_packets(job); }

}  // namespace relent::detail::HWY_NAMESPACE::inline convolution
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline convolution {

HWY_EXPORT(float_sums_kernel);
HWY_EXPORT(double_sums_kernel);

void add_weighted_sums(const WeightedSums<float>& sums) {
  HWY_DYNAMIC_DISPATCH(float_sums_kernel)(sums);
}

void add_weighted_sums(const WeightedSums<double>& sums) {
  HWY_DYNAMIC_DISPATCH(double_sums_kernel)(sums);
}

}  // namespace relent::detail::inline convolution
#endif
