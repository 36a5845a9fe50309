// Incremental mixture importance sampling (Raftery and Bao 2010): a normal is fitted from each
// component of the two sides, from each peak that the marginals show, and then from each trial
// point whose weight stands out.
#include "estimators/proposal/adaptation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "estimators/proposal/moment_matching.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline proposal {
namespace {

/// The cost of a fit grows as the fourth power of the dimension.
constexpr Index most_dimensions = 64;
constexpr std::size_t most_starts_a_side = 6;
constexpr std::size_t most_peaks = 6;
constexpr int most_additions = 4;
/// The greatest share of a target's mass that one trial point may have.
constexpr double tolerable_share = 0.04;

/// What trial draws of a sampler show about one target.
struct Trial {
  double largest_share = 1;  ///< The share of the mass that the heaviest point has.
  /// The unconstrained vector of the heaviest point, if it is in the common support.
  std::vector<double> heaviest{};
  double plain_variance = infinity;
};

/// From a fit's mean, in units of its standard deviations.
double squared_distance(const std::vector<double>& y, const NormalFit& fit) {
  double distance = 0;
  for (std::size_t k = 0; k < y.size(); ++k) {
    distance += square(y[k] - fit.mean[k]) / fit.covariance[k][k];
  }
  return distance;
}

class Adapter {
 public:
  Adapter(const Pair& pair, CommonSupport space, std::span<const Target> targets,
          BalancedSampler& sampler)
      : pair_(pair),
        space_(std::move(space)),
        targets_(targets),
        sampler_(sampler),
        fits_(targets.size()) {}

  Adaptation run() {
    for (std::size_t t = 0; t < targets_.size(); ++t) {
      if (!add_fits(t, starts(targets_[t])) || (is_far(t) && !add_fits(t, further_starts()))) {
        return {.diverges = true};
      }
    }
    update_sampler();
    for (std::size_t t = 0; t < targets_.size(); ++t) {
      const std::vector<MarginalPeak>& peaks = targets_[t].peaks;
      for (std::size_t k = 0; k < std::min(peaks.size(), most_peaks); ++k) {
        if (!add_to_proposal(t, normal_around(pair_[targets_[t].source], 1, &peaks[k]))) {
          return {.diverges = true};
        }
      }
    }
    Adaptation result{.is_reliable = true};
    for (std::size_t t = 0; t < targets_.size(); ++t) {
      Trial trial = try_sampler(targets_[t]);
      for (int added = 0; added < most_additions && trial.largest_share > tolerable_share &&
                          !trial.heaviest.empty() && !fits_[t].empty();
           ++added) {
        if (!add_to_proposal(t, {trial.heaviest, nearest_fit(t, trial.heaviest).covariance})) {
          return {.diverges = true};
        }
        trial = try_sampler(targets_[t]);
      }
      result.is_reliable = result.is_reliable && trial.largest_share <= tolerable_share;
      result.has_several_far_peaks =
          result.has_several_far_peaks || (is_far(t) && has_several_peaks(t));
      result.plain_variance = std::max(result.plain_variance, trial.plain_variance);
    }
    return result;
  }

 private:
  /// A normal with the quartiles of a model's draws, times `widening`. One coordinate of the draws
  /// is moved to `peak`, if that is given.
  NormalFit normal_around(const Model& model, double widening, const MarginalPeak* peak = nullptr) {
    constexpr Index n = 64;
    PointBuffer x_buffer(model.dimension(), n);
    PointBuffer y_buffer(space_.dimension(), n);
    Points x = x_buffer.first(n);
    Points y = y_buffer.first(n);
    Batch log_jacobian;
    model.draw(stream_, x);
    for (Index i = 0; i < n && peak != nullptr; ++i) {
      x.values(peak->coordinate)[i] =
          std::lerp(peak->interval.lower, peak->interval.upper, stream_.uniform());
    }
    space_.measure(x, stream_, y, log_jacobian);
    NormalFit fit{.covariance = Matrix(y.dimension(), std::vector<double>(y.dimension()))};
    for (Index k = 0; k < y.dimension(); ++k) {
      std::vector<double> inside;
      for (Index i = 0; i < n; ++i) {
        inside.push_back(log_jacobian[i] > -infinity ? y.values(k)[i] : not_a_number);
      }
      const Quartiles quartiles = quartiles_of(inside).value_or(Quartiles{0, 4});
      fit.mean.push_back(quartiles.median);
      fit.covariance[k][k] = square(std::clamp(widening * quartiles.range / 1.35,
                                               1e-14 * (1 + std::abs(quartiles.median)), 1e50));
    }
    return fit;
  }

