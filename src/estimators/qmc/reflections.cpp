#include "estimators/qmc/reflections.hpp"

#include <algorithm>
#include <cmath>

#include "distributions/closed_forms/normal_log_ratio.hpp"
#include "distributions/kernels/composite_kernels.hpp"
#include "math/aligned.hpp"
#include "math/matrix_product.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline qmc {

/// Splits a form at `n` points z, a multiple of 64, with a row of z for each coordinate. The first
/// row of `out` is the sum of the terms within blocks, and each pair of blocks then has a row.
HWY_FLATTEN void split_by_blocks(const SquareMatrix& form, std::span<const Index> starts, Index n,
                                 const double* z, double* out) {
  // It takes eight sums to hide the latency of the multiply-adds.
  constexpr int width = 8;
  for (Index first = 0; first < n; first += width * lanes) {
    Index pair = 0;
    for (Index b = 0; b + 1 < std::ssize(starts); ++b) {
      for (Index a = 0; a <= b; ++a) {
        double* to = out + first + (a < b ? ++pair : 0) * n;
        V total[width];
        unrolled<width>(
            [&](auto k) HWY_ATTR { total[k] = a == b && b > 0 ? load(to + k * lanes) : splat(0); });
        for (Index i = starts[b]; i < starts[b + 1]; ++i) {
          V row[width];
          unrolled<width>([&](auto k) HWY_ATTR { row[k] = splat(0); });
          for (Index j = starts[a]; j < std::min(starts[a + 1], i + 1); ++j) {
            unrolled<width>([&](auto k) HWY_ATTR {
              row[k] = mul_add(form(i, j), load(z + j * n + first + k * lanes), row[k]);
            });
          }
          unrolled<width>([&](auto k) HWY_ATTR {
            total[k] = mul_add(row[k], load(z + i * n + first + k * lanes), total[k]);
          });
        }
        unrolled<width>([&](auto k) HWY_ATTR { store(total[k], to + k * lanes); });
      }
    }
  }
}

}  // namespace relent::detail::HWY_NAMESPACE::inline qmc
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline qmc {

HWY_EXPORT(split_by_blocks);

Reflections::Reflections(Index dimension, Index blocks) : starts_{0}, count_(Index{1} << blocks) {
  for (Index b = 0; b <= blocks; ++b) {
    starts_.push_back(1 + b * dimension / blocks);
  }
  // Bit b is the sign of block b, which for the 1 is always +.
  for (Index bits = 0; bits < 2 * count_; bits += 2) {
    signs_.push_back(1);
    for (Index b = 0; b <= blocks; ++b) {
      for (Index a = 0; a < b; ++a) {
        signs_.push_back(((bits >> a ^ bits >> b) & 1) == 0 ? 1 : -1);
      }
    }
  }
}

std::optional<Reflections> Reflections::of(const Model& source,
                                           std::span<const Component> components,
                                           Index first_count) {
  const Index dimension = source.dimension();
  // The reflections' exponentials then take about as long as the form.
  const Index blocks = std::min(std::ilogb(static_cast<double>(dimension * dimension) / 48), 6);
  if (blocks < 2) {
    return std::nullopt;
  }
  Reflections reflections(dimension, blocks);
  for (const Component& component : components) {
    const std::optional<QuadraticForm> ratio = normal_log_ratio(source, *component.model);
    if (!ratio) {
      return std::nullopt;
    }
    const auto coefficient = [&](Index i, Index j) {
      return j > 0   ? -(i == j ? 1 : 2) * ratio->matrix(std::max(i, j) - 1, j - 1)
             : i > 0 ? -ratio->slopes[i - 1]
                     : -ratio->constant;
    };
    reflections.forms_.push_back({SquareMatrix::of(dimension + 1, coefficient),
                                  component.log_weight,
                                  std::ssize(reflections.forms_) < first_count ? 0 : 1});
  }
  return reflections;
}

MixtureLogs Reflections::mean_logs(const Points& normals) const {
  constexpr Index tile = 64;
  const Index terms = std::ssize(signs_) / count_;
  const AlignedDoubles room = allocate_aligned((starts_.back() + terms + 5 * count_) * tile);
  double* z = room.get();
  double* split = z + starts_.back() * tile;
  double* values = split + terms * tile;
  const std::array tops{values + count_ * tile, values + 2 * count_ * tile};
  const std::array scaled{values + 3 * count_ * tile, values + 4 * count_ * tile};

  const std::vector<double> zeros(normals.size());
  MixtureLogs logs{{forms_.size(), zeros}, {zeros, zeros}};
  for_each_piece(normals.size(), tile, [&](Index start, Index n) {
    std::fill_n(z, tile, 1.0);
    for (Index c = 0; c < normals.dimension(); ++c) {
      double* row = z + (c + 1) * tile;
      std::fill(std::copy_n(&normals.values(c)[start], n, row), row + tile, 0.0);
    }
    std::fill_n(tops[0], 2 * count_ * tile, -infinity);
    std::fill_n(scaled[0], 2 * count_ * tile, 0.0);
    for (std::size_t j = 0; j < forms_.size(); ++j) {
      const auto& [coefficients, log_weight, side] = forms_[j];
      HWY_DYNAMIC_DISPATCH(split_by_blocks)(coefficients, starts_, tile, z, split);
      std::copy_n(split, n, &logs.components[j][start]);
      multiply(MatrixProduct<double>{
          count_, tile, terms, {signs_.data(), terms, 1}, {split, tile, 1}, values, tile});
      add_to_log_sum_exp(count_ * tile, values, log_weight, tops[side], scaled[side]);
    }
    finish_log_sum_exp(2 * count_ * tile, scaled[0], tops[0]);
    for (const int side : {0, 1}) {
      double* mean = &logs.mixtures[side][start];
      for (Index k = 0; k < count_; ++k) {
        std::transform(mean, mean + n, tops[side] + k * tile, mean,
                       [share = 1 / static_cast<double>(count_)](double sum, double log) {
                         return sum + share * log;
                       });
      }
    }
  });
  return logs;
}

}  // namespace relent::detail::inline qmc
#endif
