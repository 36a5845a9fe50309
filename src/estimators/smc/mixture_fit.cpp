// One step of expectation-maximisation for a proposal (Cappé et al. 2008), with moves that change
// the number of components. A new one goes where the weights are largest, as in incremental mixture
// importance sampling (Raftery and Bao 2010).
#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <utility>

#include "estimators/samples/normal_mixture.hpp"
#include "estimators/smc/mixture.hpp"
#include "math/arrays.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline smc {
namespace {

/// Some of the particles, with weights of their own.
struct Subset {
  std::vector<Index> positions{};
  Vector weights{};

  /// Keeps a light particle with a chance in proportion to its weight, by systematic resampling.
  [[nodiscard]] Subset thinned(double least_weight) const {
    Subset kept;
    double carried = least_weight / 2;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      carried += std::min(weights[i], least_weight);
      if (carried >= least_weight) {
        carried -= least_weight;
        kept.positions.push_back(positions[i]);
        kept.weights.push_back(std::max(weights[i], least_weight));
      }
    }
    return kept;
  }

  /// Lowers the largest weights to that of the given rank, so that a few cannot make up the fit.
  void clip(Index rank) {
    Vector sorted = weights;
    const auto nth = sorted.begin() + std::min(rank, std::ssize(sorted) - 1);
    std::ranges::nth_element(sorted, nth, std::greater());
    std::ranges::for_each(weights, [cap = *nth](double& w) { w = std::min(w / cap, 1.0); });
  }
};

class Refitter {
 public:
  Refitter(const Particles& particles, const Vector& log_target, Index most_components)
      : y_(particles.points),
        weights_(particles.weights),
        log_target_(log_target),
        most_components_(most_components),
        least_points_(2 * y_.dimension() + 4) {}

  CurvedMixture refit(CurvedMixture mixture) {
    for (std::size_t k = 0; k < mixture.components.size(); ++k) {
      parts_.push_back(part_of(std::move(mixture.components[k]), mixture.masses[k]));
    }
    maximise();
    merge();
    split();
    maximise();
    remove_idle();
    add_at_heaviest();
    mixture = {.shares = best_shares()};
    for (Part& part : parts_) {
      mixture.components.push_back(std::move(part.shape));
      mixture.masses.push_back(part.mass);
    }
    return mixture;
  }

 private:
  struct Part {
    CurvedNormal shape;
    double mass = 0;
    Vector ratios{};  ///< At each particle, the component's density over the target's.
  };

  [[nodiscard]] Part part_of(CurvedNormal shape, double mass) const {
    Vector ratios(y_.size());
    for_each_block(y_.size(), [&](Index start, Index n) {
      double* const own = &ratios[start];
      shape.log_densities(y_.slice(start, n), own);
      std::transform(own, own + n, &log_target_[start], own, [](double log_own, double target) {
        return std::min(std::max(log_own - target, -100.0), 300.0);
      });
      exp_each(n, own, own);
    });
    return {std::move(shape), mass, std::move(ratios)};
  }

  /// Makes the masses sum to 1, and sets `cover_`.
  void update_cover() {
    const double total = std::accumulate(parts_.begin(), parts_.end(), 0.0,
                                         [](double sum, const Part& p) { return sum + p.mass; });
    Vector masses;
    for (Part& part : parts_) {
      masses.push_back(part.mass /= total);
    }
    cover_ = cover_with(masses);
  }

  /// At each particle, the density of the components in these shares over the target's.
  [[nodiscard]] Vector cover_with(const Vector& shares) const {
    Vector cover(y_.size());
    for_each_block(y_.size(), [&](Index start, Index n) {
      double* const sums = &cover[start];
      for (std::size_t k = 0; k < parts_.size(); ++k) {
        std::transform(sums, sums + n, &parts_[k].ratios[start], sums,
                       [share = shares[k]](double sum, double x) { return sum + share * x; });
      }
    });
    return cover;
  }

  [[nodiscard]] double responsibility(std::size_t k, Index i) const {
    return parts_[k].mass * parts_[k].ratios[i] / cover_[i];
  }

