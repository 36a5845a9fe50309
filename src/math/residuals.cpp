#include "math/residuals.hpp"

#include <algorithm>

namespace relent::detail::inline math {

Residuals::Residuals(const RunningSums& sums) : count_(sums.count()), columns_(sums.columns()) {
  for (int a = 0; a < columns_; ++a) {
    log_scale_[a] = sums.log_scale(a);
    mean_[a] = sums.mean(a);
    for (int b = 0; b < columns_; ++b) {
      covariance_[a][b] = sums.covariance(a, b);
    }
  }
}

void Residuals::regress_on(int control) {
  const Row with_control = covariance_[control];
  const double control_mean = mean_[control];
  for (int a = 0; a < columns_; ++a) {
    const double slope = with_control[a] / with_control[control];
    mean_[a] -= slope * control_mean;
    for (int b = 0; b < columns_; ++b) {
      covariance_[a][b] -= slope * with_control[b];
    }
    covariance_[a][a] = std::max(covariance_[a][a], 0.0);
  }
}

}  // namespace relent::detail::inline math
