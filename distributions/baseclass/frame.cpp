#include "distributions/baseclass/frame.hpp"

#include <cmath>

#include "core/checks.hpp"
#include "math/arrays.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "distributions/baseclass/frame.cpp"
#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {
namespace {

// Multiplies by the reciprocal, unless that has lost digits or overflowed.
struct Divider {
  explicit Divider(double by) : scale(by), inverse(1 / by), multiplies(std::isnormal(inverse)) {}
  HWY_INLINE V operator()(V x) const { return HWY_LIKELY(multiplies) ? x * inverse : x / scale; }

  double scale;
  double inverse;
  bool multiplies;
};

// A point on the rounded origin counts as on the true one, so an edge is inside its support.
HWY_INLINE V from_origin(V x, double origin, double error) {
  return select(equal(x, origin), 0, (x - origin) - error);
}

// Where the difference overflows and the quotient may not.
HWY_INLINE V standardise_halves(V x, double origin, double scale) {
  return mul_add(x, 0.5, -0.5 * origin) / scale * 2;
}

}  // namespace

void measure_kernel(const Column& points, Index n, double origin, double error, double scale,
                    double* z) {
  const Divider divide(scale);
  if (HWY_UNLIKELY(std::abs(origin) > 0x1p970)) {
    const auto kernel = [=](V x, V offset, Out out) HWY_ATTR {
      const V moved = standardise_halves(x, origin, scale) + (offset - error) / scale;
      out = select(equal(x, origin), select(equal(offset, 0), 0, offset / scale), moved);
    };
    if (points.form != Column::Form::plain) {
      transform(n, kernel, points.origin, points.offset, into(z));
    } else {
      std::fill_n(z, n, 0.0);
      transform(n, kernel, points.x, z, into(z));
    }
  } else if (points.form == Column::Form::plain) {
    const auto kernel = [=](V x, Out out) HWY_ATTR {
      out = select(equal(x, origin), 0, divide((x - origin) - error));
    };
    transform(n, kernel, points.x, into(z));
  } else if (points.form == Column::Form::anchored) {
    const auto kernel = [=](V anchor, V offset, Out out) HWY_ATTR {
      const V distance = from_origin(anchor, origin, error) + offset;
      out = select(equal(distance, 0), 0, divide(distance));
    };
    transform(n, kernel, points.origin, points.offset, into(z));
  } else {
    const auto kernel = [=](V anchor, V offset, V log_offset, Out out) HWY_ATTR {
      const Mask shared = equal(anchor, origin);
      const V distance = select(shared, offset, ((anchor - origin) - error) + offset);
      const Mask on_origin = hn::Or(hn::And(shared, equal(log_offset, -infinity)),
                                    hn::AndNot(shared, equal(distance, 0)));
      V result = select(on_origin, 0, divide(distance));
      // The offset has left the normal doubles, but z need not have.
      const Mask lost = hn::Or(hn::And(shared, hn::Abs(offset) < smallest_normal),
                               equal(hn::Abs(offset), infinity));
      if (HWY_UNLIKELY(any(lost))) {
        const V size = exp(log_offset - std::log(std::abs(scale)));
        result = select(lost, hn::CopySign(size, result), result);
      }
      out = result;
    };
    transform(n, kernel, points.origin, points.offset, points.log_offset, into(z));
  }
}

void measure_log_kernel(const Column& points, Index n, double origin, double error,
                        double log_scale, const double* z, double* log_z) {
  const auto from_distance = [=](V anchor, V offset, V standard) HWY_ATTR {
    const V size = hn::Abs(standard);
    const Mask normal = hn::And(size >= smallest_normal, size < infinity);
    if (HWY_LIKELY(all(normal))) {
      return log_of_normal(size);
    }
    const V distance = hn::Abs(from_origin(anchor, origin, error) + offset);
    return log(select(normal, size, distance)) - select(normal, 0, log_scale);
  };
  if (points.form == Column::Form::plain) {
    const auto kernel = [=](V x, V standard, Out out)
                            HWY_ATTR { out = from_distance(x, splat(0), standard); };
    transform(n, kernel, points.x, z, into(log_z));
    return;
  }
  const bool has_log = points.form == Column::Form::anchored_with_log;
  const auto kernel = [=](V anchor, V offset, V log_offset, V standard, Out out) HWY_ATTR {
    const Mask known = hn::Or(equal(anchor, origin), equal(hn::Abs(offset), infinity));
    if (has_log && all(known)) {
      out = log_offset - log_scale;
      return;
    }
    const V computed = from_distance(anchor, offset, standard);
    out = has_log ? select(known, log_offset - log_scale, computed) : computed;
  };
  transform(n, kernel, points.origin, points.offset, has_log ? points.log_offset : z, z,
            into(log_z));
}

