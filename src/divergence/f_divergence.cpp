// A user's f-divergence.
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "divergence/formula.hpp"
#include "math/constants.hpp"

namespace relent {
namespace detail::inline divergence {
namespace {

/// The integrand over the larger density, as a function of d = |log ratio| on one side of 0. Where
/// the user's function would overflow, it goes on as a line or an exponential, whichever fits.
class ExtrapolatedIntegrand {
 public:
  ExtrapolatedIntegrand(std::string name, std::function<double(double)> f, Source larger)
      : name_(std::move(name)), f_(std::move(f)), larger_(larger) {
    while (reach_ > 1 && !std::isfinite(direct(reach_))) {
      reach_ /= 2;
    }
    const double step = reach_ / 8;
    last_ = checked(reach_);
    const double middle = checked(reach_ - step);
    const double first = checked(reach_ - 2 * step);
    const double rise = last_ - middle;
    const double earlier_rise = middle - first;
    if (!(rise > 1e-9 * std::abs(last_)) || rise < 0.5 * earlier_rise) {
      return;
    }
    if (rise > 2 * earlier_rise && middle > 0) {
      growth_.rate = std::log(last_ / middle) / step;
    } else {
      growth_.linear = true;
      slope_ = rise / step;
    }
  }

  [[nodiscard]] Growth growth() const { return growth_; }

  [[nodiscard]] double weighted(double d, double log_mass) const {
    const double mass = std::exp(log_mass);
    if (d > reach_ && growth_.rate > 0 && (mass > 0 || d < infinity)) {
      return std::exp(log_mass + std::log(last_) + growth_.rate * (d - reach_));
    }
    if (mass == 0) {
      return 0;
    }
    return mass * (d <= reach_ ? checked(d) : last_ + (growth_.linear ? slope_ * (d - reach_) : 0));
  }

 private:
  [[nodiscard]] double direct(double d) const {
    return larger_ == Source::p ? f_(d) * std::exp(-d) : f_(-d);
  }

  [[nodiscard]] double checked(double d) const {
    const double value = direct(d);
    if (!std::isfinite(value)) {
      refuse(name_ + ": f must be finite, but at the log ratio " +
             format_number(larger_ == Source::p ? d : -d) + " it is " + format_number(value));
    }
    return value;
  }

  std::string name_;
  std::function<double(double)> f_;
  Source larger_;
  double reach_ = 700;
  double last_ = 0;
  double slope_ = 0;
  Growth growth_;
};

class UserIntegrand final : public Integrand {
 public:
  UserIntegrand(const std::string& name, const std::function<double(double)>& f)
      : p_larger_(name, f, Source::p), q_larger_(name, f, Source::q) {}

  ScaledValues pointwise(Index n, const double* log_ratio, const double* log_mass,
                         double* out) const override {
    for (Index i = 0; i < n; ++i) {
      const ExtrapolatedIntegrand& branch = log_ratio[i] < 0 ? q_larger_ : p_larger_;
      out[i] = branch.weighted(std::abs(log_ratio[i]), log_mass[i]);
    }
    return {out};
  }

  [[nodiscard]] Growth growth(Source larger) const override {
    return (larger == Source::p ? p_larger_ : q_larger_).growth();
  }

  [[nodiscard]] bool is_smooth_at_crossings() const override { return false; }

 private:
  ExtrapolatedIntegrand p_larger_;
  ExtrapolatedIntegrand q_larger_;
};

class UserFormula final : public Formula {
 public:
  UserFormula(const std::string& name, const std::function<double(double)>& f)
      : Formula(name, std::nullopt, {std::make_shared<const UserIntegrand>(name, f)}),
        at_equal_densities_(f(0)) {}

  // A user's f need not be convex.
  [[nodiscard]] bool obeys_data_processing() const override { return false; }
  [[nodiscard]] bool vanishes_for_equals() const override { return at_equal_densities_ == 0; }
  [[nodiscard]] Interval range() const override { return {-infinity, infinity}; }

 private:
  double at_equal_densities_;
};

}  // namespace
}  // namespace detail::inline divergence

Divergence Divergence::f_divergence(const std::string& name,
                                    const std::function<double(double)>& f) {
  using namespace detail;
  if (!f) {
    refuse(name + ": f is an empty function");
  }
  return Divergence(std::make_shared<const UserFormula>(name, f));
}

}  // namespace relent
