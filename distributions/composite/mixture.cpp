// A weighted sum of densities. Each point picks its own component, so a batch is in random order.
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "distributions/composite/composite.hpp"
#include "distributions/composite/mixture_numerics.hpp"
#include "distributions/kernels/composite_kernels.hpp"
#include "distributions/model/expectation.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"
#include "relent/composite.hpp"

namespace relent {
namespace detail::inline composite {

namespace {

/// Moves `count` points to their positions among `n`, in the wider of the two columns' forms.
void scatter(Column& from, Index count, const Position* positions, Column& to, Index n) {
  widen(to, n, from.form);
  widen(from, count, to.form);
  const auto move = [=](const double* source, double* target) {
#pragma GCC unroll 8
    for (Index i = 0; i < count; ++i) {
      target[positions[i]] = source[i];
    }
  };
  move(from.x, to.x);
  if (to.form != Column::Form::plain) {
    move(from.origin, to.origin);
    move(from.offset, to.offset);
  }
  if (to.form == Column::Form::anchored_with_log) {
    move(from.log_offset, to.log_offset);
  }
}

/// The first number picks a component, and its place within that one's slice of [0, 1] is uniform
/// again. A rare component gets a wider slice than its weight, and its points a lower weight, so
/// that every replicate has some.
class MixtureMap final : public CubeMap {
 public:
  explicit MixtureMap(const Model& mixture) {
    const std::span<const Component> components = mixture.mixture_components();
    const double least = 1 / (16 * static_cast<double>(components.size()));
    double total = 1;
    for (const Component& component : components) {
      total += std::max(least - component.weight, 0.0);
    }
    CompensatedSum below;
    for (const Component& component : components) {
      const double from = below.value();
      const double share = std::max(component.weight, least) / total;
      below.add(share);
      slices_.push_back({component.model->cube_map(), share, std::log(component.weight / share),
                         from, below.value()});
      width_ = std::max(width_, slices_.back().inner->width());
    }
    slices_.back().to = infinity;
  }

  [[nodiscard]] Index width() const override { return width_; }

  void map(Uniforms uniforms, Points& out, double* log_weights) const override {
    const Index n = out.size();
    for (Index c = 0; c < out.dimension(); ++c) {
      std::ranges::fill(out.values(c), 0.0);
    }
    PointBuffer buffer(out.dimension(), n);
    const auto room = std::make_unique_for_overwrite<double[]>(width_ * n);
    const Uniforms own{room.get(), n};
    std::array<Position, batch_size> positions;
    Batch own_log_weights;
    for (const auto& [inner, share, log_weight, from, to] : slices_) {
      const Index count = positions_within(n, uniforms[0], from, to, positions.data());
      if (count == 0) {
        continue;
      }
      for (Index row = 0; row < inner->width(); ++row) {
        for (Index i = 0; i < count; ++i) {
          own[row][i] = uniforms[row][positions[i]];
        }
      }
      for (Index i = 0; i < count; ++i) {
        own[0][i] = std::clamp((own[0][i] - from) / share, least_uniform, 1 - least_uniform);
        own_log_weights[i] = log_weight;
      }
      Points mapped = buffer.first(count);
      inner->map(own, mapped, own_log_weights);
      for (Index c = 0; c < out.dimension(); ++c) {
        scatter(mapped.detail_columns()[c], count, positions.data(), out.detail_columns()[c], n);
      }
      for (Index i = 0; i < count; ++i) {
        log_weights[positions[i]] += own_log_weights[i];
      }
    }
  }

