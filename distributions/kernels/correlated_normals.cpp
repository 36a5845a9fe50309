// Products with U and substitutions work on a tile of four rows by several vectors of points, which
// stays in registers, so that each number loaded feeds several multiplications.
#include "distributions/kernels/correlated_normals.hpp"

#include <algorithm>
#include <array>

#include "core/compensated_sum.hpp"
#include "math/aligned.hpp"
#include "math/batch.hpp"

#include <hwy/foreach_target.h>

#include "math/partial_vectors-inl.hpp"
#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {
namespace {

constexpr Index height = CorrelatedNormals::panel_rows;
// AVX-512 has 32 registers, and the others 16.
constexpr Index width = lanes == 8 ? 4 : 2;

struct Tile {
  // g++ would compile an implicit constructor for another instruction set than that of NEON's V.
  HWY_INLINE Tile() {}

  /// Calls `body(entry, row, vector)`, unrolled so that the tile need not be in memory.
  template <class Body>
  HWY_INLINE void for_each(const Body& body) {
    HWY_UNROLL(4)
    for (Index row = 0; row < height; ++row) {
      HWY_UNROLL(4)
      for (Index k = 0; k < width; ++k) {
        body(entries[row][k], row, k);
      }
    }
  }

  /// Adds the product of a panel's first `columns` columns and as many rows of `z`.
  HWY_INLINE void add_product(const double* panel, Index columns, const double* z, Index stride) {
    for (Index j = 0; j < columns; ++j, panel += height, z += stride) {
      for_each([=](V& entry, Index row, Index k)
                   HWY_ATTR { entry = mul_add(panel[row], load(z + k * lanes), entry); });
    }
  }

  V entries[height][width];
};

/// A NaN comes from inf - inf, and the point is then infinitely far.
HWY_INLINE V below_peak(double peak, V half_square) {
  return select(hn::IsNaN(half_square), -infinity, peak - half_square);
}

/// Where the panel whose first row is `top` begins.
constexpr Index panel_start(Index top) { return top * (top + height) / 2; }

/// `log_densities_by_tiles` for so few rows that a vector of each stays in a register.
template <Index Rows>
HWY_FLATTEN void log_densities_in_registers(const double* panels, const UnscaledPoints* y, Index n,
                                            double peak, double* out) {
  constexpr Index across = width / 2;
  for (Index start = 0; start < n; start += across * lanes) {
    V z[Rows][across];
    V sums[across];
    unrolled<Rows>([&](auto i) HWY_ATTR {
      constexpr Index row = decltype(i)::value;
      unrolled<across>([&](auto k) HWY_ATTR {
        V entry = (load(y[row].x + start + k * lanes) - y[row].origin) * y[row].inverse_scale;
        unrolled<row>([&](auto j) HWY_ATTR {
          const double factor = panels[panel_start(row - row % height) + j * height + row % height];
          entry = hn::NegMulAdd(splat(factor), z[j][k], entry);
        });
        z[row][k] = entry;
        sums[k] = row == 0 ? entry * entry : mul_add(entry, entry, sums[k]);
      });
    });
    unrolled<across>([&](auto k)
                         HWY_ATTR { store(below_peak(peak, sums[k]), out + start + k * lanes); });
  }
}

}  // namespace

/// Overwrites z with U z, from the last panel up.
HWY_FLATTEN void correlate_rows(const double* panels, Index rows, Index stride, double* z) {
  for (double* points = z; points < z + stride; points += width * lanes) {
    for (Index top = rows - height; top >= 0; top -= height) {
      double* corner = points + top * stride;
      Tile tile;
      tile.for_each([=](V& entry, Index row, Index k)
                        HWY_ATTR { entry = load(corner + row * stride + k * lanes); });
      tile.add_product(panels + panel_start(top), top + height - 1, points, stride);
      tile.for_each([=](V& entry, Index row, Index k)
                        HWY_ATTR { store(entry, corner + row * stride + k * lanes); });
    }
  }
}

