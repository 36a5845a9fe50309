#include "estimators/samples/normal_mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "math/arrays.hpp"
#include "math/constants.hpp"
#include "math/dot_product.hpp"
#include "math/matrix_product.hpp"

namespace relent::detail::inline samples {
namespace {

/// A number per row.
using Vector = std::vector<double>;
/// For each component, the weight that it takes of each row.
using Shares = std::vector<Vector>;

double dot(const Vector& a, const double* b) { return dot_product(std::ssize(a), a.data(), b); }

double sum_of(const Vector& a) { return std::reduce(a.begin(), a.end()); }

/// Ways to cut a component in two: into a core and a halo, across its skew, or across the direction
/// in which it has the least kurtosis, as between two modes.
enum class Cut { by_distance, by_skew, by_kurtosis };

class Fitter {
 public:
  explicit Fitter(const Rows& rows)
      : size_(rows.size()),
        dimension_(rows.dimension),
        weights_(effective_weights(rows)),
        total_(sum_of(weights_)) {
    for (Index c = 0; c < dimension_; ++c) {
      std::ranges::copy(rows.column(c), std::back_inserter(columns_));
    }
    work_ = spare_ = columns_;
  }

  MixtureFit single() {
    Shares shares{weights_};
    return refine(shares, 1);
  }

  /// The best fit with up to twice the components.
  MixtureFit split(const NormalMixture& mixture) {
    Shares whole;
    assign(mixture, whole);
    Shares best;
    double best_score = -infinity;
    for (const Cut cut : {Cut::by_distance, Cut::by_skew, Cut::by_kurtosis}) {
      Shares shares;
      for (std::size_t k = 0; k < mixture.size(); ++k) {
        add_halves(mixture[k], whole[k], cut, shares);
      }
      if (const double score = refine(shares, 4).score; score > best_score || best.empty()) {
        best_score = score;
        best = std::move(shares);
      }
    }
    return refine(best, 40);
  }

  Vector log_densities(const NormalMixture& mixture) {
    Shares shares;
    return assign(mixture, shares);
  }

 private:
  [[nodiscard]] double least_share() const { return 2 * static_cast<double>(dimension_) + 6; }

  MixtureFit refine(Shares& shares, int most_steps) {
    const double price = parameter_price * parameters_per_component(dimension_);
    MixtureFit fit{.score = -infinity};
    for (int step = 0; step < most_steps; ++step) {
      const std::size_t before = fit.mixture.size();
      fit.mixture = components_of(shares);
      const double score = dot(weights_, assign(fit.mixture, shares).data()) -
                           price * static_cast<double>(fit.mixture.size());
      const double gain = score - std::exchange(fit.score, score);
      if (before == fit.mixture.size() && gain < 1e-4 * total_) {
        break;
      }
    }
    return fit;
  }

  NormalMixture components_of(const Shares& shares) {
    Vector sums(shares.size());
    std::transform(shares.begin(), shares.end(), sums.begin(), sum_of);
    const double least = std::min(least_share(), *std::max_element(sums.begin(), sums.end()));
    std::replace_if(
        sums.begin(), sums.end(), [=](double sum) { return sum < least; }, 0);
    NormalMixture mixture;
    for (std::size_t k = 0; k < shares.size(); ++k) {
      if (sums[k] > 0) {
        mixture.push_back(component_of(shares[k], sums[k], sums[k] / sum_of(sums)));
      }
    }
    return mixture;
  }

  NormalComponent component_of(const Vector& share, double sum, double weight) {
    NormalComponent component{.log_weight = std::log(weight)};
    for (Index c = 0; c < dimension_; ++c) {
      component.mean.push_back(dot(share, &columns_[c * size_]) / sum);
    }
    subtract_mean(component, work_);
    component.axes = eigensystem(products(share, 1 / sum));
    component.log_peak = component.log_weight;
    for (double& variance : component.axes.values) {
      variance = std::max({variance, 1e-14 * component.axes.values.back(), 1e-14});
      component.log_peak -= std::log(variance) / 2 + log_sqrt_two_pi;
    }
    return component;
  }

  void subtract_mean(const NormalComponent& component, Vector& out) const {
    for (Index c = 0; c < dimension_; ++c) {
      std::transform(&columns_[c * size_], &columns_[c * size_] + size_, &out[c * size_],
                     [mean = component.mean[c]](double x) { return x - mean; });
    }
  }

  /// The weighted sums of products of the columns in `work_`, times `factor`.
  SquareMatrix products(const Vector& weights, double factor) {
    for (Index c = 0; c < dimension_; ++c) {
      std::transform(weights.begin(), weights.end(), &work_[c * size_], &spare_[c * size_],
                     std::multiplies());
    }
    SquareMatrix sums(dimension_);
    for (Index a = 0; a < dimension_; ++a) {
      for (Index b = 0; b <= a; ++b) {
        sums(a, b) = sums(b, a) =
            factor * dot_product(size_, &spare_[a * size_], &work_[b * size_]);
      }
    }
    return sums;
  }