  /// The particles that a component answers for, or two components if `other` differs.
  [[nodiscard]] Subset members(std::size_t k, std::size_t other) const {
    Subset subset;
    for (Index i = 0; i < y_.size(); ++i) {
      const double share = responsibility(k, i) + (other == k ? 0 : responsibility(other, i));
      if (share > 0.003 && share * weights_[i] > 0) {
        subset.positions.push_back(i);
        subset.weights.push_back(share * weights_[i]);
      }
    }
    return subset;
  }

  /// Clips the weights, and leaves out particles until about `most` or fewer are left.
  [[nodiscard]] Subset prepared(Subset subset, double most = 4000) const {
    if (std::ssize(subset.weights) < least_points_) {
      return {};
    }
    subset.clip(least_points_);
    const double total = total_of(subset.weights);
    return subset.thinned(total / std::min(4 * effective_size(subset.weights), most));
  }

  [[nodiscard]] std::optional<CurvedNormal> fitted(const Subset& subset) const {
    return CurvedNormal::fit({y_.picked(subset.positions), subset.weights});
  }

  void maximise() {
    update_cover();
    std::vector<std::optional<Part>> fits(parts_.size());
    in_parallel(std::ssize(parts_), [&](Index k) {
      const Subset own = members(k, k);
      if (std::optional<CurvedNormal> shape = fitted(prepared(own))) {
        fits[k] = part_of(std::move(*shape), total_of(own.weights));
      }
    });
    std::vector<Part> next;
    for (std::optional<Part>& fit : fits) {
      if (fit) {
        next.push_back(std::move(*fit));
      }
    }
    if (!next.empty()) {
      parts_ = std::move(next);
    }
    update_cover();
  }

  /// The log likelihood per point that a mixture can expect on fresh points, by Akaike's argument.
  [[nodiscard]] double score(const CurvedMixture& mixture, const Subset& subset) const {
    double parameters = 0;
    for (const CurvedNormal& component : mixture.components) {
      parameters += component.parameters();
    }
    return inner(mixture.log_densities(y_.picked(subset.positions)), subset.weights) /
               total_of(subset.weights) -
           parameter_price * parameters / effective_size(subset.weights);
  }

  /// The heavier component that overlaps most with component k, or k if none overlaps much.
  [[nodiscard]] std::size_t partner_of(std::size_t k) const {
    Vector own(y_.size());
    for (Index i = 0; i < y_.size(); ++i) {
      own[i] = weights_[i] * responsibility(k, i) / cover_[i];
    }
    std::size_t partner = k;
    double most = 0.15 * parts_[k].mass;
    for (std::size_t other = 0; other < parts_.size(); ++other) {
      const double overlap = parts_[other].mass > parts_[k].mass
                                 ? parts_[other].mass * inner(own, parts_[other].ratios)
                                 : 0;
      if (overlap > most) {
        partner = other;
        most = overlap;
      }
    }
    return partner;
  }

  /// One component in the place of k and its partner.
  struct Merger {
    std::size_t partner;
    Part part;
  };

  [[nodiscard]] std::optional<Merger> merger_of(std::size_t k) const {
    const std::size_t partner = partner_of(k);
    const Subset both = partner == k ? Subset() : prepared(members(k, partner), 2000);
    const double mass = parts_[k].mass + parts_[partner].mass;
    const std::optional<CurvedNormal> one = fitted(both);
    const CurvedMixture two{{parts_[k].shape, parts_[partner].shape},
                            {},
                            {parts_[k].mass / mass, parts_[partner].mass / mass}};
    if (one && score({{*one}, {}, {1}}, both) > score(two, both)) {
      return Merger{partner, part_of(*one, mass)};
    }
    return std::nullopt;
  }