  std::vector<NormalFit> starts(const Target& target) {
    std::vector<NormalFit> all;
    for (const Source source : sources) {
      if (source == target.source || target.power < 1) {
        const std::vector<const Model*> components = flattened_components(pair_[source]);
        const std::size_t count = std::min(components.size(), most_starts_a_side);
        for (std::size_t k = 0; k < count; ++k) {
          all.push_back(normal_around(*components[k * components.size() / count], 1));
        }
      }
    }
    // An unbounded ratio can raise a higher peak beyond a valley, which only a wide start sees.
    if (target.power >= 1) {
      all.push_back(normal_around(pair_[target.source], 30));
    }
    return all;
  }

  /// Whether the target's mass is so far from 1 that draws from the sides say nothing of its peaks.
  [[nodiscard]] bool is_far(std::size_t t) const {
    return fits_[t].empty() ||
           std::abs(std::ranges::max(fits_[t], {}, &NormalFit::log_mass).log_mass) > 10;
  }

  /// A fit that is far from the best may only have stopped short of it, so a valley must part them.
  [[nodiscard]] bool has_several_peaks(std::size_t t) const {
    return std::ranges::any_of(fits_[t], [&](const NormalFit& fit) {
      const NormalFit& best = *std::ranges::max_element(fits_[t], {}, &NormalFit::log_mass);
      return squared_distance(fit.mean, best) > 25 * static_cast<double>(fit.mean.size()) &&
             std::ranges::all_of(std::array{1.0, 0.5, 2.0}, [&](double bend) {
               return has_valley(targets_[t], fit.mean, best.mean, bend);
             });
    });
  }

  /// Whether the target falls and then rises again along a path between two vectors. A ridge may be
  /// curved, so rising coordinates go as the power `bend` of the time, and falling ones as 1 /
  /// bend.
  [[nodiscard]] bool has_valley(const Target& target, const std::vector<double>& from,
                                const std::vector<double>& to, double bend) const {
    constexpr Index n = 17;
    PointBuffer x_buffer(pair_.p.dimension(), n);
    PointBuffer y_buffer(space_.dimension(), n);
    Points x = x_buffer.first(n);
    Points y = y_buffer.first(n);
    for (Index k = 0; k < y.dimension(); ++k) {
      for (Index i = 0; i < n; ++i) {
        y.values(k)[i] = std::lerp(
            from[k], to[k],
            std::pow(static_cast<double>(i) / (n - 1), to[k] > from[k] ? bend : 1 / bend));
      }
    }
    Batch log_jacobian;
    Batch log_p;
    Batch log_q;
    space_.place(y, x, log_jacobian);
    pair_.p.log_density(x, log_p.first(n));
    pair_.q.log_density(x, log_q.first(n));
    std::array<double, n> heights{};
    for (Index i = 0; i < n; ++i) {
      heights[i] = std::fmax(target.log_value(log_p[i], log_q[i]) + log_jacobian[i], -infinity);
    }
    for (const double* at = &heights[1]; at != &heights.back(); ++at) {
      if (*at + 1 < std::min(*std::max_element(heights.cbegin(), at),
                             *std::max_element(at, heights.cend()))) {
        return true;
      }
    }
    return false;
  }

  /// A wide start from each component of both sides, and one from each component of a marginal.
  std::vector<NormalFit> further_starts() {
    std::vector<NormalFit> all;
    for (const Source source : sources) {
      const std::vector<const Model*> components = flattened_components(pair_[source]);
      for (const Model* component :
           std::span(components).first(std::min(components.size(), most_starts_a_side))) {
        all.push_back(normal_around(*component, 10));
        all.push_back(normal_around(*component, 1000));
        for (const IndependentFactor& factor : component->independent_factors()) {
          for (const Component& part : factor.model->mixture_components()) {
            if (part.model->has_tail_quantile() && all.size() < 6 * most_starts_a_side) {
              const MarginalPeak middle{factor.start,
                                        {part.model->icdf(0.25), part.model->icdf(0.75)}};
              all.push_back(normal_around(*component, 1, &middle));
            }
          }
        }
      }
    }
    return all;
  }

  bool add_fits(std::size_t t, const std::vector<NormalFit>& starts) {
    return std::ranges::all_of(starts,
                               [&](const NormalFit& start) { return add_fit(t, start, nullptr); });
  }