void place_kernel(Index n, const double* z, const double* log_z, double origin, double error,
                  double scale, double log_scale, const Column& out) {
  if (out.form == Column::Form::plain) {
    const auto kernel = [=](V standard, Out x)
                            HWY_ATTR { x = origin + mul_add(standard, scale, error); };
    transform(n, kernel, z, into(out.x));
  } else if (out.form == Column::Form::anchored) {
    const auto kernel = [=](V standard, Out x, Out anchor, Out offset) HWY_ATTR {
      x = origin + standard * scale;
      anchor = splat(origin);
      offset = standard * scale;
    };
    transform(n, kernel, z, into(out.x), into(out.origin), into(out.offset));
  } else {
    const auto kernel = [=](V standard, V log_standard, Out x, Out anchor, Out offset,
                            Out log_offset) HWY_ATTR {
      V distance = standard * scale;
      const Mask normal =
          hn::And(hn::Abs(standard) >= smallest_normal, hn::Abs(standard) < infinity);
      if (HWY_UNLIKELY(!all(normal))) {
        distance = select(normal, distance, hn::CopySign(exp(log_standard + log_scale), distance));
      }
      x = origin + distance;
      anchor = splat(origin);
      offset = distance;
      log_offset = log_standard + log_scale;
    };
    transform(n, kernel, z, log_z, into(out.x), into(out.origin), into(out.offset),
              into(out.log_offset));
  }
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail {

HWY_EXPORT(measure_kernel);
HWY_EXPORT(measure_log_kernel);
HWY_EXPORT(place_kernel);

Frame::Frame(std::string_view family, double loc, double scale)
    : Frame(require_finite(family, "loc", loc), 0, require_positive(family, "scale", scale)) {}

Frame::Frame(double origin, double origin_error, double scale)
    : origin_(origin),
      origin_error_(origin_error),
      scale_(scale),
      log_scale_(std::log(std::abs(scale))) {}

Frame Frame::at(double z, double unit) const {
  // The product's error by a fused multiply-add, and the sum's by Knuth's two-sum.
  const double step = z * scale_;
  const double origin = origin_ + step;
  const double step_seen = origin - origin_;
  const double error =
      (origin_ - (origin - step_seen)) + (step - step_seen) + std::fma(z, scale_, -step);
  return {origin, std::isfinite(origin) ? origin_error_ + error : 0, unit * scale_};
}

Standard Frame::measure(const Point& point) const {
  Point copy = point;
  double x = point.x();
  const Column column{Column::Form::anchored_with_log, &x, &copy.origin, &copy.offset,
                      &copy.log_offset};
  Standard standard;
  measure(column, 1, &standard.z, &standard.log_z);
  return standard;
}

void Frame::measure(const Column& points, Index n, double* z) const {
  HWY_DYNAMIC_DISPATCH(measure_kernel)(points, n, origin_, origin_error_, scale_, z);
}

void Frame::measure(const Column& points, Index n, double* z, double* log_z) const {
  measure(points, n, z);
  HWY_DYNAMIC_DISPATCH(measure_log_kernel)(points, n, origin_, origin_error_, log_scale_, z, log_z);
}

Point Frame::place(double z) const { return place({z, std::log(std::abs(z))}); }

Point Frame::place(const Standard& standard) const {
  const double log_offset = standard.log_z + log_scale_;
  const double product = standard.z * scale_;
  return {origin_,
          std::isnormal(standard.z) ? product : std::copysign(std::exp(log_offset), product),
          log_offset};
}

void Frame::place(Index n, const double* z, Column& out) const {
  // With an origin this near, x resolves 2^-46 of the scale.
  const bool resolved = std::abs(origin_) <= 64 * std::abs(scale_);
  place_as(resolved ? Column::Form::plain : Column::Form::anchored, n, z, out);
}

void Frame::place_from_edge(Index n, const double* z, Column& out) const {
  place_as(origin_ == 0 ? Column::Form::plain : Column::Form::anchored, n, z, out);
}

void Frame::place_as(Column::Form form, Index n, const double* z, Column& out) const {
  const bool offsets_may_leave_doubles = std::abs(log_scale_) > 600;
  if (offsets_may_leave_doubles) {
    log_magnitude_each(n, z, out.log_offset);
    place(n, z, out.log_offset, out);
    return;
  }
  out.form = form;
  HWY_DYNAMIC_DISPATCH(place_kernel)(n, z, nullptr, origin_, origin_error_, scale_, 0, out);
}

void Frame::place(Index n, const double* z, const double* log_z, Column& out) const {
  out.form = Column::Form::anchored_with_log;
  HWY_DYNAMIC_DISPATCH(place_kernel)(n, z, log_z, origin_, origin_error_, scale_, log_scale_, out);
}

}  // namespace relent::detail
#endif
