#include "estimators/monte_carlo/ratio_sampler.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "distributions/closed_forms/normal_log_ratio.hpp"
#include "distributions/kernels/alias_table.hpp"
#include "math/dot_product.hpp"
#include "math/linear_algebra/eigensystem.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline monte_carlo {

/// Writes constant + the sum of (squares[i] z + slopes[i]) z, with a fresh normal z for each i.
void draw_sum_of_parabolas(double constant, std::span<const double> slopes,
                           std::span<const double> squares, RandomStream& stream,
                           std::span<double> out) {
  const Index n = std::ssize(out);
  const Index size = std::ssize(slopes);
  alignas(64) std::array<double, 4 * batch_size> normals;
  for_each_piece(size, std::ssize(normals) / n, [&](Index first, Index rows) HWY_ATTR {
    stream.normal(std::span(normals).first(rows * n));
    for (Index i = first; i < first + rows; ++i) {
      const auto parabola = [slope = slopes[i], square = squares[i]](V z, V before, Out after)
                                HWY_ATTR { after = mul_add(mul_add(z, square, slope), z, before); };
      const auto start = [=](V z, Out after) HWY_ATTR { parabola(z, splat(constant), after); };
      const double* row = normals.data() + (i - first) * n;
      if (i == 0) {
        transform(n, start, row, into(out.data()));
      } else {
        transform(n, parabola, row, out.data(), into(out.data()));
      }
    }
  });
}

}  // namespace relent::detail::HWY_NAMESPACE::inline monte_carlo
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline monte_carlo {
namespace {

HWY_EXPORT(draw_sum_of_parabolas);

/// Rotated normals are normal too, so the form is drawn along its axes, with no matrix product.
RatioSampler normal_sampler(const QuadraticForm& form) {
  const Index size = form.matrix.size();
  Eigensystem axes = eigensystem(form.matrix);
  std::vector<double> slopes(size);
  for (Index i = 0; i < size; ++i) {
    slopes[i] = dot_product(size, &axes.vectors(i, 0), form.slopes.data());
  }
  return [constant = form.constant, slopes = std::move(slopes), squares = std::move(axes.values)](
             RandomStream& stream, std::span<double> out) {
    HWY_DYNAMIC_DISPATCH(draw_sum_of_parabolas)(constant, slopes, squares, stream, out);
  };
}

/// An alias table whose values are the log ratios of the outcomes, if it can hold all the mass.
RatioSampler table_sampler(const Model& source, const Model& other, Index most_outcomes) {
  // A random word cannot resolve a smaller probability.
  constexpr double tail = 0x1p-64;
  const double first = source.tail_quantile(tail, Tail::lower).x();
  const double last = source.tail_quantile(tail, Tail::upper).x();
  if (!(last - first < static_cast<double>(most_outcomes) && std::abs(first) < 0x1p52)) {
    return nullptr;
  }
  std::vector<double> masses;
  std::vector<double> ratios;
  PointBuffer buffer(1);
  for_each_piece(static_cast<Index>(last - first) + 1, batch_size, [&](Index start, Index n) {
    Points points = buffer.first(n);
    std::iota(points.values().begin(), points.values().end(), first + static_cast<double>(start));
    Batch own;
    Batch theirs;
    source.log_density(points, own.first(n));
    other.log_density(points, theirs.first(n));
    for (Index i = 0; i < n; ++i) {
      if (own[i] > -infinity) {
        masses.push_back(std::exp(own[i]));
        ratios.push_back(own[i] - theirs[i]);
      }
    }
  });
  if (!(std::abs(std::reduce(masses.begin(), masses.end()) - 1) < 1e-11)) {
    return nullptr;
  }
  return [table = AliasTable(masses, ratios)](RandomStream& stream, std::span<double> out) {
    table.draw(stream, out);
  };
}

}  // namespace

RatioSampler ratio_sampler(const Task& task, Source source) {
  const Model& own = task.pair[source];
  const Model& other = task.pair[opposite(source)];
  const Index dimension = own.dimension();
  // The densities of an identical pair cancel to the last bit.
  if (task.n_samples < (1 << 14) + 256 * dimension || are_identical(own, other)) {
    return nullptr;
  }
  if (own.has_tail_quantile() && own.space() == Space::discrete && is_all_built_in(own) &&
      is_all_built_in(other)) {
    // A table of 2^14 outcomes still fits in the second-level cache.
    return table_sampler(own, other, std::min<Index>(task.n_samples / 64, 1 << 14));
  }
  // The time to find the axes is cubic in the dimension.
  const std::optional<QuadraticForm> form =
      dimension <= 128 ? normal_log_ratio(own, other) : std::nullopt;
  return form ? normal_sampler(*form) : nullptr;
}

}  // namespace relent::detail::inline monte_carlo
#endif
