#include "distributions/model/quantile_table.hpp"

#include <algorithm>
#include <cmath>

#include "distributions/model/tails.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/scalar.hpp"
#include "math/special/mills_ratio.hpp"

namespace relent::detail::inline model {
namespace {

/// It starts from the edges if the model anchors its own median at one, and else from the median.
UnconstrainedVariable table_variable(const Model& model) {
  const Interval support = model.support();
  const Point median = model.tail_quantile(0.5, Tail::lower);
  if (median.origin == support.lower || median.origin == support.upper) {
    return {support, 0, std::abs(median.offset)};
  }
  const auto quartile = [&](Tail tail) {
    return anchored_at(median.origin, model.tail_quantile(0.25, tail)).offset;
  };
  const double spread = quartile(Tail::upper) - quartile(Tail::lower);
  const auto near_edge = [&](Tail tail) {
    const double edge = end_of(support, tail);
    return std::abs(edge - median.x()) < 4 * spread ? edge : sign_of(tail) * infinity;
  };
  return {{near_edge(Tail::lower), near_edge(Tail::upper)}, median.origin, spread};
}

/// log Φ(-z) for z >= 0.
double log_normal_tail(double z) { return std::log(mills_ratio(z)) - z * z / 2 - log_sqrt_two_pi; }

/// By Horner's rule in s^2, on the even and the odd terms side by side.
template <std::size_t size>
double polynomial_at(const std::array<double, size>& coefficients, double s) {
  double even = 0;
  double odd = 0;
#pragma GCC unroll 8
  for (std::size_t k = size; k > 0; k -= 2) {
    even = even * (s * s) + coefficients[k - 2];
    odd = odd * (s * s) + coefficients[k - 1];
  }
  return even + s * odd;
}

}  // namespace

QuantileTable::QuantileTable(const Model& model, double tolerance)
    : model_(model), tolerance_(tolerance), variable_(table_variable(model)) {}

QuantileTable::~QuantileTable() {
  for (int k = 0; k < pieces; ++k) {
    delete forward_[k].load();
    delete backward_[k].load();
  }
  delete knots_.load();
}

// Interpolates at Chebyshev's nodes, where the last coefficients show the error.
template <class Function>
std::unique_ptr<QuantileTable::Piece> QuantileTable::interpolate(const Function& function) const {
  std::array<Wide, terms> series{};
  for (int j = 0; j < terms; ++j) {
    const double s = std::cos(pi * (j + 0.5) / terms);
    const Wide value = function(s);
    Wide before = s;
    Wide basis = 1;
    for (int k = 0; k < terms; ++k) {
      series[k] += value * basis * (k == 0 ? 1 : 2) / terms;
      before = std::exchange(basis, 2 * s * basis - before);
    }
  }
  auto piece = std::make_unique<Piece>();
  // Further out, the rounding of a score alone is above the tolerance.
  if (!(std::abs(series[terms - 1]) + std::abs(series[terms - 2]) <= tolerance_ &&
        std::abs(series[0]) * 4 * epsilon <= tolerance_)) {
    piece->fill(not_a_number);
    return piece;
  }
  // T(k) = 2 s T(k - 1) - T(k - 2), applied to the series from its top down, leaves powers of s.
  for (int low = 0; low < terms - 2; ++low) {
    for (int k = terms - 1; k >= low + 2; --k) {
      series[k - 2] -= series[k];
      series[k] *= 2;
    }
  }
  std::ranges::copy(series, piece->begin());
  return piece;
}

Point QuantileTable::exact_point(double score) const {
  const Tail tail = score <= 0 ? Tail::lower : Tail::upper;
  if (std::isinf(score)) {
    return exactly(end_of(model_.support(), tail));
  }
  const double probability = normal_cdf(-std::abs(score));
  return probability >= least_plain_tail
             ? model_.tail_quantile(probability, tail)
             : invert_log_tail(model_, log_normal_tail(std::abs(score)), tail,
                               model_.tail_quantile(0.5, tail).origin, 1);
}

double QuantileTable::exact_score(const Point& point) const {
  const double lower = model_.tail_probability(point, Tail::lower);
  const Tail tail = lower <= 0.5 ? Tail::lower : Tail::upper;
  const double probability = tail == Tail::lower ? lower : model_.tail_probability(point, tail);
  if (probability >= least_accurate_tail(model_, tail)) {
    return -sign_of(tail) * normal_quantile(probability);
  }
  // Newton's method converges from above, since log Φ is concave.
  const double log_tail = model_.log_tail_probability(point, tail);
  double z = std::sqrt(-2 * log_tail);
  for (int step = 0; step < 6 && z < 1e100; ++step) {
    z += (log_normal_tail(z) - log_tail) * mills_ratio(z);
  }
  return sign_of(tail) * z;
}

template <class Exact>
void QuantileTable::place_or(Index n, const double* scores, Column& out, const Exact& exact) const {
  Batch t;
  std::array<Index, batch_size> missed;
  Index misses = 0;
  const bool is_usable = variable_.is_usable();
  for (Index i = 0; i < n; ++i) {
    t[i] = not_a_number;
    if (is_usable && scores[i] >= -reach && scores[i] < reach - 1e-9) {
      const auto k = static_cast<int>((scores[i] + reach) / width);
      const double middle = (k + 0.5) * width - reach;
      const Piece& piece = made_once(forward_[k], [&] {
        return interpolate(
            [&](double s) { return variable_.measure(exact_point(middle + s * width / 2)); });
      });
      t[i] = polynomial_at(piece, (scores[i] - middle) * (2 / width));
    }
    if (std::isnan(t[i])) {
      missed[misses++] = i;
      t[i] = 0;
    }
  }
  if (misses < n) {
    Batch unused;
    std::fill_n(+unused, n, 0.0);
    variable_.place(n, t, unused, out);
    widen(out, n, misses > 0 ? Column::Form::anchored_with_log : out.form);
  }
  for (const Index i : std::span(missed).first(misses)) {
    set_point(out, i, exact(i));
  }
}

void QuantileTable::quantile(std::span<const double> probabilities, Points& out) const {
  Batch scores;
  normal_quantile_each(out.size(), probabilities.data(), scores);
  place_or(out.size(), scores, out.detail_columns()[0], [&](Index i) {
    const double p = probabilities[i];
    return p <= 0 || p >= 1 ? exact_point(scores[i])
           : p <= 0.5       ? model_.tail_quantile(p, Tail::lower)
                            : model_.tail_quantile(1 - p, Tail::upper);
  });
}

void QuantileTable::place(Index n, const double* scores, Column& out) const {
  place_or(n, scores, out, [&](Index i) { return exact_point(scores[i]); });
}

void QuantileTable::measure(const Column& points, Index n, double* scores) const {
  if (!variable_.is_usable()) {
    for (Index i = 0; i < n; ++i) {
      scores[i] = exact_score(point_at(points, i));
    }
    return;
  }
  const Knots& knots = made_once(knots_, [this] {
    auto made = std::make_unique<Knots>();
    for (int k = 0; k <= pieces; ++k) {
      (*made)[k] = variable_.measure(exact_point(k * width - reach));
    }
    return made;
  });
  Batch t;
  variable_.measure(points, n, t);
  for (Index i = 0; i < n; ++i) {
    int k = 0;
#pragma GCC unroll 8
    for (int step = pieces / 2; step > 0; step /= 2) {
      k += static_cast<int>(knots[k + step] <= t[i]) * step;
    }
    const double half = (knots[k + 1] - knots[k]) / 2;
    const double s = (t[i] - (knots[k] + half)) / half;
    const auto make = [&] {
      return interpolate([&](double node) {
        const double at = knots[k] + half + node * half;
        double unused = 0;
        OnePoint one;
        variable_.place(1, &at, &unused, one.column());
        return exact_score(point_at(one.column(), 0));
      });
    };
    scores[i] = std::abs(s) <= 1 ? polynomial_at(made_once(backward_[k], make), s) : not_a_number;
    if (std::isnan(scores[i])) {
      scores[i] = exact_score(point_at(points, i));
    }
  }
}

}  // namespace relent::detail::inline model
