#include "distributions/kernels/precise_centre.hpp"

#include <algorithm>
#include <cmath>

#include "math/batch.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {

void centre_deviation(const Column& points, Index n, const double* standard, double centre,
                      double edge, PreciseCentre::Precise step, PreciseCentre::Precise position,
                      double* u) {
  const bool plain = points.form == Column::Form::plain;
  const double per_centre = 1 / centre;
  const double per_step = 1 / step.value;
  const auto kernel = [=](V anchor, V given_offset, V z, Out out) HWY_ATTR {
    const V offset = plain ? splat(0) : given_offset;
    const V distance = select(equal(anchor, edge), (offset - step.value) - step.error,
                              ((anchor - position.value) + offset) - position.error);
    const V rough = mul_add(z, per_centre, -1);
    out = select(hn::Abs(rough) < 0.5, distance * per_step, rough);
  };
  transform(n, kernel, plain ? points.x : points.origin, plain ? points.x : points.offset, standard,
            into(u));
}

void centre_refine(Index n, const double* deviation, double* log_standard) {
  const auto kernel = [](V u, V log_z, Out out)
                          HWY_ATTR { out = select(hn::Abs(u) < 0.5, log1p(u), log_z); };
  transform(n, kernel, deviation, log_standard, into(log_standard));
}

void centre_from_logs(Index n, const double* logs, double unit, double* deviation) {
  const auto kernel = [=](V log_z, Out u) HWY_ATTR { u = expm1(log_z * unit); };
  transform(n, kernel, logs, into(deviation));
}

void centre_log_factor(Index n, double shape, double log_centre, const double* standard,
                       const double* log_standard, const double* deviation, double* sum) {
  const auto kernel = [=](V z, V log_z, V u, V before, Out after) HWY_ATTR {
    const V curve = select(u > -0.9, log1pmx(u), (log_z - log_centre) - u);
    after = before + inside(z, mul_add(shape - 1, curve, -u));
  };
  transform(n, kernel, standard, log_standard, deviation, sum, into(sum));
}

void centre_place(Index n, const double* deviation, double edge, double step,
                  PreciseCentre::Precise position, const Column& out) {
  const auto kernel = [=](V u, Out x, Out origin, Out offset) HWY_ATTR {
    const V anchor = select(u > -1, position.value, edge);
    const V distance = select(u > -1, mul_add(u, step, position.error), 0);
    x = anchor + distance;
    origin = anchor;
    offset = distance;
  };
  transform(n, kernel, deviation, into(out.x), into(out.origin), into(out.offset));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline kernels {

HWY_EXPORT(centre_deviation);
HWY_EXPORT(centre_refine);
HWY_EXPORT(centre_from_logs);
HWY_EXPORT(centre_log_factor);
HWY_EXPORT(centre_place);

PreciseCentre::PreciseCentre(const LocScale& edge, double z, double z_error) : edge_(edge), z_(z) {
  const double step = z * edge.scale();
  const double rest = z_error * edge.scale();
  const LocScale centred = edge.at(z, 1);
  step_ = {step, std::fma(z, edge.scale(), -step) + rest};
  position_ = {centred.origin(), centred.origin_error() + rest};
  precise_ = std::abs(step) > 1e-280 && std::max(std::abs(step), std::abs(edge.origin())) < 1e300 &&
             position_.value != edge.origin();
}

double PreciseCentre::deviation(const Point& point, double z) const {
  Point copy = point;
  double u = 0;
  deviation({Column::Form::anchored, nullptr, &copy.origin, &copy.offset}, 1, &z, &u);
  return u;
}

void PreciseCentre::deviation(const Column& points, Index n, const double* z, double* u) const {
  if (precise_) {
    HWY_DYNAMIC_DISPATCH(centre_deviation)(points, n, z, z_, edge_.origin(), step_, position_, u);
  } else {
    std::transform(z, z + n, u, [this](double standard) { return (standard - z_) / z_; });
  }
}

double PreciseCentre::refined_log(const Point& point, const StandardPoint& at) const {
  const double u = deviation(point, at.z);
  return std::abs(u) < 0.5 ? std::log1p(u) : at.log_z;
}

void PreciseCentre::refine_logs(const Column& points, Index n, const double* z,
                                double* log_z) const {
  Batch u;
  deviation(points, n, z, u);
  HWY_DYNAMIC_DISPATCH(centre_refine)(n, u, log_z);
}

void PreciseCentre::add_log_factor(double shape, const Column& points, Index n, double* out) const {
  Batch z;
  Batch log_z;
  Batch u;
  edge_.measure(points, n, z, log_z);
  deviation(points, n, z, u);
  HWY_DYNAMIC_DISPATCH(centre_log_factor)(n, shape, std::log(z_), z, log_z, u, out);
}

Point PreciseCentre::place(double u) const {
  double x = 0;
  Point point;
  Column column{Column::Form::plain, &x, &point.origin, &point.offset, &point.log_offset};
  place(1, &u, column);
  return point_at(column, 0);
}

void PreciseCentre::place(Index n, const double* u, Column& out) const {
  if (precise_) {
    out.form = Column::Form::anchored;
    HWY_DYNAMIC_DISPATCH(centre_place)(n, u, edge_.origin(), step_.value, position_, out);
  } else {
    Batch z;
    std::transform(u, u + n, z.first(n).begin(), [this](double part) { return z_ + z_ * part; });
    edge_.place_from_edge(n, z, out);
  }
}

void PreciseCentre::place_logs(Index n, const double* logs, double unit, Column& out) const {
  Batch u;
  HWY_DYNAMIC_DISPATCH(centre_from_logs)(n, logs, unit, u);
  place(n, u, out);
}

}  // namespace relent::detail::inline kernels
#endif
