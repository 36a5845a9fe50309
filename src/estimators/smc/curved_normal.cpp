#include "estimators/smc/curved_normal.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"
#include "math/dot_product.hpp"
#include "math/linear_algebra/eigensystem.hpp"
#include "math/scalar.hpp"
#include "math/special/functions.hpp"

namespace relent::detail::inline smc {
namespace {

/// The regression's cost grows as the fourth power of the dimension.
constexpr Index most_bent_dimensions = 20;

/// A polynomial is held constant beyond 6 standard deviations, where no point has vouched for it.
void clamp_for_polynomial(Index n, const double* z, double* out) {
  std::transform(z, z + n, out, [](double each) { return std::min(std::max(each, -6.0), 6.0); });
}

Cloud clamped_for_polynomials(Cloud z) {
  clamp_for_polynomial(z.dimension() * z.size(), z[0], z[0]);
  return z;
}

/// The weighted sums of products of the coordinates.
SquareMatrix gram_matrix(Cloud points, const Vector& weights) {
  Vector roots = weights;
  std::ranges::for_each(roots, [](double& w) { w = std::sqrt(w); });
  for (Index c = 0; c < points.dimension(); ++c) {
    std::transform(roots.begin(), roots.end(), points[c], points[c], std::multiplies());
  }
  SquareMatrix gram(points.dimension());
  multiply({gram.size(), gram.size(), points.size(), points.view(), points.view().transposed(),
            gram.data(), gram.size()});
  return gram;
}

MatrixView<double> view_of(const SquareMatrix& matrix) { return {matrix.data(), matrix.size(), 1}; }

SquareMatrix product_of(Index size, MatrixView<double> a, MatrixView<double> b) {
  SquareMatrix out(size);
  multiply({size, size, size, a, b, out.data(), size});
  return out;
}

Cloud centred(Cloud y, const Vector& mean) {
  for (Index c = 0; c < y.dimension(); ++c) {
    std::for_each(y[c], y[c] + y.size(), [m = mean[c]](double& each) { each -= m; });
  }
  return y;
}

}  // namespace

/// Regresses whitened coordinates on their monomials up to the second degree.
class CurvedNormal::Regression {
 public:
  Regression(const Cloud& z, const Vector& weights)
      : dimension_(z.dimension()), count_(effective_size(weights)) {
    for (Index a = -1; a < dimension_; ++a) {
      monomials_.push_back({a, -1});
    }
    for (Index a = 0; a < dimension_; ++a) {
      for (Index b = 0; b <= a; ++b) {
        monomials_.push_back({a, b});
      }
    }
    Cloud features(std::ssize(monomials_), z.size());
    std::fill_n(features[0], z.size(), 1);
    std::copy_n(z[0], dimension_ * z.size(), features[1]);
    for (Index k = dimension_ + 1; k < features.dimension(); ++k) {
      const double* const first = z[monomials_[k].a];
      std::transform(first, first + z.size(), z[monomials_[k].b], features[k], std::multiplies());
    }
    gram_ = gram_matrix(std::move(features), weights);
  }

  /// The polynomial of each coordinate in those before it, and the gain in nats per point.
  [[nodiscard]] std::pair<std::vector<Polynomial>, double> polynomials() const {
    std::vector<Polynomial> all;
    double gain = 0;
    for (Index j = 0; j < dimension_; ++j) {
      all.push_back(forward_selection(j));
      const auto terms = static_cast<double>(all.back().terms.size());
      gain -= std::log(all.back().noise) + terms / count_;
    }
    return {all, gain};
  }