 private:
  struct Slice {
    SharedMap inner;
    double share;
    double log_weight;
    double from;
    double to;
  };
  std::vector<Slice> slices_;
  Index width_ = 0;
};

void require_one_space(const std::vector<AnyDistribution>& components) {
  const AnyDistribution& first = components.front();
  for (std::size_t k = 1; k < components.size(); ++k) {
    const std::string subject = "mixture: components[" + std::to_string(k) + "] must ";
    if (components[k].dimension() != first.dimension()) {
      refuse(subject + "have the dimension of the first, " + std::to_string(first.dimension()) +
             ", but it has " + std::to_string(components[k].dimension()));
    }
    for (Index i = 0; i < first.dimension(); ++i) {
      if (components[k].space_of(i) != first.space_of(i)) {
        refuse(subject +
               "be on the same kind of space as the first (continuous, discrete or a "
               "simplex), but they differ in coordinate " +
               std::to_string(i));
      }
    }
  }
}

/// Whether a's log density ends up above b's by an unbounded amount.
bool has_heavier_tail(TailExpansion a, const TailExpansion& b) {
  add_terms(a, b, -1);
  return leading_term(std::move(a)).coefficient > 0;
}

class MixtureModel final : public Model {
 public:
  // The arguments keep the weights as given, since rescaling twice could change their last bits.
  MixtureModel(std::vector<double> given, std::vector<AnyDistribution> all)
      : Model(mixture_family(), {std::move(given), std::move(all)}) {
    const std::vector<AnyDistribution>& components = argument(1).distributions();
    require_nestable("mixture", "components", components);
    if (argument(0).vector().size() != components.size()) {
      refuse("mixture: weights and components must be of one length, but theirs are " +
             std::to_string(argument(0).vector().size()) + " and " +
             std::to_string(components.size()));
    }
    const std::vector<double> weights =
        require_probabilities("mixture", "weights", argument(0).vector());
    require_one_space(components);
    CompensatedSum below;
    for (std::size_t k = 0; k < components.size(); ++k) {
      if (weights[k] > 0) {
        components_.push_back({weights[k], std::log(weights[k]), &Access::model(components[k])});
        thresholds_.push_back(below.value());
        below.add(weights[k]);
      }
    }
    thresholds_.push_back(infinity);
  }

  [[nodiscard]] std::span<const Component> mixture_components() const override {
    return components_;
  }
  [[nodiscard]] Index dimension() const override { return first().dimension(); }
  [[nodiscard]] Space space_of(Index coordinate) const override {
    return first().space_of(coordinate);
  }

  [[nodiscard]] SharedModel marginal_of(Index coordinate) const override {
    std::vector<double> weights;
    std::vector<AnyDistribution> marginals;
    for (const Component& component : components_) {
      SharedModel marginal = component.model->marginal_of(coordinate);
      if (!marginal) {
        return nullptr;
      }
      weights.push_back(component.weight);
      marginals.push_back(Access::wrap(std::move(marginal)));
    }
    return std::make_shared<const MixtureModel>(std::move(weights), std::move(marginals));
  }

  [[nodiscard]] bool has_cube_map() const override {
    return std::ranges::all_of(components_, &Model::has_cube_map, &Component::model);
  }
  [[nodiscard]] SharedMap cube_map() const override { return std::make_shared<MixtureMap>(*this); }

  void draw(RandomStream& stream, Points& out) const override {
    const Index n = out.size();
    Batch u;
    stream.uniform(u.first(n));
    for (Index c = 0; c < out.dimension(); ++c) {
      std::ranges::fill(out.values(c), 0.0);
    }
    PointBuffer buffer(out.dimension(), n);
    std::array<Position, batch_size> positions;
    for (std::size_t k = 0; k < components_.size(); ++k) {
      const Index count =
          positions_within(n, u, thresholds_[k], thresholds_[k + 1], positions.data());
      if (count == 0) {
        continue;
      }
      Points drawn = buffer.first(count);
      components_[k].model->draw(stream, drawn);
      for (Index c = 0; c < out.dimension(); ++c) {
        scatter(drawn.detail_columns()[c], count, positions.data(), out.detail_columns()[c], n);
      }
    }
  }

  void log_density(const Points& points, std::span<double> out) const override {
    const Index n = points.size();
    first().log_density(points, out);
    if (components_.size() == 1) {
      return;
    }
    Batch term;
    Batch scaled;
    components_[1].model->log_density(points, term.first(n));
    start_log_sum_exp(n, components_[0].log_weight, term, components_[1].log_weight, out.data(),
                      scaled);
    for (const Component& component : std::span(components_).subspan(2)) {
      component.model->log_density(points, term.first(n));
      add_to_log_sum_exp(n, term, component.log_weight, out.data(), scaled);
    }
    finish_log_sum_exp(n, scaled, out.data());
  }

