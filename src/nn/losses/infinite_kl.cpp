#include "nn/losses/infinite_kl.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "divergence/finiteness/verdict.hpp"
#include "divergence/kl.hpp"
#include "nn/losses/density_breaks.hpp"

namespace relent::detail::inline losses {
namespace {

/// The support and the tail expansions of shift + scale X, which are all that a verdict reads.
class AffineImage final : public Model {
 public:
  AffineImage(const Model& model, const std::vector<double>& points, double shift, double log_scale)
      : model_(model),
        points_(points),
        shift_(shift),
        scale_(std::exp(std::clamp(log_scale, -700.0, 700.0))) {}

  [[nodiscard]] Index dimension() const override { return 1; }
  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return Space::continuous; }
  void draw(RandomStream& /*stream*/, Points& /*out*/) const override {
    throw std::logic_error("a verdict draws nothing");
  }
  void log_density(const Points& /*points*/, std::span<double> /*out*/) const override {
    throw std::logic_error("a verdict evaluates no density");
  }

  [[nodiscard]] std::optional<SupportSet> support_set(Index coordinate) const override {
    std::optional<SupportSet> set = model_.support_set(coordinate);
    if (set) {
      for (Interval& part : *set) {
        part = {image(part.lower), image(part.upper)};
      }
    }
    return set;
  }

  [[nodiscard]] std::vector<double> kinks() const override {
    std::vector<double> points = model_.kinks();
    std::ranges::transform(points, points.begin(), [this](double x) { return image(x); });
    return points;
  }

  // The shift adds only slower terms, which never decide whether a KL is finite.
  [[nodiscard]] std::optional<TailExpansion> tail_expansion(double at,
                                                            Tail direction) const override {
    const auto point = std::ranges::find(points_, at, [this](double x) { return image(x); });
    std::optional<TailExpansion> terms =
        model_.tail_expansion(point != points_.end() ? *point : (at - shift_) / scale_, direction);
    if (terms) {
      const long double factor = std::isinf(at) ? 1.0L / scale_ : scale_;
      for (TailTerm& term : *terms) {
        term.multiply_by_power(factor, term.power);
        term.rate *= factor;
      }
    }
    return terms;
  }

 private:
  [[nodiscard]] double image(double x) const { return shift_ + scale_ * x; }

  const Model& model_;
  const std::vector<double>& points_;
  double shift_;
  double scale_;
};

/// Whether the model has no edge to cross, and no log density that falls exponentially, as a
/// Gumbel's does: the mean of that depends on the ratio of the scales.
bool finiteness_ignores_maps(const Model& model) {
  const SupportSet support = model.support_set(0).value_or(SupportSet{{-infinity, infinity}});
  const auto has_rate = [&](double at, Tail direction) {
    return std::ranges::any_of(model.tail_expansion(at, direction).value_or(TailExpansion{}),
                               [](const TailTerm& term) { return term.rate != 0; });
  };
  return support.front().lower == -infinity && support.front().upper == infinity &&
         !has_rate(-infinity, Tail::lower) && !has_rate(infinity, Tail::upper);
}

bool is_unbounded_beyond(const Model& own, const Model& other) {
  const std::optional<Interval> inner = own.support_of(0);
  const std::optional<Interval> outer = other.support_of(0);
  return inner && outer &&
         ((std::isinf(inner->lower) && std::isfinite(outer->lower)) ||
          (std::isinf(inner->upper) && std::isfinite(outer->upper)));
}

}  // namespace

InfiniteKlCheck::InfiniteKlCheck(const Pair& pair, Source first)
    : pair_(pair),
      formula_("kl", std::nullopt, {kl_integrand(first)}),
      points_of_p_(declared_points(pair.p)) {
  const Model& second = pair[opposite(first)];
  if (finiteness_ignores_maps(second) || is_unbounded_beyond(pair[first], second)) {
    everywhere_ = check_at(0, 0);
  }
}

bool InfiniteKlCheck::check_at(double shift, double log_scale) const {
  const AffineImage moved(pair_.p, points_of_p_, shift, log_scale);
  return check_finiteness(formula_, {moved, pair_.q}).why_infinite.has_value();
}

}  // namespace relent::detail::inline losses
