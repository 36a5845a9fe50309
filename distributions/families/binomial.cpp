// The binomial distribution:
//   P(loc + k) = C(n, k) p^k (1 - p)^(n - k).
#include <cmath>
#include <memory>

#include "core/checks.hpp"
#include "distributions/families/count_family.hpp"
#include "distributions/families/families.hpp"
#include "distributions/kernels/count_masses.hpp"
#include "distributions/kernels/count_samplers.hpp"
#include "relent/discrete.hpp"

namespace relent {
namespace detail::inline families {
namespace {

class BinomialModel final : public CountFamily {
 public:
  BinomialModel(double n, double p, double origin)
      : CountFamily(binomial_family(), {n, p, origin}),
        n_(require_whole("binomial", "n", n, 0)),
        p_(require_probability("binomial", "p", p)) {}

 private:
  [[nodiscard]] Interval count_bounds() const override {
    return {p_ == 1 ? n_ : 0, p_ == 0 ? 0 : n_};
  }

  void log_masses(Index n, const double* counts, double* out) const override {
    binomial_log_masses(n_, p_, n, counts, out);
  }

  void draw_counts(RandomStream& stream, std::span<double> out) const override {
    draw_binomial(n_, p_, stream, out);
  }

  [[nodiscard]] LogTails count_tails(double count) const override {
    const double shortfall = std::fma(-n_, p_, count) + (1 - p_);
    const LogTails tails = incomplete_beta(count + 1, n_ - count,
                                           {p_, std::log(p_), 1 - p_, std::log1p(-p_), shortfall});
    return {tails.upper, tails.lower};
  }

  [[nodiscard]] Moments count_moments() const override {
    const double variance = n_ * p_ * (1 - p_);
    return {n_ * p_, variance, (1 - 2 * p_) / std::sqrt(variance),
            (1 - 6 * p_ * (1 - p_)) / variance};
  }

  double n_;
  double p_;
};

}  // namespace

const Family& binomial_family() {
  static const Family family{.name = "binomial",
                             .aliases = {"binom"},
                             .parameters = {{"n"}, {"p"}, {"loc", 0}},
                             .make = make_from_numbers<Binomial, 3>};
  return family;
}

}  // namespace detail::inline families

Binomial::Binomial(double n, double p, double loc)
    : Handle(std::make_shared<const detail::BinomialModel>(n, p, loc)) {}

}  // namespace relent