/// Writes peak - |U^-1 y|^2 for `n` points y. `scratch` holds a tile's width of each row of -U^-1
/// y.
HWY_FLATTEN void log_densities_by_tiles(const double* panels, Index size, const UnscaledPoints* y,
                                        Index n, double peak, double* scratch, double* out) {
  static constexpr std::array few{&log_densities_in_registers<2>,  &log_densities_in_registers<4>,
                                  &log_densities_in_registers<6>,  &log_densities_in_registers<8>,
                                  &log_densities_in_registers<10>, &log_densities_in_registers<12>};
  if (size <= 2 * std::ssize(few)) {
    few[(size - 1) / 2](panels, y, n, peak, out);
    return;
  }
  constexpr Index stride = width * lanes;
  for (Index start = 0; start < n; start += stride) {
    std::fill_n(out + start, stride, 0.0);
    for (Index top = 0; top < size; top += height) {
      const double* panel = panels + panel_start(top);
      Tile tile;
      tile.for_each([=](V& entry, Index row, Index k) HWY_ATTR {
        const UnscaledPoints& from = y[top + row];
        entry = (load(from.x + start + k * lanes) - from.origin) * from.inverse_scale;
      });
      tile.add_product(panel, top, scratch, stride);
      tile.for_each([&](V& entry, Index row, Index k) HWY_ATTR {
        HWY_UNROLL(4)
        for (Index j = 0; j < row; ++j) {
          entry = mul_add(panel[(top + j) * height + row], tile.entries[j][k], entry);
        }
        entry = -entry;
        store(entry, scratch + (top + row) * stride + k * lanes);
      });
      tile.for_each([=](V& entry, Index /*row*/, Index k) HWY_ATTR {
        double* sum = out + start + k * lanes;
        store(mul_add(entry, entry, load(sum)), sum);
      });
    }
    for (double* sum = out + start; sum < out + start + stride; sum += lanes) {
      store(below_peak(peak, load(sum)), sum);
    }
  }
}

void add_half_squares(Index n, UnscaledPoints y, double* sums) {
  const auto kernel = [=](V x, V before, Out after) HWY_ATTR {
    const V z = (x - y.origin) * y.inverse_scale;
    after = mul_add(0.5 * z, z, before);
  };
  transform(n, kernel, y.x, sums, into(sums));
}

/// Adds half the sum of the squares of `rows` rows, for `n` points rounded up to a tile's width.
void add_rows_of_half_squares(const double* z, Index rows, Index stride, Index n, double* sums) {
  for (Index start = 0; start < n; start += width * lanes) {
    V squares[width];
    unrolled<width>([&](auto k) HWY_ATTR { squares[k] = splat(0); });
    for (const double* row = z + start; row < z + rows * stride; row += stride) {
      unrolled<width>([&](auto k) HWY_ATTR {
        squares[k] = mul_add(load(row + k * lanes), load(row + k * lanes), squares[k]);
      });
    }
    unrolled<width>([&](auto k) HWY_ATTR {
      store(mul_add(squares[k], 0.5, load(sums + start + k * lanes)), sums + start + k * lanes);
    });
  }
}