  /// A rotation, by rows, that puts first the directions on which the others depend. Canonical
  /// correlation finds the directions that quadratic forms Q predict, and the eigenvectors of the
  /// weighted sum of Q Q are the directions that those forms read.
  [[nodiscard]] std::optional<SquareMatrix> causes_first() const {
    const Index first = dimension_ + 1;
    const std::optional<SquareMatrix> factor =
        cholesky(SquareMatrix::of(gram_.size() - first, [&](Index a, Index b) {
          return gram_(first + a, first + b) - gram_(0, first + a) * gram_(0, first + b);
        }));
    if (!factor) {
      return std::nullopt;
    }
    const auto projected = [&](const double* direction) {
      Vector products(factor->size());
      for (Index k = 0; k < factor->size(); ++k) {
        products[k] = dot_product(dimension_, row(first + k) + 1, direction);
      }
      return solve_lower(*factor, products);
    };
    std::vector<Vector> axes;
    for (Index c = 0; c < dimension_; ++c) {
      Vector axis(dimension_);
      axis[c] = 1;
      axes.push_back(projected(axis.data()));
    }
    const Eigensystem explained = eigensystem(SquareMatrix::of(dimension_, [&](Index a, Index b) {
      return dot_product(factor->size(), axes[a].data(), axes[b].data());
    }));
    SquareMatrix influence(dimension_);
    for (Index u = 0; u < dimension_; ++u) {
      const Vector coefficients =
          solve_lower_transposed(*factor, projected(explained.vectors.data() + u * dimension_));
      const double odds = explained.values[u] / std::max(1 - explained.values[u], 1e-9);
      const SquareMatrix form = SquareMatrix::of(dimension_, [&](Index a, Index b) {
        const Index high = std::max(a, b);
        return odds * coefficients[high * (high + 1) / 2 + std::min(a, b)] / (a == b ? 1 : 2);
      });
      multiply({dimension_, dimension_, dimension_, view_of(form), view_of(form), influence.data(),
                dimension_, view_of(influence)});
    }
    const SquareMatrix rising = eigensystem(influence).vectors;
    return SquareMatrix::of(dimension_,
                            [&](Index a, Index b) { return rising(dimension_ - 1 - a, b); });
  }

 private:
  [[nodiscard]] const double* row(Index k) const { return gram_.data() + k * gram_.size(); }

  /// Takes the constant and the linear terms, and then the best quadratic one for as long as it
  /// passes the risk inflation criterion. The steps are those of a pivoted Cholesky factorisation.
  [[nodiscard]] Polynomial forward_selection(Index j) const {
    const Index size = gram_.size();
    const Index response = j + 1;
    const Index end = dimension_ + 1 + j * (j + 1) / 2;
    Vector covariances(row(response), row(response) + size);
    Vector variances(size);
    for (Index k = 0; k < size; ++k) {
      variances[k] = gram_(k, k);
    }
    std::vector<Index> chosen;
    std::vector<Vector> columns;
    const auto take = [&](Index k) {
      Vector column(row(k), row(k) + size);
      for (const Vector& earlier : columns) {
        std::ranges::transform(column, earlier, column.begin(),
                               [f = earlier[k]](double x, double e) { return x - f * e; });
      }
      std::ranges::for_each(column, [root = std::sqrt(variances[k])](double& x) { x /= root; });
      for (Index other = 0; other < size; ++other) {
        variances[other] -= square(column[other]);
        covariances[other] -= column[other] * column[response];
      }
      chosen.push_back(k);
      columns.push_back(std::move(column));
    };
    for (Index k = 0; k <= j; ++k) {
      take(k);
    }
    const double price = 3 + std::log(static_cast<double>(size));
    while (4 * static_cast<double>(chosen.size()) < count_) {
      Index best = 0;
      double most = 2 * price / count_ * variances[response];
      for (Index k = dimension_ + 1; k < end; ++k) {
        if (variances[k] > 1e-8 && square(covariances[k]) > most * variances[k]) {
          best = k;
          most = square(covariances[k]) / variances[k];
        }
      }
      if (best == 0 || variances[response] < 1e-12) {
        break;
      }
      take(best);
    }
    const auto count = std::ssize(chosen);
    if (count == j + 1) {
      return {};
    }
    Vector loadings;
    std::ranges::transform(columns, std::back_inserter(loadings),
                           [&](const Vector& column) { return column[response]; });
    const Vector coefficients = solve_lower_transposed(
        SquareMatrix::of(count, [&](Index a, Index b) { return columns[b][chosen[a]]; }), loadings);
    Polynomial polynomial{.noise = std::sqrt(std::max(variances[response], 1e-12) /
                                             (1 - static_cast<double>(count - j) / count_))};
    for (Index t = 0; t < count; ++t) {
      polynomial.terms.push_back(monomials_[chosen[t]]);
      polynomial.terms.back().coefficient = coefficients[t];
    }
    return polynomial;
  }