  /// Returns false if the target grew without bound.
  bool add_fit(std::size_t t, NormalFit start, const AnyDistribution* rest) {
    NormalFit fit = match_moments(pair_, space_, targets_[t], std::move(start), rest, stream_);
    const double log_mass = fit.log_mass;
    if (std::isfinite(log_mass)) {
      fits_[t].push_back(std::move(fit));
    }
    return log_mass < infinity;
  }

  /// Fits the mass that the proposal so far covers poorly. Returns what `add_fit` does.
  bool add_to_proposal(std::size_t t, NormalFit start) {
    const std::optional<Proposal> so_far = sampler_.proposal();
    const bool is_bounded = add_fit(t, std::move(start), so_far ? &so_far->density : nullptr);
    update_sampler();
    return is_bounded;
  }

  [[nodiscard]] const NormalFit& nearest_fit(std::size_t t, const std::vector<double>& y) const {
    return *std::ranges::min_element(
        fits_[t], {}, [&](const NormalFit& fit) { return squared_distance(y, fit); });
  }

  /// A fit's weight is its share of its target's mass, but at least a twentieth of the largest,
  /// since the masses are rough. One that is lost in rounding is left out.
  void update_sampler() {
    std::vector<NormalFit> kept;
    std::vector<double> weights;
    double total = 0;
    for (const std::vector<NormalFit>& fits : fits_) {
      for (const NormalFit& fit : fits) {
        const double log_share =
            fit.log_mass - std::ranges::max_element(fits, {}, &NormalFit::log_mass)->log_mass;
        if (log_share > -30) {
          kept.push_back(fit);
          total += weights.emplace_back(std::max(std::exp(log_share), 0.05));
        }
      }
    }
    std::ranges::for_each(weights, [=](double& each) { each /= total; });
    if (!kept.empty()) {
      sampler_.set_proposal(Proposal{space_, mixture_of_fits(kept, weights)});
    }
  }

  Trial try_sampler(const Target& target) {
    constexpr Index per_strategy = 512;
    PointBuffer buffer(pair_.p.dimension());
    PointBuffer y_buffer(space_.dimension(), buffer.capacity());
    std::vector<double> log_weights;
    std::vector<double> log_plain_squares;
    double heaviest = -infinity;
    Trial trial;
    for (Index strategy = 0; strategy < sampler_.strategies(); ++strategy) {
      for_each_piece(per_strategy, buffer.capacity(), [&](Index /*start*/, Index n) {
        std::vector<double> uniforms(sampler_.width(strategy) * n);
        stream_.uniform(uniforms);
        Points x = buffer.first(n);
        Points y = y_buffer.first(n);
        WeightedBatch batch;
        Batch log_jacobian;
        sampler_.map(strategy, {uniforms.data(), n}, stream_, x, batch);
        space_.measure(x, stream_, y, log_jacobian);
        for (Index i = 0; i < n; ++i) {
          const double log_value = target.log_value(batch.log_p[i], batch.log_q[i]);
          const bool counts = log_value > -infinity && batch.log_weight[i] > -infinity;
          const double log_own = (target.source == Source::p ? batch.log_p : batch.log_q)[i];
          log_weights.push_back(counts ? log_value + batch.log_weight[i] : -infinity);
          log_plain_squares.push_back(counts ? log_weights.back() + log_value - log_own
                                             : -infinity);
          if (log_weights.back() > heaviest) {
            heaviest = log_weights.back();
            trial.heaviest.clear();
            for (Index k = 0; k < y.dimension() && log_jacobian[i] > -infinity; ++k) {
              trial.heaviest.push_back(y.values(k)[i]);
            }
          }
        }
      });
    }
    if (const double log_sum = log_sum_exp(log_weights); std::isfinite(log_sum)) {
      trial.largest_share = std::exp(heaviest - log_sum);
      trial.plain_variance = static_cast<double>(log_weights.size()) *
                                 std::exp(log_sum_exp(log_plain_squares) - 2 * log_sum) -
                             1;
    }
    return trial;
  }

  Pair pair_;
  CommonSupport space_;
  std::span<const Target> targets_;
  BalancedSampler& sampler_;
  std::vector<std::vector<NormalFit>> fits_;  ///< For each target.
  RandomStream stream_{0};
};

}  // namespace

Adaptation adapt_proposal(const Pair& pair, std::span<const Target> targets,
                          BalancedSampler& sampler) {
  std::optional<CommonSupport> space = CommonSupport::of(pair);
  if (!space || space->dimension() > most_dimensions) {
    return {};
  }
  return Adapter(pair, std::move(*space), targets, sampler).run();
}

}  // namespace relent::detail::inline proposal