  /// Leaves in `work_` the rows in a component's standard units, and returns their squared lengths.
  Vector standardise(const NormalComponent& component) {
    subtract_mean(component, spare_);
    const SquareMatrix whitening = SquareMatrix::of(dimension_, [&](Index a, Index c) {
      return component.axes.vectors(a, c) / std::sqrt(component.axes.values[a]);
    });
    multiply({dimension_,
              size_,
              dimension_,
              {whitening.data(), dimension_, 1},
              {spare_.data(), size_, 1},
              work_.data(),
              size_});
    Vector squares(size_);
    for (Index a = 0; a < dimension_; ++a) {
      std::transform(squares.begin(), squares.end(), &work_[a * size_], squares.begin(),
                     [](double sum, double x) { return sum + x * x; });
    }
    return squares;
  }

  /// Shares out the rows, and returns the log density at each.
  Vector assign(const NormalMixture& mixture, Shares& shares) {
    shares.clear();
    Vector largest(size_, -infinity);
    for (const NormalComponent& component : mixture) {
      Vector& logs = shares.emplace_back(standardise(component));
      for (Index i = 0; i < size_; ++i) {
        logs[i] = component.log_peak - logs[i] / 2;
        largest[i] = std::max(largest[i], logs[i]);
      }
    }
    Vector sums(size_);
    for (Vector& share : shares) {
      // The floor keeps subnormal numbers, which are slow, out of the sums.
      std::transform(share.begin(), share.end(), largest.begin(), share.begin(),
                     [](double x, double top) { return std::max(x - top, -500.0); });
      exp_each(size_, share.data(), share.data());
      std::transform(sums.begin(), sums.end(), share.begin(), sums.begin(), std::plus());
    }
    for (Vector& share : shares) {
      for (Index i = 0; i < size_; ++i) {
        share[i] *= weights_[i] / sums[i];
      }
    }
    log_abs_each(size_, sums.data(), sums.data());
    std::ranges::transform(sums, largest, sums.begin(), std::plus());
    return sums;
  }

  /// A number per row, whose sign tells its side of the cut.
  Vector sides_of(const NormalComponent& component, const Vector& share, Cut cut) {
    Vector squares = standardise(component);
    Vector sides(size_);
    if (cut == Cut::by_distance) {
      std::transform(squares.begin(), squares.end(), sides.begin(),
                     [&](double x) { return x - static_cast<double>(dimension_); });
      return sides;
    }
    std::transform(squares.begin(), squares.end(), share.begin(), squares.begin(),
                   std::multiplies());
    Vector direction(dimension_);
    if (cut == Cut::by_skew) {
      for (Index c = 0; c < dimension_; ++c) {
        direction[c] = dot(squares, &work_[c * size_]);
      }
    } else {
      std::copy_n(eigensystem(products(squares, 1)).vectors.data(), dimension_, direction.begin());
    }
    for (Index c = 0; c < dimension_; ++c) {
      for (Index i = 0; i < size_; ++i) {
        sides[i] += direction[c] * work_[c * size_ + i];
      }
    }
    return sides;
  }

  void add_halves(const NormalComponent& component, const Vector& share, Cut cut, Shares& shares) {
    const Vector sides = sides_of(component, share, cut);
    Vector below = share;
    Vector above = share;
    for (Index i = 0; i < size_; ++i) {
      (sides[i] < 0 ? above : below)[i] = 0;
    }
    if (std::min(sum_of(below), sum_of(above)) < least_share()) {
      shares.push_back(share);
    } else {
      shares.push_back(std::move(below));
      shares.push_back(std::move(above));
    }
  }

  Index size_;
  Index dimension_;
  Vector weights_;
  double total_;
  /// These three hold column after column.
  Vector columns_;
  Vector work_;
  Vector spare_;
};

}  // namespace

std::vector<double> effective_weights(const Rows& rows) {
  Vector weights = rows.weights;
  const double factor = sum_of(weights) / dot(weights, weights.data());
  std::for_each(weights.begin(), weights.end(), [=](double& w) { w *= factor; });
  return weights;
}

std::vector<double> log_densities(const NormalMixture& mixture, const Rows& rows) {
  return Fitter(rows).log_densities(mixture);
}

MixtureFit fit_normal_mixture(const Rows& rows, Index most_components,
                              const std::function<bool()>& go_on) {
  Fitter fitter(rows);
  MixtureFit best = fitter.single();
  for (Index count = 2; count <= most_components && go_on(); count *= 2) {
    MixtureFit larger = fitter.split(best.mixture);
    if (!(larger.score > best.score)) {
      break;
    }
    best = std::move(larger);
  }
  return best;
}

}  // namespace relent::detail::inline samples
