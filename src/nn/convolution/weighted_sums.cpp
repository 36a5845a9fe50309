#include "nn/convolution/weighted_sums.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline convolution {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Takes the cells from `first` on, `Cells` at a time, and returns the first that is left.
template <int Cells, class T>
HWY_INLINE Index add_cells(const WeightedSums<T>& job, Index first) {
  const hn::ScalableTag<T> tag;
  constexpr Index lanes = hn::MaxLanes(hn::ScalableTag<T>());
  for (; first + Cells <= std::ssize(job.from_cells); first += Cells) {
    const Index* from_cells = job.from_cells.data() + first;
    for (Index lane = 0; lane < cell_size<T>; lane += lanes) {
      hn::Vec<hn::ScalableTag<T>> sums[Cells];
      HWY_UNROLL(8)
      for (Index j = 0; j < Cells; ++j) {
        sums[j] = hn::Zero(tag);
      }
      for (const WeightedTerm<T>& term : job.terms) {
        const T* from = job.from + term.start + lane;
        const auto weight = hn::Set(tag, term.weight);
        HWY_UNROLL(8)
        for (Index j = 0; j < Cells; ++j) {
          sums[j] = hn::MulAdd(weight, hn::LoadU(tag, from + from_cells[j]), sums[j]);
        }
      }
      HWY_UNROLL(8)
      for (Index j = 0; j < Cells; ++j) {
        T* to = job.to + job.to_cells[first + j] + lane;
        hn::StoreU(hn::Add(hn::LoadU(tag, to), sums[j]), tag, to);
      }
    }
  }
  return first;
}

/// By value, since a vector store may alias anything that lies elsewhere.
template <class T>
HWY_INLINE void add_all_cells(const WeightedSums<T> job) {
  add_cells<1>(job, add_cells<4>(job, add_cells<8>(job, 0)));
}

}  // namespace

void float_sums_kernel(const WeightedSums<float>& job) { add_all_cells(job); }
void double_sums_kernel(const WeightedSums<double>& job) { add_all_cells(job); }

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