  bool log_density_slope(const Points& points, std::span<double> out) const override {
    const Index n = points.size();
    Batch whole;
    Batch own;
    Batch slope;
    Batch shares;
    log_density(points, whole.first(n));
    std::fill_n(out.begin(), n, 0.0);
    std::ranges::fill(shares.first(n), 0.0);
    for (const Component& component : components_) {
      if (!component.model->log_density_slope(points, slope.first(n))) {
        return false;
      }
      component.model->log_density(points, own.first(n));
      for (Index i = 0; i < n; ++i) {
        if (whole[i] == -infinity) {
          // Where even the logarithms overflow, the gentlest slope is that of the last to vanish.
          const bool gentler =
              slope[i] != 0 && (out[i] == 0 || std::abs(slope[i]) < std::abs(out[i]));
          out[i] = gentler ? slope[i] : out[i];
          continue;
        }
        const double share =
            own[i] == infinity ? 1 : std::exp(own[i] + component.log_weight - whole[i]);
        if (share > 0) {
          out[i] += share * slope[i];
          shares[i] += share;
        }
      }
    }
    for (Index i = 0; i < n; ++i) {
      // Poles on both sides of a point have no slope in common.
      out[i] = std::isnan(out[i]) ? 0 : shares[i] > 0 ? out[i] / shares[i] : out[i];
    }
    return true;
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    std::fill_n(out.begin(), points.size(), 0.0);
    Batch term;
    double total = 0;
    for (const Component& component : components_) {
      if (!component.model->cumulative(points, term.first(points.size()))) {
        return false;
      }
      total += component.weight;
      for (Index i = 0; i < points.size(); ++i) {
        out[i] += component.weight * term[i];
      }
    }
    // The weights' rounded sum, so that the cdf ends at exactly 1.
    for (Index i = 0; i < points.size(); ++i) {
      out[i] /= total;
    }
    return true;
  }

  [[nodiscard]] bool has_tail_probability() const override {
    return std::ranges::all_of(components_, &Model::has_tail_probability, &Component::model);
  }
  [[nodiscard]] bool has_tail_quantile() const override { return has_tail_probability(); }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    double sum = 0;
    double total = 0;
    for (const Component& component : components_) {
      sum += component.weight * component.model->tail_probability(point, tail);
      total += component.weight;
    }
    return sum / total;
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    return mixture_quantile(*this, probability, tail);
  }

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    if (!has_tail_quantile()) {
      return false;
    }
    const Interval ends = support();
    for (Index i = 0; i < out.size(); ++i) {
      const double p = probabilities[i];
      // A rounded value of a discrete cdf must lead back to its own point, which 1 - p might miss.
      const bool from_below = p <= 0.5 || (space_of(0) == Space::discrete && p < 1 - 1e-12);
      const Point point = p <= 0 || p >= 1 ? exactly(p <= 0 ? ends.lower : ends.upper)
                          : from_below     ? mixture_quantile(*this, p, Tail::lower)
                                           : mixture_quantile(*this, 1 - p, Tail::upper);
      set_point(out.detail_columns()[0], i, point);
    }
    return true;
  }

  [[nodiscard]] std::optional<SupportSet> support_set(Index coordinate) const override {
    std::vector<Interval> intervals;
    for (const Component& component : components_) {
      const std::optional<SupportSet> set = component.model->support_set(coordinate);
      if (!set) {
        return std::nullopt;
      }
      intervals.insert(intervals.end(), set->begin(), set->end());
    }
    return interval_union(std::move(intervals), space_of(coordinate));
  }

  [[nodiscard]] std::optional<Interval> support_of(Index coordinate) const override {
    const std::optional<SupportSet> set = support_set(coordinate);
    return set ? std::optional(Interval{set->front().lower, set->back().upper}) : std::nullopt;
  }

  [[nodiscard]] std::optional<TailExpansion> tail_expansion(double at,
                                                            Tail direction) const override {
    const bool is_atom = space_of(0) == Space::discrete && std::isfinite(at);
    const auto leads_there = [&](const Interval& interval) {
      return interval.lower <= at && at <= interval.upper &&
             (is_atom || at != (direction == Tail::upper ? interval.lower : interval.upper));
    };
    std::optional<TailExpansion> slowest;
    for (const Component& component : components_) {
      const std::optional<SupportSet> set = component.model->support_set(0);
      if (set && std::ranges::none_of(*set, leads_there)) {
        continue;
      }
      const std::optional<TailExpansion> own = component.model->tail_expansion(at, direction);
      if (!own) {
        return std::nullopt;
      }
      if (!slowest || has_heavier_tail(*own, *slowest)) {
        slowest = own;
      }
    }
    return slowest;
  }

  [[nodiscard]] std::vector<double> kinks() const override {
    std::vector<double> points;
    for (const Component& component : components_) {
      std::ranges::copy(component.model->kinks(), std::back_inserter(points));
      for (const Interval& interval : component.model->support_set(0).value_or(SupportSet{})) {
        points.insert(points.end(), {interval.lower, interval.upper});
      }
    }
    const Interval ends = support();
    std::erase_if(points, [&](double x) { return x <= ends.lower || x >= ends.upper; });
    std::sort(points.begin(), points.end());
    points.erase(std::unique(points.begin(), points.end()), points.end());
    return points;
  }

