// A cdf and a quantile for a user's class that lacks them. Its draws show where its mass is.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/checks.hpp"
#include "distributions/model/expectation.hpp"
#include "distributions/model/forwarding.hpp"
#include "distributions/model/tails.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline model {
namespace {

class CompletedModel final : public ForwardingModel {
 public:
  explicit CompletedModel(const SharedModel& model)
      : ForwardingModel(model), given_(*model), has_cdf_(model->has_tail_probability()) {
    constexpr Index draws = 4096;
    std::vector<double> x = model->rvs(draws + 1, /*seed=*/0);
    std::erase_if(x, [](double value) { return !std::isfinite(value); });
    if (std::ssize(x) < draws / 2) {
      refuse(model->spec() + " has draws that are not finite");
    }
    std::ranges::sort(x);
    for (std::size_t k = 0; k <= 64; ++k) {
      breaks_.push_back(x[k * (x.size() - 1) / 64]);
    }
    median_ = breaks_[32];
    spread_ = std::max(breaks_[48] - breaks_[16], smallest_normal);
    if (!has_cdf_ && space_of(0) == Space::continuous) {
      integrate_cells();
    } else if (!has_cdf_ && x.back() - x.front() > 1e7) {
      refuse(model->spec() + " needs a cdf, since it has too many values to sum");
    }
  }

  [[nodiscard]] std::string spec() const override { return given_.spec(); }
  [[nodiscard]] bool has_tail_probability() const override { return true; }
  [[nodiscard]] bool has_tail_quantile() const override { return true; }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    if (has_cdf_) {
      return given_.tail_probability(point, tail);
    }
    const double x = point.x();
    if (std::isinf(x)) {
      return (x > 0) == (tail == Tail::lower) ? 1 : 0;
    }
    if (space_of(0) == Space::discrete) {
      const double first = std::min(std::floor(x), breaks_.back() + 1e6);
      const double cdf =
          std::exp(summed_log_mass(given_, first, Tail::lower, infinity, first - breaks_[0] + 1));
      return tail == Tail::lower ? std::min(cdf, 1.0) : std::max(1 - cdf, 0.0);
    }
    // The mass beyond the next break on the side of the tail, and then that from there.
    const auto above = std::ranges::upper_bound(breaks_, x) - breaks_.begin();
    const Index k = tail == Tail::lower ? above - 1 : above;
    if (k < 0 || k == std::ssize(breaks_)) {
      return mass_beyond(x, tail);
    }
    if (above == 0 || above == std::ssize(breaks_)) {
      return 1 - tail_probability(point, opposite(tail));
    }
    const double beyond = tail == Tail::lower ? below_[k] : above_[k];
    return std::min(beyond + mass_near(given_, breaks_[k], -sign_of(tail),
                                       anchored_at(breaks_[k], point).log_offset),
                    1.0);
  }

  [[nodiscard]] double log_tail_probability(const Point& point, Tail tail) const override {
    const bool is_far =
        space_of(0) == Space::continuous && std::isfinite(point.origin) &&
        tail_probability(point, tail) < (has_cdf_ ? least_accurate_tail(given_, tail) : 1e-12);
    if (is_far) {
      return integrated_log_tail(given_, point, tail, median_);
    }
    return has_cdf_ || space_of(0) == Space::discrete ? Model::log_tail_probability(point, tail)
                                                      : std::log(tail_probability(point, tail));
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    return space_of(0) == Space::discrete
               ? invert_discrete_tail(*this, probability, tail, median_)
               : invert_log_tail(*this, std::log(probability), tail, median_, spread_);
  }

 private:
  /// Each half of the way is measured from its own end, which may be a pole.
  [[nodiscard]] double mass_between(double from, double to) const {
    const double log_half = std::log(to / 2 - from / 2);
    return from < to ? mass_near(given_, from, 1, log_half) + mass_near(given_, to, -1, log_half)
                     : 0;
  }

  [[nodiscard]] double mass_beyond(double x, Tail tail) const {
    const double end = end_of(support(), tail);
    if (std::isfinite(end)) {
      return tail == Tail::lower ? mass_between(end, x) : mass_between(x, end);
    }
    std::vector<Point> cuts;
    for (const double t : {0, 3, 10, 40}) {
      cuts.push_back(
          at_log_distance(x, sign_of(tail), std::log(spread_ + std::abs(x - median_)) + t));
    }
    return mass_near(given_, x, sign_of(tail), infinity, cuts);
  }

  void integrate_cells() {
    std::vector<double> cells{mass_beyond(breaks_.front(), Tail::lower)};
    for (std::size_t k = 1; k < breaks_.size(); ++k) {
      cells.push_back(mass_between(breaks_[k - 1], breaks_[k]));
    }
    cells.push_back(mass_beyond(breaks_.back(), Tail::upper));
    below_.resize(breaks_.size());
    above_.resize(breaks_.size());
    std::partial_sum(cells.begin(), cells.end() - 1, below_.begin());
    std::partial_sum(cells.rbegin(), cells.rend() - 1, above_.rbegin());
    if (const double total = below_[0] + above_[0]; !(std::abs(total - 1) < 1e-4)) {
      refuse_value(given_.spec(), "the integral of its density", "1", total);
    }
  }

  const Model& given_;
  bool has_cdf_;
  std::vector<double> breaks_;  ///< Quantiles of the draws.
  std::vector<double> below_;   ///< The mass below each break.
  std::vector<double> above_;
  double median_ = 0;
  double spread_ = 0;
};

}  // namespace

SharedModel with_tails(const SharedModel& model) {
  return model->has_tail_probability() && model->has_tail_quantile()
             ? model
             : std::make_shared<CompletedModel>(model);
}

}  // namespace relent::detail::inline model