void subtract_from_peak(Index n, double peak, const double* half_squares, double* out) {
  const auto kernel = [=](V half_square, Out result)
                          HWY_ATTR { result = below_peak(peak, half_square); };
  transform(n, kernel, half_squares, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline kernels {
namespace {

HWY_EXPORT(correlate_rows);
HWY_EXPORT(log_densities_by_tiles);
HWY_EXPORT(add_half_squares);
HWY_EXPORT(add_rows_of_half_squares);
HWY_EXPORT(subtract_from_peak);

/// The points in a tile of any instruction set divide this.
constexpr Index widest_tile = 32;

constexpr Index round_up(Index n, Index step) { return (n + step - 1) / step * step; }

}  // namespace

CorrelatedNormals::CorrelatedNormals(const std::vector<double>& mean,
                                     const Covariance& covariance) {
  const Index size = covariance.size();
  CompensatedSum peak;
  for (Index i = 0; i < size; ++i) {
    loc_scales_.emplace_back("multivariate_normal", mean[i], covariance.factor(i, i));
    peak.add(-log_sqrt_two_pi - loc_scales_.back().log_scale());
  }
  peak_log_density_ = peak.value();
  if (covariance.is_diagonal()) {
    return;
  }
  for (Index top = 0; top < size; top += panel_rows) {
    for (Index j = 0; j < top + panel_rows; ++j) {
      for (Index i = top; i < top + panel_rows; ++i) {
        panels_.push_back(j < i && i < size ? covariance.factor(i, j) / loc_scales_[i].scale() : 0);
      }
    }
  }
}

template <class Fill>
void CorrelatedNormals::from_normals(const Fill& fill, Points& out) const {
  const Index n = out.size();
  const Index size = out.dimension();
  const Index stride = round_up(n, widest_tile);
  const std::span<Column> columns = out.detail_columns();
  if (panels_.empty()) {
    Batch z;
    for (Index i = 0; i < size; ++i) {
      fill(i, 1, stride, z);
      loc_scales_[i].place(n, z, columns[i]);
    }
    return;
  }
  const Index rows = round_up(size, panel_rows);
  const auto scratch = allocate_aligned(rows * stride + 1);
  double* z = scratch.get();
  fill(0, size, stride, z);
  std::fill(z + size * stride, z + rows * stride, 0.0);
  HWY_DYNAMIC_DISPATCH(correlate_rows)(panels_.data(), rows, stride, z);
  for (Index i = 0; i < size; ++i) {
    loc_scales_[i].place(n, z + i * stride, columns[i]);
  }
}

void CorrelatedNormals::draw(RandomStream& stream, Points& out, double* logs) const {
  const Index n = logs != nullptr ? out.size() : 0;
  Batch half_squares;
  std::ranges::fill(half_squares.first(round_up(n, widest_tile)), 0.0);
  const auto fill = [&](Index /*first*/, Index count, Index stride, double* z) {
    stream.normal({z, z + count * stride});
    HWY_DYNAMIC_DISPATCH(add_rows_of_half_squares)(z, count, stride, n, half_squares);
  };
  from_normals(fill, out);
  HWY_DYNAMIC_DISPATCH(subtract_from_peak)(n, peak_log_density_, half_squares, logs);
}

void CorrelatedNormals::correlate(Points& points) const {
  const auto fill = [&](Index first, Index count, Index stride, double* z) {
    for (Index i = first; i < first + count; ++i, z += stride) {
      std::fill(std::copy_n(points.detail_columns()[i].x, points.size(), z), z + stride, 0.0);
    }
  };
  from_normals(fill, points);
}

void CorrelatedNormals::log_density(const Points& points, double* out) const {
  const Index n = points.size();
  const Index size = points.dimension();
  const std::span<const Column> columns = points.detail_columns();
  Batch sums;
  if (panels_.empty()) {
    std::fill_n(sums + 0, n, 0.0);
    for (Index i = 0; i < size; ++i) {
      HWY_DYNAMIC_DISPATCH(add_half_squares)
      (n, loc_scales_[i].defer_measure(columns[i], n, out), sums);
    }
    HWY_DYNAMIC_DISPATCH(subtract_from_peak)(n, peak_log_density_, sums, out);
    return;
  }
  const Index rows = round_up(size, panel_rows);
  const Index stride = round_up(n, widest_tile);
  const AlignedDoubles scratch = allocate_aligned(size * stride + rows * widest_tile);
  std::vector<UnscaledPoints> y(rows);
  for (Index i = 0; i < size; ++i) {
    double* row = scratch.get() + i * stride;
    y[i] = loc_scales_[i].defer_measure(columns[i], n, row);
    if (n < stride) {
      if (y[i].x != row) {
        y[i].x = std::copy_n(y[i].x, n, row) - n;
      }
      std::fill(row + n, row + stride, y[i].origin);
    }
    // The squares are then halved, and overflow only where the log density does.
    y[i].inverse_scale *= sqrt_half;
  }
  std::fill(y.begin() + size, y.end(), UnscaledPoints{y[0].x, y[0].origin, 0});
  HWY_DYNAMIC_DISPATCH(log_densities_by_tiles)
  (panels_.data(), size, y.data(), stride, peak_log_density_, scratch.get() + size * stride,
   n < stride ? sums : out);
  std::copy_n(sums + 0, n < stride ? n : 0, out);
}

}  // namespace relent::detail::inline kernels
#endif
