#include "relent/nn/prediction.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "math/arrays.hpp"
#include "nn/training/datasets.hpp"
#include "relent/operations.hpp"
#include "tensor/broadcast.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

/// The quantile at p <= 1/2 of the equal mixture of normals around `centres`, which it reorders.
double mixture_quantile(std::vector<double>& centres, double noise, double p) {
  const Index count = std::ssize(centres);
  if (!std::ranges::all_of(centres, [](double centre) { return std::isfinite(centre); })) {
    return std::nan("");
  }
  const auto middle = centres.begin() + static_cast<Index>(p * static_cast<double>(count));
  std::ranges::nth_element(centres, middle);
  if (noise == 0) {
    return *middle;
  }
  // Newton's method, which falls back on bisection, between the outermost normals' own quantiles.
  const double offset = noise * normal_quantile(p);
  double lower = std::ranges::min(centres) + offset;
  double upper = std::ranges::max(centres) + offset;
  double x = *middle + offset;
  std::vector<double> z(count);
  std::vector<double> densities(count);
  const double weight = 1 / static_cast<double>(count);
  for (int step = 0; step < 200; ++step) {
    for (Index i = 0; i < count; ++i) {
      z[i] = (x - centres[i]) / noise;
      densities[i] = -0.5 * z[i] * z[i];
    }
    normal_cdf_each(count, z.data(), z.data());
    exp_each(count, densities.data(), densities.data());
    const double excess = weighted_sum(count, z.data(), weight) - p;
    if (std::abs(excess) <= 1e-13 * p) {
      break;
    }
    (excess > 0 ? upper : lower) = x;
    const double density =
        weighted_sum(count, densities.data(), weight) / std::sqrt(2 * std::numbers::pi);
    const double next = x - noise * excess / density;
    if (next == x) {
      break;
    }
    x = next > lower && next < upper ? next : std::midpoint(lower, upper);
  }
  return x;
}

}  // namespace

Prediction::Prediction(const Tensor& draws, const Tensor& noise) {
  count_examples("prediction", "draws", draws);
  const Shape shape = example_shape(draws);
  if (!broadcasts_to(noise.shape(), shape)) {
    refuse("prediction: the noise's shape " + format_shape(noise.shape()) +
           " does not broadcast to the output's, " + format_shape(shape));
  }
  for (const double deviation : noise.values()) {
    require_not_negative("prediction", "noise", deviation);
  }
  draws_ = draws.detach().to(DType::float64);
  noise_ = broadcast_to(noise.detach().to(DType::float64), shape);
}

Tensor Prediction::mean() const { return relent::mean(draws_, 0); }

Tensor Prediction::weight_spread() const { return sqrt(var(draws_, 0)); }

Tensor Prediction::spread() const { return sqrt(var(draws_, 0) + relent::square(noise_)); }

std::pair<Tensor, Tensor> Prediction::interval(double level) const {
  if (!(level > 0 && level < 1)) {
    refuse_value("interval", "level", "between 0 and 1", level);
  }
  const double tail = std::min(0.5 * (1 - level), std::nextafter(0.5, 0));
  const Tensor lower = uninitialised(noise_.shape(), DType::float64);
  const Tensor upper = uninitialised(noise_.shape(), DType::float64);
  const Index threads =
      threads_worth_waking(thread_count({}), 5e-8 * static_cast<double>(draws_.size()));
  parallel_for(noise_.size(), threads, [&](Index element) {
    std::vector<double> centres(draws_.shape()[0]);
    for (Index draw = 0; draw < std::ssize(centres); ++draw) {
      centres[draw] = elements<double>(draws_)[draw * noise_.size() + element];
    }
    const double noise = elements<double>(noise_)[element];
    writable<double>(lower)[element] = mixture_quantile(centres, noise, tail);
    // The mirror image keeps the upper tail's digits.
    std::ranges::transform(centres, centres.begin(), std::negate{});
    writable<double>(upper)[element] = -mixture_quantile(centres, noise, tail);
  });
  return {lower, upper};
}

Tensor Prediction::log_pdf(const Tensor& targets) const {
  if (targets.shape() != noise_.shape()) {
    refuse("log_pdf: the targets need the output's shape " + format_shape(noise_.shape()) +
           ", but they have " + format_shape(targets.shape()));
  }
  require_positive("log_pdf", "noise", min(noise_).item());
  const auto count = static_cast<double>(draws_.shape()[0]);
  return logsumexp(-0.5 * relent::square((draws_ - targets.detach()) / noise_), 0) - log(noise_) -
         std::log(count * std::sqrt(2 * std::numbers::pi));
}

}  // namespace relent::nn
