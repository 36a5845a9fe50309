#include "estimators/smc/climber.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "math/constants.hpp"
#include "math/dot_product.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline smc {

double ClimbAxis::w_of(double y) const {
  return has_walls ? std::tanh(std::clamp(y, -25.0, 25.0) / 2) : y;
}

double ClimbAxis::y_of(double w) const { return has_walls ? 2 * std::atanh(w) : w; }

Climber::Climber(Vector start, std::vector<ClimbAxis> axes)
    : axes_(std::move(axes)),
      position_(std::move(start)),
      height_(-infinity),
      step_(axes_.size()),
      covariance_(dimension()) {
  for (Index c = 0; c < dimension(); ++c) {
    position_[c] = axes_[c].w_of(position_[c]);
    covariance_(c, c) = square(axes_[c].scale);
  }
}

Vector Climber::position() const {
  Vector y(position_.size());
  std::ranges::transform(axes_, position_, y.begin(), &ClimbAxis::y_of);
  return y;
}

SquareMatrix Climber::covariance() const {
  return SquareMatrix::of(dimension(), [&](Index a, Index b) {
    return covariance_(a, b) * axes_[a].slope(position_[a]) * axes_[b].slope(position_[b]);
  });
}

/// It points away from the nearer wall.
double Climber::spacing(Index c) const {
  const double relative = std::sqrt(covariance_(c, c)) / axes_[c].scale;
  return std::copysign(axes_[c].scale * std::clamp(1e-3 * relative, 1e-10, 1e-5), -position_[c]);
}

void Climber::ask(Cloud& points, Index first) const {
  for (Index c = 0; c < dimension(); ++c) {
    const double w = position_[c] + step_[c];
    std::fill_n(points[c] + first, dimension() + 1, axes_[c].y_of(w));
    points[c][first + 1 + c] = axes_[c].y_of(w + spacing(c));
  }
}

Vector Climber::covariance_times(const Vector& v) const {
  Vector out(v.size());
  for (Index c = 0; c < dimension(); ++c) {
    out[c] = dot_product(dimension(), covariance_.data() + c * dimension(), v.data());
  }
  return out;
}

/// Equations 6.17 and 6.20 of Nocedal and Wright (2006).
void Climber::update_covariance(const Vector& gradient) {
  Vector fall(gradient.size());
  std::ranges::transform(gradient_, gradient, fall.begin(), std::minus());
  const double curvature = inner(fall, step_);
  const Vector image = covariance_times(fall);
  const double predicted = inner(fall, image);
  if (!(curvature > 0 && predicted > 0 && predicted < infinity)) {
    return;
  }
  const double scale = updates_++ == 0 ? curvature / predicted : 1;
  covariance_ = SquareMatrix::of(dimension(), [&](Index a, Index b) {
    return scale * covariance_(a, b) + ((1 + scale * predicted / curvature) * step_[a] * step_[b] -
                                        scale * (image[a] * step_[b] + step_[a] * image[b])) /
                                           curvature;
  });
}

void Climber::tell(const double* heights) {
  Vector gradient(dimension());
  for (Index c = 0; c < dimension(); ++c) {
    const double slope = (heights[1 + c] - heights[0]) / spacing(c);
    gradient[c] = std::isfinite(slope) ? slope : 0;
  }
  is_done_ = ++steps_ > 40 + 2 * dimension();
  if (!(heights[0] > height_)) {
    std::ranges::for_each(step_, [](double& each) { each /= 4; });
    is_done_ = is_done_ || ++failures_ > 5 || height_ == -infinity;
    return;
  }
  if (height_ > -infinity) {
    update_covariance(gradient);
  }
  std::ranges::transform(position_, step_, position_.begin(), std::plus());
  height_ = heights[0];
  gradient_ = std::move(gradient);
  failures_ = 0;
  step_ = covariance_times(gradient_);
  const double expected_rise = inner(step_, gradient_) / 2;
  is_done_ = is_done_ || !(expected_rise > 0.01 && expected_rise < infinity);
  double length = 0;
  for (Index c = 0; c < dimension(); ++c) {
    length = std::hypot(length, step_[c] / axes_[c].scale);
  }
  // Until it knows the curvature, a long step would leave its own hill.
  const double shortening = std::max(1.0, length / (updates_ == 0 ? 0.02 : 1));
  for (Index c = 0; c < dimension(); ++c) {
    step_[c] /= shortening;
    if (axes_[c].has_walls) {
      step_[c] = std::clamp(step_[c], -0.8 * (1 + position_[c]), 0.8 * (1 - position_[c]));
    }
  }
}

}  // namespace relent::detail::inline smc
