// An Archimedean copula of d >= 3 coordinates, C(u) = ψ(t) for t = Σ φ(u), where ψ is the inverse
// of φ and the Laplace transform of a frailty V. A draw is u = ψ(E / V) for independent
// exponentials E (Marshall and Olkin, 1988). The densities are those of Hofert, Mächler and McNeil
// (2012).
#include <algorithm>
#include <cmath>
#include <vector>

#include "core/checks.hpp"
#include "distributions/copulas/link.hpp"
#include "distributions/kernels/composite_kernels.hpp"
#include "distributions/model/loc_scale.hpp"
#include "math/arrays.hpp"
#include "math/scalar.hpp"
#include "relent/continuous.hpp"

#include <hwy/foreach_target.h>

#include "distributions/copulas/marginal_tails-inl.hpp"

#ifndef RELENT_COPULAS_GENERATOR
#define RELENT_COPULAS_GENERATOR
namespace relent::detail::inline copulas {

/// φ(u) is u^-theta - 1, (-log u)^theta, or -log((1 - e^(-theta u)) / (1 - e^-theta)).
enum class Generator { clayton, gumbel, frank };

}  // namespace relent::detail::inline copulas
#endif

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline copulas {

/// log(1 - e^-x), from x and its logarithm.
HWY_INLINE V log_rise(V x, V log_x) { return select(x < 1e-17, log_x, log(-expm1(-x))); }

/// For Frank's, -log(1 - w) with w = (1 - e^-theta) e^-t, which is theta ψ(t).
HWY_INLINE V frank_level(double theta, V log_t) {
  const V t = exp(log_t);
  const V w = -std::expm1(-theta) * exp(-t);
  const auto [larger, smaller] = ordered(log_rise(t, log_t), -theta - t);
  return -select(w < 0.5, log1p(-w), larger + softplus(smaller - larger));
}

/// Writes log φ(u), and adds u's own term of the log density to `sum`.
void archimedean_terms(Generator generator, double theta, Index n, const MarginalTails& tails,
                       double* log_phi, double* sum) {
  const auto kernel = [=, log_norm = log1mexp(-theta)](V lower, V upper, V log_far, V so_far,
                                                       Out logs, Out total) HWY_ATTR {
    const VectorTails u{lower, upper, log_far};
    const V a = u.minus_log();
    if (generator == Generator::clayton) {
      logs = theta * a + log_rise(theta * a, std::log(theta) + u.log_minus_log(a));
      total = mul_add(1 + theta, a, so_far);
    } else if (generator == Generator::gumbel) {
      const V log_a = u.log_minus_log(a);
      logs = theta * log_a;
      total = so_far + a + (theta == 1 ? splat(0) : (theta - 1) * log_a);
    } else {
      // e^-φ and its complement.
      const V log_r = log_rise(theta * lower, std::log(theta) - a) - log_norm;
      const V log_s = log_rise(theta * upper, std::log(theta) - u.mirrored().minus_log()) -
                      log_norm - theta * lower;
      logs = select(log_s < -40, log_s, log(-select(log_s < -1, log1p(-exp(log_s)), log_r)));
      total = mul_add(-theta, lower, so_far);
    }
  };
  transform(n, kernel, +tails.lower, +tails.upper, +tails.log_far, sum, into(log_phi), into(sum));
}

/// Writes ψ(t). `out` may be `log_t`.
void archimedean_cdf(Generator generator, double theta, Index n, const double* log_t, double* out) {
  const auto kernel = [=](V logs, Out u) HWY_ATTR {
    u = generator == Generator::clayton  ? exp(softplus(logs) / -theta)
        : generator == Generator::gumbel ? exp(-exp(logs / theta))
                                         : frank_level(theta, logs) / theta;
  };
  transform(n, kernel, log_t, into(out));
}

/// Adds the part of the log density that depends on t, but for a polynomial, and replaces log t by
/// the log of that polynomial's argument.
void archimedean_rest(Generator generator, double theta, double d, Index n, double* log_t,
                      double* sum) {
  const auto kernel = [=](V logs, V so_far, Out argument, Out total) HWY_ATTR {
    if (generator == Generator::clayton) {
      total = so_far - (d + 1 / theta) * softplus(logs);
    } else if (generator == Generator::gumbel) {
      argument = logs / theta;
      total = so_far - exp(logs / theta) - (d - 1 / theta) * logs;
    } else {
      argument = log1mexp(-theta) - exp(logs);
      total = mul_add(d, frank_level(theta, logs), so_far);
    }
  };
  transform(n, kernel, log_t, sum, into(log_t), into(sum));
}

/// Writes log V from two uniform numbers. Gumbel's is positive stable (Kanter, 1975), and Frank's
/// is logarithmic, which is a mixture of geometrics (Kemp, 1981).
void archimedean_frailty(Generator generator, double theta, Index n, const double* first,
                         const double* second, double* log_v) {
  const auto kernel = [=, alpha = 1 / theta](V u, V w, Out out) HWY_ATTR {
    const V log_e = log(-log(w));
    if (generator == Generator::frank) {
      const V x = theta * u;
      const V log_rate =
          select(x > 36, -x, log(-select(x > 1, log1p(-exp(-x)), log_rise(x, log(x)))));
      const V size = log_e - log_rate;
      out = select(size > 36, size, log(hn::Floor(1 + exp(size))));
    } else if (theta == 1) {
      out = splat(0);
    } else {
      const auto log_sine = [](V x) HWY_ATTR { return log(sin_cos_pi(x).sin); };
      out = log_sine(alpha * u) - theta * log_sine(u) +
            (theta - 1) * (log_sine((1 - alpha) * u) - log_e);
    }
  };
  transform(n, kernel, first, second, into(log_v));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline copulas
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline copulas {
namespace {

HWY_EXPORT(archimedean_terms);
HWY_EXPORT(archimedean_cdf);
HWY_EXPORT(archimedean_rest);
HWY_EXPORT(archimedean_frailty);

class ArchimedeanLink final : public CopulaLink {
 public:
  ArchimedeanLink(const CopulaModel& copula, std::span<const AnyDistribution> marginals)
      : CopulaLink(copula, marginals),
        generator_(&copula.kind() == &clayton_kind()  ? Generator::clayton
                   : &copula.kind() == &gumbel_kind() ? Generator::gumbel
                                                      : Generator::frank),
        theta_(std::max(copula.theta(), 1e-12)),
        gamma_(Gamma(1 / theta_)) {
    // Past the limit, terms of the size of theta cancel to fewer than 9 digits.
    if (!(copula.theta() > 0 && copula.theta() <= 1e6)) {
      refuse_value(copula.kind().family.name, "theta",
                   "positive and at most 1e6 for more than two marginals", copula.theta());
    }
    for (Index order = 1; order < dimension(); ++order) {
      add_derivative(static_cast<double>(order));
    }
  }

  [[nodiscard]] Index width() const override {
    return dimension() + (generator_ == Generator::clayton ? 1 : 2);
  }

  void map(Uniforms uniforms, Points& out, double* /*log_weights*/) const override {
    const Index n = out.size();
    Batch log_v;
    Batch u;
    if (generator_ == Generator::clayton) {
      Points room = coordinate_of(out, 0);
      gamma_.quantile({uniforms[0], uniforms[0] + n}, room);
      LocScale("gamma", 0, 1).measure(room.detail_columns()[0], n, u, log_v);
    } else {
      HWY_DYNAMIC_DISPATCH(archimedean_frailty)
      (generator_, theta_, n, uniforms[0], uniforms[1], log_v);
    }
    for (Index c = 0; c < dimension(); ++c) {
      log_abs_each(n, uniforms[width() - dimension() + c], u);
      log_abs_each(n, u, u);
      std::transform(+u, u + n, +log_v, +u, std::minus());
      HWY_DYNAMIC_DISPATCH(archimedean_cdf)(generator_, theta_, n, u, u);
      std::ranges::for_each(u.first(n), [](double& each) {
        each = std::clamp(each, smallest_normal, 1 - epsilon / 2);
      });
      Points own = coordinate_of(out, c);
      marginal(c).quantile(u.first(n), own);
    }
  }

  void log_density(const Points& points, double* out) const override {
    const Index n = points.size();
    Batch logs;
    sum_generators(points, logs, out);
    HWY_DYNAMIC_DISPATCH(archimedean_rest)
    (generator_, theta_, static_cast<double>(dimension()), n, logs, out);
    if (generator_ != Generator::clayton) {
      const auto power = [&](Index k, double* term) {
        std::transform(+logs, logs + n, term, [&](double each) {
          return log_coefficients_[k] + (k == 0 ? 0 : static_cast<double>(k) * each);
        });
      };
      Batch polynomial;
      log_sum_of_rows(n, power, polynomial);
      std::transform(out, out + n, +polynomial, out, std::plus());
    }
  }

  void cdf(const Points& points, double* out) const override {
    Batch unused;
    sum_generators(points, out, unused);
    HWY_DYNAMIC_DISPATCH(archimedean_cdf)(generator_, theta_, points.size(), out, out);
  }

  // In Clayton's, -log u has the mean 1, and log(1 + t) the mean Σ theta / (1 + k theta) over k <
  // d.
  [[nodiscard]] std::optional<double> entropy() const override {
    const auto d = static_cast<double>(dimension());
    double sum = -constant_;
    for (Index k = 0; k < dimension(); ++k) {
      const auto before = static_cast<double>(k);
      sum += theta_ * (d - 1 - before - before * theta_) / (1 + before * theta_);
    }
    return generator_ == Generator::clayton ? std::optional(sum) : std::nullopt;
  }

 private:
  /// Goes from ψ's derivative of this order to the next. Gumbel's polynomial has only positive
  /// terms, and so has Frank's, whose coefficients are the Eulerian numbers.
  void add_derivative(double order) {
    if (generator_ == Generator::clayton) {
      constant_ += std::log1p(order * theta_);
      return;
    }
    const bool is_gumbel = generator_ == Generator::gumbel;
    constant_ += is_gumbel ? 0 : std::log(theta_ / -std::expm1(-theta_));
    std::vector<double>& logs = log_coefficients_;
    logs.push_back(-infinity);
    for (auto k = std::ssize(logs) - 1; k >= 0; --k) {
      const auto next = static_cast<double>(k + 1);
      const double kept = is_gumbel ? std::max(order * theta_ - next, 0.0) : next;
      const double raised = is_gumbel ? 1 : order - next + 1;
      logs[k] =
          log_add_exp(logs[k] + std::log(kept), k > 0 ? logs[k - 1] + std::log(raised) : -infinity);
    }
  }

  /// Writes the log of the sum over c below d of e^row(c).
  template <class Row>
  void log_sum_of_rows(Index n, const Row& row, double* out) const {
    Batch term;
    Batch scaled;
    row(0, out);
    row(1, term);
    start_log_sum_exp(n, 0, term, 0, out, scaled);
    for (Index c = 2; c < dimension(); ++c) {
      row(c, term);
      add_to_log_sum_exp(n, term, 0, out, scaled);
    }
    finish_log_sum_exp(n, scaled, out);
  }

  /// Writes log t, and the sum of the constant and the coordinates' own terms of the log density.
  void sum_generators(const Points& points, double* log_t, double* sum) const {
    std::fill_n(sum, points.size(), constant_);
    const auto log_phi = [&](Index c, double* term) {
      MarginalTails u;
      marginal_tails(marginal(c), coordinate_of(points, c), u);
      HWY_DYNAMIC_DISPATCH(archimedean_terms)(generator_, theta_, points.size(), u, term, sum);
    };
    log_sum_of_rows(points.size(), log_phi, log_t);
  }

  Generator generator_;
  double theta_;
  AnyDistribution gamma_;  ///< Clayton's frailty.
  double constant_ = 0;
  std::vector<double> log_coefficients_{0};
};

}  // namespace

std::unique_ptr<const CopulaLink> archimedean_link(const CopulaModel& copula,
                                                   std::span<const AnyDistribution> marginals) {
  return std::make_unique<ArchimedeanLink>(copula, marginals);
}

}  // namespace relent::detail::inline copulas
#endif
