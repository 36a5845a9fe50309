#include <cmath>

#include "estimators/information/canonical.hpp"
#include "estimators/information/critics.hpp"

namespace relent::detail::inline information {
namespace {

class NormalCritic final : public LogRatioEstimator {
 public:
  explicit NormalCritic(Index x_width) : x_width_(x_width) {}

 private:
  [[nodiscard]] LogRatio fit(const Sample& p, const Sample& /*q*/,
                             std::uint64_t /*seed*/) const override {
    return [pairs = canonical_pairs(p, x_width_), x_width = x_width_,
            width = p.dimension()](Values rows) {
      std::vector<double> ratios(rows.size() / width);
      for (const CanonicalPair& pair : pairs) {
        const double r = pair.correlation;
        const double peak = -std::log1p(-r * r) / 2;
        for (Index i = 0; i < std::ssize(ratios); ++i) {
          const double u = pair.of_x(&rows[i * width]);
          const double v = pair.of_y(&rows[i * width + x_width]);
          ratios[i] += peak + r * (u * v - r * (u * u + v * v) / 2) / (1 - r * r);
        }
      }
      return ratios;
    };
  }

  Index x_width_;
};

}  // namespace

SharedEstimator normal_critic(Index x_width) { return std::make_shared<NormalCritic>(x_width); }

}  // namespace relent::detail::inline information
