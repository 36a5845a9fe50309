// The categorical distribution:
//   P(k) = p[k].
// Each tail is summed from its own end.
#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "distributions/families/count_family.hpp"
#include "distributions/families/families.hpp"
#include "distributions/kernels/alias_table.hpp"
#include "distributions/kernels/table_kernels.hpp"
#include "relent/discrete.hpp"

namespace relent {
namespace detail::inline families {
namespace {

class CategoricalModel final : public UnivariateFamily {
 public:
  explicit CategoricalModel(std::vector<double> p)
      : UnivariateFamily(categorical_family(), {std::move(p)}),
        p_(require_probabilities("categorical", "p", argument(0).vector())),
        log_p_(p_.size()),
        cdf_(p_.size()),
        survival_(p_.size()),
        sampler_(p_, 0) {
    CompensatedSum from_below;
    CompensatedSum from_above;
    for (std::size_t i = 0; i < p_.size(); ++i) {
      log_p_[i] = std::log(p_[i]);
      from_below.add(p_[i]);
      cdf_[i] = std::min(1.0, from_below.value());
      survival_[p_.size() - 1 - i] = std::min(1.0, from_above.value());
      from_above.add(p_[p_.size() - 1 - i]);
      if (p_[i] > 0) {
        const auto k = static_cast<double>(i);
        if (i == 0 || p_[i - 1] == 0) {
          support_.push_back({k, k});
        }
        support_.back().upper = k;
      }
    }
    std::fill(cdf_.begin() + static_cast<Index>(support_.back().upper), cdf_.end(), 1.0);
  }

  [[nodiscard]] std::span<const double> probabilities() const { return p_; }

 private:
  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return Space::discrete; }

  [[nodiscard]] Interval bounds() const override {
    return {support_.front().lower, support_.back().upper};
  }

  [[nodiscard]] std::optional<SupportSet> support_set(Index /*coordinate*/) const override {
    return support_;
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    const auto size = static_cast<double>(p_.size());
    if (look_up(log_p_, 0, n, points.x, out)) {
      return;
    }
    std::transform(points.x, points.x + n, out, [&](double x) {
      const Index k = x >= 0 && x < size ? static_cast<Index>(x) : 0;
      return static_cast<double>(k) == x ? log_p_[k] : -infinity;
    });
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    out.form = Column::Form::plain;
    sampler_.draw(stream, std::span(out.x, n));
  }

  [[nodiscard]] SharedMap cube_map() const override { return count_map(*this); }

  // From the cdf's own sums, so that each of its values leads back to its category.
  bool quantile(std::span<const double> probabilities, Points& out) const override {
    std::transform(probabilities.begin(), probabilities.end(), out.values().begin(), [&](double p) {
      return p <= 0 ? bounds().lower : p >= 1 ? bounds().upper : tail_quantile(p, Tail::lower).x();
    });
    return true;
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    if (!(point.x() >= bounds().lower)) {
      return tail == Tail::lower ? 0 : 1;
    }
    const auto k = static_cast<Index>(std::min(point.x(), bounds().upper));
    return tail == Tail::lower ? cdf_[k] : survival_[k];
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    const std::vector<double>& sums = tail == Tail::lower ? cdf_ : survival_;
    const auto found = std::partition_point(sums.begin(), sums.end(), [=](double sum) {
      return tail == Tail::lower ? sum < probability : sum > probability;
    });
    return exactly(static_cast<double>(found - sums.begin()));
  }

  [[nodiscard]] std::optional<Moments> moments_of(Index /*coordinate*/) const override {
    // About the mode, since the mean may be closer to it than a double can show.
    const auto mode = static_cast<double>(std::max_element(p_.begin(), p_.end()) - p_.begin());
    const auto moment = [&](double shift, int order) {
      CompensatedSum sum;
      for (std::size_t i = 0; i < p_.size(); ++i) {
        sum.add(p_[i] * std::pow((static_cast<double>(i) - mode) - shift, order));
      }
      return sum.value();
    };
    const double shift = moment(0, 1);
    const double variance = moment(shift, 2);
    return Moments{mode + shift, variance, moment(shift, 3) / variance / std::sqrt(variance),
                   moment(shift, 4) / variance / variance - 3};
  }

  [[nodiscard]] std::optional<double> known_entropy() const override {
    CompensatedSum sum;
    for (std::size_t i = 0; i < p_.size(); ++i) {
      sum.add(p_[i] > 0 ? -p_[i] * log_p_[i] : 0);
    }
    return sum.value();
  }

  std::vector<double> p_;
  std::vector<double> log_p_;
  std::vector<double> cdf_;
  std::vector<double> survival_;
  AliasTable sampler_;
  SupportSet support_;
};

}  // namespace

std::span<const double> categorical_probabilities(const Model& model) {
  return static_cast<const CategoricalModel&>(model).probabilities();
}

const Family& categorical_family() {
  static const Family family{.name = "categorical",
                             .parameters = {{"p", {}, {ParameterValue::Kind::vector}}},
                             .make = [](const Arguments& arguments) -> AnyDistribution {
                               return Categorical(arguments[0].vector());
                             }};
  return family;
}

}  // namespace detail::inline families

Categorical::Categorical(std::vector<double> p)
    : Handle(std::make_shared<const detail::CategoricalModel>(std::move(p))) {}

}  // namespace relent
