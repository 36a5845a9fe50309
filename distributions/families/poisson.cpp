// The Poisson distribution:
//   P(loc + k) = e^-mu mu^k / k!.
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

class PoissonModel final : public CountFamily {
 public:
  PoissonModel(double mu, double origin) : CountFamily(poisson_family(), {mu, origin}), mu_(mu) {
    // At the limit, neighbouring doubles are 1e-4 of a standard deviation apart.
    if (!(mu >= 0 && mu <= 1e24)) {
      refuse_value("poisson", "mu", "from 0 to 1e24", mu);
    }
  }

 private:
  [[nodiscard]] Interval count_bounds() const override { return {0, mu_ > 0 ? infinity : 0}; }

  void log_masses(Index n, const double* counts, double* out) const override {
    poisson_log_masses({mu_}, n, counts, out);
  }

  void draw_counts(RandomStream& stream, std::span<double> out) const override {
    draw_poisson(mu_, stream, out);
  }

  [[nodiscard]] LogTails count_tails(double count) const override {
    const LogTails tails = incomplete_gamma(count + 1, {mu_, std::log(mu_), (count - mu_) + 1});
    return {tails.upper, tails.lower};
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail /*end*/) const override {
    return TailExpansion{{.coefficient = -1, .power = 1, .log_power = 1},
                         {.coefficient = 1 + std::log(static_cast<long double>(mu_)), .power = 1},
                         power_law(loc() - 0.5)};
  }

  [[nodiscard]] Moments count_moments() const override {
    return {mu_, mu_, 1 / std::sqrt(mu_), 1 / mu_};
  }

  double mu_;
};

}  // namespace

const Family& poisson_family() {
  static const Family family{
      .name = "poisson", .parameters = {{"mu"}, {"loc", 0}}, .make = make_from_numbers<Poisson, 2>};
  return family;
}

}  // namespace detail::inline families

Poisson::Poisson(double mu, double loc)
    : Handle(std::make_shared<const detail::PoissonModel>(mu, loc)) {}

}  // namespace relent
