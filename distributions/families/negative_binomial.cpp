// The negative binomial distribution:
//   P(loc + k) = Γ(n + k) / (Γ(n) k!) p^n (1 - p)^k.
// Masses are in the saddle-point form of Loader (2000). A draw is a Poisson with a gamma mean.
#include <cmath>
#include <memory>

#include "core/checks.hpp"
#include "distributions/families/count_family.hpp"
#include "distributions/families/families.hpp"
#include "distributions/kernels/count_samplers.hpp"
#include "distributions/kernels/gamma_sampler.hpp"
#include "math/scalar.hpp"
#include "math/special/functions.hpp"
#include "math/special/tail_numerics.hpp"
#include "relent/discrete.hpp"

namespace relent {
namespace detail::inline families {
namespace {

class NegativeBinomialModel final : public CountFamily {
 public:
  NegativeBinomialModel(double n, double p, double origin)
      : CountFamily(negative_binomial_family(), {n, p, origin}),
        n_(require_positive("negative_binomial", "n", n)),
        p_(require_chance_of_success("negative_binomial", p)),
        log_p_(std::log(p)),
        log_q_(std::log1p(-p)),
        constant_(0.5 * std::log(n) - stirling_error(n) - log_sqrt_two_pi) {
    if (n * (1 - p) / p > 1e24) {
      refuse_value("negative_binomial", "the mean", "at most 1e24", n * (1 - p) / p);
    }
  }

 private:
  [[nodiscard]] Interval count_bounds() const override { return {0, p_ < 1 ? infinity : 0}; }

  /// k p - n (1 - p), which is 0 at the mean.
  [[nodiscard]] double excess_at(double k) const {
    return static_cast<double>(Wide{k} * p_ - n_ * (1 - Wide{p_}));
  }

  /// For any real k that is not negative.
  [[nodiscard]] double log_mass(double k) const {
    if (k == 0 || n_ == 1 || p_ == 1) {
      return n_ * log_p_ + (k == 0 ? 0 : k * log_q_);
    }
    const double excess = excess_at(k);
    const double log_k = std::log(k);
    const double log_sum = std::log(n_ + k);
    const double of_n = excess / n_ < 1e100
                            ? n_ * log1pmx_given_log(excess / n_, log_sum + log_p_ - std::log(n_))
                            : -excess;
    return k * log1pmx_given_log(-excess / k, log_sum + log_q_ - log_k) + of_n +
           (stirling_error(n_ + k) - stirling_error(k)) + constant_ - (log_k + log_sum) / 2;
  }

  void log_masses(Index n, const double* counts, double* out) const override {
    std::transform(counts, counts + n, out, [this](double k) {
      return k >= 0 && k < infinity && k == std::floor(k) ? log_mass(k) : -infinity;
    });
  }

  void draw_counts(RandomStream& stream, std::span<double> out) const override {
    Batch gammas;
    Batch logs;
    draw_standard_gamma(n_, stream, std::ssize(out), gammas, logs);
    for (std::size_t i = 0; i < out.size(); ++i) {
      draw_poisson(gammas[i] * (1 - p_) / p_, stream, out.subspan(i, 1));
    }
  }

  [[nodiscard]] LogTails count_tails(double count) const override {
    return incomplete_beta(n_, count + 1, {p_, log_p_, 1 - p_, log_q_, -excess_at(count + 1)});
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail /*end*/) const override {
    return TailExpansion{
        {.coefficient = std::log1p(-Wide{p_}), .power = 1}, power_law(n_), power_law(-1)};
  }

  [[nodiscard]] Moments count_moments() const override {
    const double nq = n_ * (1 - p_);
    return {nq / p_, nq / p_ / p_, (2 - p_) / std::sqrt(nq), 6 / n_ + p_ * p_ / nq};
  }

  // A skewed law has its first terms summed and the rest integrated, by Euler and Maclaurin.
  [[nodiscard]] std::optional<double> known_entropy() const override {
    if (n_ * (1 - p_) > 400 || p_ == 1) {
      return CountFamily::known_entropy();
    }
    const auto term = [this](double k) {
      const double value = log_mass(k);
      return -value * std::exp(value);
    };
    constexpr int summed = 8192;
    const double last = count_moments().mean + reach();
    Wide sum = (term(summed) - term(summed - 1)) / 24;
    for (int k = 0; k < summed && k <= last; ++k) {
      sum += term(k);
    }
    for (double from = summed - 0.5; from < last; from *= 1.1) {
      sum += gauss_legendre(term, from, from * 1.1);
    }
    return static_cast<double>(sum);
  }

  double n_;
  double p_;
  double log_p_;
  double log_q_;  ///< log(1 - p)
  double constant_;
};

}  // namespace

const Family& negative_binomial_family() {
  static const Family family{.name = "negative_binomial",
                             .aliases = {"nbinom"},
                             .parameters = {{"n"}, {"p"}, {"loc", 0}},
                             .make = make_from_numbers<NegativeBinomial, 3>};
  return family;
}

}  // namespace detail::inline families

NegativeBinomial::NegativeBinomial(double n, double p, double loc)
    : Handle(std::make_shared<const detail::NegativeBinomialModel>(n, p, loc)) {}

}  // namespace relent
