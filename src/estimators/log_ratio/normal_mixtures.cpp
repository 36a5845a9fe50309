// The log ratio of two mixtures of normals, one fitted to each sample.
#include <algorithm>
#include <array>
#include <cmath>

#include "estimators/log_ratio/estimators.hpp"
#include "estimators/samples/normal_mixture.hpp"

namespace relent::detail::inline log_ratio {
namespace {

class NormalMixtures final : public LogRatioEstimator {
 public:
  explicit NormalMixtures(Features features) : features_(features) {}

 private:
  [[nodiscard]] Features features() const override { return features_; }

  [[nodiscard]] LogRatio fit(const Sample& p, const Sample& q,
                             std::uint64_t /*seed*/) const override {
    const Index dimension = p.dimension();
    // With fewer rows the noise of a covariance drowns any difference.
    if (dimension > 64 || std::min(p.size(), q.size()) < dimension * (dimension + 12) / 4) {
      return {};
    }
    const Index most_components = dimension <= 3 ? 8 : dimension <= 6 ? 4 : dimension <= 16 ? 2 : 1;
    const auto mixture_of = [&](const Sample& sample) {
      return fit_normal_mixture(
                 rows_of(sample, positions_below(dimension))
                     .first(dimension <= 16 ? 8192 / most_components + sample.size() / 8 : 16'384),
                 most_components, [] { return true; })
          .mixture;
    };
    return [mixtures = std::array{mixture_of(p), mixture_of(q)}, dimension](Values values) {
      const Rows rows{dimension,
                      {values.begin(), values.end()},
                      std::vector<double>(values.size() / dimension, 1)};
      std::vector<double> ratios = log_densities(mixtures[0], rows);
      std::ranges::transform(ratios, log_densities(mixtures[1], rows), ratios.begin(),
                             std::minus());
      return ratios;
    };
  }

  Features features_;
};

}  // namespace

SharedEstimator normal_mixtures(LogRatioEstimator::Features features) {
  return std::make_shared<NormalMixtures>(features);
}

}  // namespace relent::detail::inline log_ratio