  [[nodiscard]] std::optional<Matrix> covariance_matrix() const override {
    const Index d = dimension();
    Matrix sum(d, std::vector<double>(d));
    std::vector<double> means;
    for (const Component& component : components_) {
      const std::optional<Matrix> own = component.model->covariance_matrix();
      if (!own || d == 1) {
        return Model::covariance_matrix();
      }
      std::vector<double> shifts;
      for (Index i = 0; i < d; ++i) {
        if (std::ssize(means) == i) {
          means.push_back(moments_of(i).value_or(Moments{}).mean);
        }
        shifts.push_back(component.model->moments(i).mean - means[i]);
      }
      sum = symmetric_matrix(d, [&](Index i, Index j) {
        return sum[i][j] + component.weight * ((*own)[i][j] + shifts[i] * shifts[j]);
      });
    }
    return sum;
  }

  // Long doubles hold the fourth power of any double.
  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const override {
    std::vector<Moments> moments;
    for (const Component& component : components_) {
      const std::optional<Moments> own = component.model->moments_of(coordinate);
      if (!own || components_.size() == 1) {
        return own;
      }
      moments.push_back(*own);
    }
    long double mean = 0;
    long double total = 0;
    for (std::size_t k = 0; k < moments.size(); ++k) {
      mean += static_cast<long double>(components_[k].weight) * moments[k].mean;
      total += components_[k].weight;
    }
    mean /= total;
    long double second = 0;
    long double third = 0;
    long double fourth = 0;
    for (std::size_t k = 0; k < moments.size(); ++k) {
      const long double weight = components_[k].weight / total;
      const long double d = std::isfinite(mean) ? moments[k].mean - mean : 0;
      const long double v = moments[k].variance;
      const long double own_third = v == 0 ? 0 : moments[k].skewness * v * std::sqrt(v);
      const long double own_fourth = v == 0 ? 0 : (moments[k].excess_kurtosis + 3.0L) * v * v;
      second += weight * (v + d * d);
      third += weight * (own_third + d * (3 * v + d * d));
      fourth += weight * (std::isinf(own_fourth)
                              ? own_fourth
                              : own_fourth + d * (4 * own_third + d * (6 * v + d * d)));
    }
    return Moments{static_cast<double>(mean), static_cast<double>(second),
                   static_cast<double>(third / (second * std::sqrt(second))),
                   static_cast<double>(fourth / (second * second) - 3)};
  }

  [[nodiscard]] std::optional<double> known_entropy() const override {
    if (components_.size() == 1) {
      return first().known_entropy();
    }
    return dimension() == 1 ? integrated_entropy(*this) : std::nullopt;
  }

 private:
  [[nodiscard]] const Model& first() const { return *components_.front().model; }

  std::vector<Component> components_;
  /// A uniform draw from the k-th up to the next picks component k.
  std::vector<double> thresholds_;
};

}  // namespace

void draw_by_component(std::span<const Component> components, RandomStream& stream, Points& out) {
  const std::span<Column> columns = out.detail_columns();
  std::vector<Column> own(columns.size());
  Batch u;
  stream.uniform(u.first(out.size()));
  CompensatedSum below;
  Index start = 0;
  for (const Component& component : components) {
    below.add(component.weight);
    const Index end =
        &component == &components.back() ? out.size() : count_below(out.size(), u, below.value());
    if (end <= start) {
      continue;
    }
    std::ranges::transform(columns, own.begin(),
                           [=](const Column& column) { return shifted(column, start); });
    Points drawn(own, end - start);
    component.model->draw(stream, drawn);
    for (std::size_t c = 0; c < columns.size(); ++c) {
      columns[c].form = start == 0 ? own[c].form : columns[c].form;
      widen(columns[c], start, own[c].form);
      widen(own[c], end - start, columns[c].form);
    }
    start = end;
  }
}

const Family& mixture_family() {
  using Kind = ParameterValue::Kind;
  static const Family family{
      .name = "mixture",
      .parameters = {{"weights", {}, {Kind::vector}}, {"components", {}, {Kind::distributions}}},
      .make = [](const Arguments& arguments) -> AnyDistribution {
        return Mixture(arguments[0].vector(), arguments[1].distributions());
      }};
  return family;
}

}  // namespace detail::inline composite

Mixture::Mixture(std::vector<double> weights, std::vector<AnyDistribution> components)
    : ShapedHandle(std::make_shared<const detail::MixtureModel>(std::move(weights),
                                                                std::move(components))) {}

}  // namespace relent