  Index dimension_;
  double count_;                 ///< The effective number of points.
  std::vector<Term> monomials_;  ///< 1, each z[a], and each z[a] z[b] with b <= a.
  SquareMatrix gram_;            ///< The weighted means of their products.
};

CurvedNormal::CurvedNormal(Vector mean, const SquareMatrix& factor)
    : mean_(std::move(mean)),
      whitening_(factor.size()),
      colouring_(SquareMatrix::of(factor.size(),
                                  [&](Index a, Index b) { return b <= a ? factor(a, b) : 0; })) {
  for (Index a = 0; a < factor.size(); ++a) {
    Vector axis(factor.size());
    axis[a] = 1;
    std::ranges::copy(solve_lower_transposed(factor, axis), &whitening_(a, 0));
    log_volume_ += std::log(factor(a, a));
  }
}

std::optional<CurvedNormal> CurvedNormal::fit(const Particles& particles) {
  const Index dimension = particles.points.dimension();
  Vector weights = particles.weights;
  std::ranges::for_each(weights, [total = total_of(weights)](double& w) { w /= total; });
  const double count = effective_size(weights);
  if (!(count > static_cast<double>(dimension + 1))) {
    return std::nullopt;
  }
  Vector mean;
  for (Index c = 0; c < dimension; ++c) {
    mean.push_back(dot_product(std::ssize(weights), weights.data(), particles.points[c]));
  }
  const std::optional<SquareMatrix> factor =
      cholesky(gram_matrix(centred(particles.points, mean), weights));
  if (!factor) {
    return std::nullopt;
  }
  CurvedNormal normal(std::move(mean), *factor);
  if (dimension > 1 && dimension <= most_bent_dimensions &&
      count > static_cast<double>((dimension + 3) * (dimension + 3))) {
    normal.bend(normal.whitened(particles.points), weights);
  }
  // A prediction from so many points has this much more variance, as a Wishart's inverse has.
  const double widening = std::sqrt(1 + static_cast<double>(dimension + 2) / count);
  if (normal.polynomials_.empty()) {
    return normal.moved(normal.mean_, widening);
  }
  std::ranges::for_each(normal.polynomials_, [=](Polynomial& each) { each.noise *= widening; });
  return normal;
}

void CurvedNormal::bend(const Cloud& z, const Vector& weights) {
  const Index dimension = z.dimension();
  const Regression as_given(z, weights);
  auto [best, gain] = as_given.polynomials();
  if (const std::optional<SquareMatrix> rotation = as_given.causes_first()) {
    auto [rotated, rotated_gain] =
        Regression(transformed(view_of(*rotation), dimension, z), weights).polynomials();
    // The rotation has parameters of its own.
    const double price = square(static_cast<double>(dimension)) / 2 / effective_size(weights);
    if (rotated_gain - price > std::max(gain, 0.0)) {
      best = std::move(rotated);
      gain = rotated_gain;
      whitening_ = product_of(dimension, view_of(*rotation), view_of(whitening_));
      colouring_ = product_of(dimension, view_of(colouring_), view_of(*rotation).transposed());
    }
  }
  if (gain > 0) {
    polynomials_ = std::move(best);
  }
}

CurvedNormal CurvedNormal::moved(Vector centre, double factor) const {
  CurvedNormal copy = *this;
  copy.mean_ = std::move(centre);
  copy.polynomials_.clear();
  const Index dimension = whitening_.size();
  for (Index k = 0; k < dimension * dimension; ++k) {
    copy.whitening_.data()[k] /= factor;
    copy.colouring_.data()[k] *= factor;
  }
  copy.log_volume_ += static_cast<double>(dimension) * std::log(factor);
  return copy;
}

double CurvedNormal::parameters() const {
  std::size_t count = (mean_.size() + 1) * (mean_.size() + 2) / 2;
  for (const Polynomial& polynomial : polynomials_) {
    count += polynomial.terms.size();
  }
  return static_cast<double>(count);
}

Cloud CurvedNormal::whitened(Cloud y) const {
  return transformed(view_of(whitening_), std::ssize(mean_), centred(std::move(y), mean_));
}

void CurvedNormal::add_polynomial(Index j, const Cloud& clamped, double sign, double* out) const {
  for (const Term& term : polynomials_[j].terms) {
    const double c = sign * term.coefficient;
    const double* const a = clamped[std::max<Index>(term.a, 0)];
    const double* const b = clamped[std::max<Index>(term.b, 0)];
    // A loop for each kind of term, since one with the choice inside is not vectorised.
    const Index n = clamped.size();
    if (term.a < 0) {
      std::for_each(out, out + n, [=](double& sum) { sum += c; });
    } else if (term.b < 0) {
      std::transform(a, a + n, out, out, [=](double x, double sum) { return sum + c * x; });
    } else {
      for (Index i = 0; i < n; ++i) {
        out[i] += c * a[i] * b[i];
      }
    }
  }
}

void CurvedNormal::log_densities(const Cloud& y, double* out) const {
  const auto d = static_cast<double>(y.dimension());
  double log_volume = log_volume_;
  for (const Polynomial& polynomial : polynomials_) {
    log_volume += std::log(polynomial.noise);
  }
  const double log_t_peak = std::log(tail_share) + log_gamma(2 + d / 2) -
                            d / 2 * std::log(tail_stretch * pi) - log_volume;
  const double log_normal_peak = std::log1p(-tail_share) - d * log_sqrt_two_pi - log_volume;
  const Index n = y.size();
  Cloud z = whitened(y);
  const Cloud clamped = polynomials_.empty() ? Cloud() : clamped_for_polynomials(z);
  Batch squares;
  std::ranges::fill(squares.first(n), 0);
  for (Index j = 0; j < z.dimension(); ++j) {
    double precision = 1;
    if (!polynomials_.empty()) {
      add_polynomial(j, clamped, -1, z[j]);
      precision = 1 / square(polynomials_[j].noise);
    }
    std::transform(z[j], z[j] + n, +squares, +squares,
                   [=](double x, double sum) { return sum + precision * x * x; });
  }
  // The density is that of the t, times 1 + normal / t, a ratio that cannot overflow.
  double* const log_t = out;
  std::transform(+squares, squares + n, log_t, [](double sum) { return 1 + sum / tail_stretch; });
  log_abs_each(n, log_t, log_t);
  for (Index i = 0; i < n; ++i) {
    log_t[i] = log_t_peak - (2 + d / 2) * log_t[i];
    squares[i] = std::max(-50.0, log_normal_peak - squares[i] / 2 - log_t[i]);
  }
  exp_each(n, squares, squares);
  std::ranges::for_each(squares.first(n), [](double& ratio) { ratio += 1; });
  log_abs_each(n, squares, squares);
  std::transform(log_t, log_t + n, +squares, log_t, std::plus());
}

Cloud CurvedNormal::placed(Cloud noise) const {
  Cloud& z = noise;
  Cloud clamped(std::ssize(polynomials_), z.size());
  for (Index j = 0; j < clamped.dimension(); ++j) {
    std::for_each(z[j], z[j] + z.size(), [&](double& each) { each *= polynomials_[j].noise; });
    add_polynomial(j, clamped, 1, z[j]);
    clamp_for_polynomial(z.size(), z[j], clamped[j]);
  }
  Vector opposite = mean_;
  std::ranges::for_each(opposite, [](double& each) { each = -each; });
  return centred(transformed(view_of(colouring_), z.dimension(), z), opposite);
}

}  // namespace relent::detail::inline smc
