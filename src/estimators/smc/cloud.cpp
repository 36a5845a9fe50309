#include "estimators/smc/cloud.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"
#include "math/dot_product.hpp"

namespace relent::detail::inline smc {

Cloud Cloud::picked(std::span<const Index> positions) const {
  Cloud out(dimension_, std::ssize(positions));
  for (Index c = 0; c < dimension_; ++c) {
    std::ranges::transform(positions, out[c], [from = (*this)[c]](Index i) { return from[i]; });
  }
  return out;
}

Cloud Cloud::slice(Index start, Index count) const {
  Cloud out(dimension_, count);
  for (Index c = 0; c < dimension_; ++c) {
    std::copy_n((*this)[c] + start, count, out[c]);
  }
  return out;
}

void Cloud::put(std::span<const Index> positions, const Cloud& from) {
  for (Index c = 0; c < dimension_; ++c) {
    for (Index i = 0; i < from.size(); ++i) {
      (*this)[c][positions[i]] = from[c][i];
    }
  }
}

void Cloud::put(Index start, const Cloud& from) {
  for (Index c = 0; c < dimension_; ++c) {
    std::copy_n(from[c], from.size_, (*this)[c] + start);
  }
}

void Cloud::append(const Cloud& more) {
  Cloud all(more.dimension_, size_ + more.size_);
  for (Index c = 0; c < all.dimension_; ++c) {
    std::copy_n(more[c], more.size_, std::copy_n((*this)[c], size_, all[c]));
  }
  *this = std::move(all);
}

void in_parallel(Index count, const std::function<void(Index)>& body) {
  parallel_for(count, thread_count({}), body);
}

void for_each_block(Index size, const std::function<void(Index, Index)>& body) {
  constexpr Index block = batch_size / 2;
  // A few blocks do not pay for waking a thread.
  const Index threads = std::min(thread_count({}), size / (2 * block));
  parallel_for(divide_up(size, block), threads,
               [&](Index i) { body(i * block, std::min(block, size - i * block)); });
}

Cloud transformed(MatrixView<double> matrix, Index rows, const Cloud& points) {
  Cloud out(rows, points.size());
  multiply({rows, points.size(), points.dimension(), matrix, points.view(), out[0], points.size()});
  return out;
}

double total_of(std::span<const double> weights) {
  return std::reduce(weights.begin(), weights.end());
}

double inner(const Vector& a, const Vector& b) {
  return dot_product(std::ssize(a), a.data(), b.data());
}

double effective_size(std::span<const double> weights) {
  const double total = total_of(weights);
  const double squares = dot_product(std::ssize(weights), weights.data(), weights.data());
  return squares > 0 ? total * total / squares : 0;
}

double normalise_logs(Vector& logs) {
  const double largest = logs.empty() ? -infinity : *std::ranges::max_element(logs);
  if (largest == -infinity) {
    std::ranges::fill(logs, 0);
    return largest;
  }
  // The floor keeps subnormal numbers, which are slow, out of the sums.
  for_each_block(std::ssize(logs), [&](Index start, Index n) {
    double* const own = &logs[start];
    std::for_each(own, own + n,
                  [=](double& x) { x = x - largest < -300 ? -infinity : x - largest; });
    exp_each(n, own, own);
  });
  const double total = total_of(logs);
  std::ranges::for_each(logs, [=](double& w) { w /= total; });
  return largest + std::log(total);
}

}  // namespace relent::detail::inline smc