  /// Replaces each pair of components that overlap much by one, if that scores better. Threads look
  /// ahead for the next merger, and what they find past it is dropped.
  void merge() {
    for (Index first = 0; first < std::ssize(parts_);) {
      std::vector<std::optional<Merger>> mergers(parts_.size() - first);
      std::atomic<Index> found = std::ssize(mergers);
      in_parallel(std::ssize(mergers), [&](Index j) {
        mergers[j] = j < found ? merger_of(first + j) : std::nullopt;
        if (mergers[j]) {
          found = j;
        }
      });
      for (std::optional<Merger>& merger : mergers) {
        if (merger) {
          parts_[merger->partner] = std::move(merger->part);
          parts_.erase(parts_.begin() + first);
          update_cover();
          break;
        }
        ++first;
      }
    }
  }

  /// Half the variance of the log of the target over the mixture, which is near their divergence.
  [[nodiscard]] double misfit(const Subset& subset) const {
    Vector logs;
    std::ranges::transform(subset.positions, std::back_inserter(logs),
                           [&](Index i) { return std::log(cover_[i]); });
    const double total = total_of(subset.weights);
    std::ranges::for_each(
        logs, [mean = inner(logs, subset.weights) / total](double& x) { x = square(x - mean); });
    return inner(logs, subset.weights) / total / 2;
  }

  /// A component's particles, divided among a few new ones by a mixture of straight normals.
  [[nodiscard]] CurvedMixture pieces_of(const CurvedNormal& shape, const Subset& own,
                                        Index most) const {
    const auto rows_of = [&](const Subset& subset) {
      const Cloud z = shape.whitened(y_.picked(subset.positions));
      Rows rows{z.dimension(), Vector(z.dimension() * z.size()), subset.weights};
      for (Index i = 0; i < z.size(); ++i) {
        for (Index c = 0; c < z.dimension(); ++c) {
          rows[i][c] = z[c][i];
        }
      }
      return rows;
    };
    const NormalMixture clusters =
        fit_normal_mixture(rows_of(own.thinned(total_of(own.weights) / 1000)), most, [] {
          return true;
        }).mixture;
    const Rows rows = rows_of(own);
    const Vector whole = log_densities(clusters, rows);
    CurvedMixture pieces;
    for (std::size_t k = 0; k < clusters.size() && clusters.size() > 1; ++k) {
      Subset piece{own.positions, log_densities({clusters[k]}, rows)};
      for (Index i = 0; i < rows.size(); ++i) {
        piece.weights[i] = own.weights[i] * std::exp(piece.weights[i] - whole[i]);
      }
      const double share = total_of(piece.weights) / total_of(own.weights);
      if (auto fit = fitted(piece.thinned(total_of(own.weights) / 8000))) {
        pieces.components.push_back(std::move(*fit));
        pieces.shares.push_back(share);
      }
    }
    return pieces;
  }

  /// At most `most` parts that score better than part k, or none.
  [[nodiscard]] std::vector<Part> split_of(Index k, Index most) const {
    const Part& part = parts_[k];
    const Subset own = most > 1 ? prepared(members(k, k)) : Subset();
    const double noise = part.shape.parameters() / effective_size(own.weights);
    if (!(noise < 0.4 && misfit(own) > 0.03 + 2 * noise)) {
      return {};
    }
    CurvedMixture pieces = pieces_of(part.shape, own, most);
    if (pieces.components.size() < 2 || score(pieces, own) < score({{part.shape}, {}, {1}}, own)) {
      return {};
    }
    std::vector<Part> parts;
    for (std::size_t j = 0; j < pieces.components.size(); ++j) {
      parts.push_back(part_of(std::move(pieces.components[j]), part.mass * pieces.shares[j]));
    }
    return parts;
  }

  /// Splits components in order, while there is room for more. Threads work ahead on a guess of the
  /// room that is left, and a split whose guess was wrong is done again.
  void split() {
    const auto most_pieces = [](Index room) { return std::min<Index>(room + 1, 8); };
    const auto gain = [](const std::vector<Part>& pieces) {
      return std::max<Index>(std::ssize(pieces) - 1, 0);
    };
    Index room = most_components_ - std::ssize(parts_);
    std::atomic<Index> guessed_room = room;
    std::vector<Index> guesses(parts_.size());
    std::vector<std::vector<Part>> splits(parts_.size());
    in_parallel(std::ssize(parts_), [&](Index k) {
      guesses[k] = most_pieces(guessed_room);
      splits[k] = split_of(k, guesses[k]);
      guessed_room -= gain(splits[k]);
    });
    std::vector<Part> next;
    for (Index k = 0; k < std::ssize(parts_); ++k) {
      if (guesses[k] != most_pieces(room)) {
        splits[k] = split_of(k, most_pieces(room));
      }
      room -= gain(splits[k]);
      if (splits[k].empty()) {
        next.push_back(std::move(parts_[k]));
      }
      std::ranges::move(splits[k], std::back_inserter(next));
    }
    parts_ = std::move(next);
  }

  /// Each particle's part in the second moment of the weights that draws from the mixture have.
  [[nodiscard]] Vector moment_terms() const {
    Vector terms(y_.size());
    std::ranges::transform(weights_, cover_, terms.begin(), std::divides());
    return terms;
  }

  /// Removes components whose loss hardly adds to the weights' second moment, and then the least
  /// missed until there is room for a new one.
  void remove_idle() {
    while (parts_.size() > 1) {
      const Vector terms = moment_terms();
      Vector moments(parts_.size());
      in_parallel(std::ssize(parts_), [&](Index k) {
        double sum = 0;
        for (Index i = 0; i < y_.size(); ++i) {
          sum += terms[i] / std::max(1 - responsibility(k, i), 1e-12);
        }
        moments[k] = sum * std::max(1 - parts_[k].mass, 1e-3);
      });
      const auto least = std::ranges::min_element(moments);
      if (*least > 1.002 * total_of(terms) && std::ssize(parts_) < most_components_) {
        break;
      }
      parts_.erase(parts_.begin() + (least - moments.begin()));
      update_cover();
    }
  }

  void add_at_heaviest() {
    for (int born = 0; born < 4 && std::ssize(parts_) < most_components_; ++born) {
      const Vector terms = moment_terms();
      const Index i = std::ranges::max_element(terms) - terms.begin();
      if (terms[i] < 0.1 || cover_[i] > 0.05) {
        return;
      }
      const auto nearest = std::ranges::max_element(
          parts_, {}, [&](const Part& part) { return part.mass * part.ratios[i]; });
      const Cloud point = y_.slice(i, 1);
      parts_.push_back(part_of(nearest->shape.moved({point[0], point[0] + y_.dimension()}, 0.8),
                               std::min(weights_[i], 0.1)));
      update_cover();
    }
  }

  /// The shares that give the least second moment, by a few multiplicative steps. A part is spread
  /// evenly, so that a mode with little mass is still followed.
  [[nodiscard]] Vector best_shares() const {
    Vector shares;
    std::ranges::transform(parts_, std::back_inserter(shares), &Part::mass);
    for (int step = 0; step < 4; ++step) {
      Vector terms = cover_with(shares);
      std::ranges::transform(weights_, terms, terms.begin(),
                             [](double w, double cover) { return w / cover / cover; });
      in_parallel(std::ssize(parts_),
                  [&](Index k) { shares[k] *= std::sqrt(inner(terms, parts_[k].ratios)); });
      std::ranges::for_each(shares, [total = total_of(shares)](double& s) { s /= total; });
    }
    const double even = std::min(0.25, 0.05 * static_cast<double>(shares.size()));
    std::ranges::for_each(shares, [&](double& share) {
      share = (1 - even) * share + even / static_cast<double>(shares.size());
    });
    return shares;
  }

  const Cloud& y_;
  const Vector& weights_;
  const Vector& log_target_;
  Index most_components_;
  Index least_points_;  ///< The fewest from which a component is fitted.
  std::vector<Part> parts_;
  Vector cover_;  ///< At each particle, the mixture's density over the target's.
};

}  // namespace

CurvedMixture refitted(CurvedMixture mixture, const Particles& particles, const Vector& log_target,
                       Index most_components) {
  return Refitter(particles, log_target, most_components).refit(std::move(mixture));
}

}  // namespace relent::detail::inline smc
