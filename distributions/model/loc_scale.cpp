#include "distributions/model/loc_scale.hpp"

#include <cmath>

#include "core/checks.hpp"
#include "math/arrays.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline model {
namespace {

/// LocScale's arithmetic on vectors.
struct VectorLocScale {
  VectorLocScale(double rounded_origin, double origin_error, double unit)
      : origin(rounded_origin),
        error(origin_error),
        scale(unit),
        inverse(1 / unit),
        multiplies(std::isnormal(inverse)),
        inset((origin_error < 0) == (unit > 0) ? -origin_error : 0) {}

  // Multiplies by the reciprocal, unless that has lost digits or overflowed.
  [[nodiscard]] HWY_INLINE V divide(V x) const {
    return HWY_LIKELY(multiplies) ? x * inverse : x / scale;
  }

  /// An offset from the rounded origin counts as one from the true origin.
  [[nodiscard]] HWY_INLINE V distance(V anchor, V offset) const {
    return select(equal(anchor, origin), select(equal(offset, 0), inset, offset),
                  ((anchor - origin) - error) + offset);
  }

  /// Finite where the whole distance overflows.
  [[nodiscard]] HWY_INLINE V quarter_distance(V anchor, V offset) const {
    return mul_add(offset, 0.25, mul_add(anchor, 0.25, -0.25 * origin));
  }

  [[nodiscard]] HWY_INLINE V standardise(V distance) const {
    return select(equal(distance, 0), 0, divide(distance));
  }

  double origin;
  double error;
  double scale;
  double inverse;
  bool multiplies;
  /// The distance of the rounded origin from the true one, or 0 if it is on the negative side: an
  /// edge, as it is reported, is always inside its support.
  double inset;
};

HWY_INLINE Mask is_infinite(V x) { return equal(hn::Abs(x), infinity); }

HWY_INLINE Mask is_normal(V x) {
  return hn::And(hn::Abs(x) >= smallest_normal, hn::Abs(x) < infinity);
}

/// Where the offset is from the origin itself, and is not exactly 0.
HWY_INLINE Mask shares_origin(V anchor, V log_offset, double origin) {
  return hn::And(equal(anchor, origin), log_offset > -infinity);
}

}  // namespace

/// Plain and anchored points must be near enough to the origin that no distance overflows.
void measure_kernel(const Column& points, Index n, double origin, double error, double scale,
                    double log_scale, double* z) {
  const VectorLocScale units(origin, error, scale);
  if (points.form == Column::Form::plain) {
    const double on_origin = std::abs(units.inset / scale);
    const auto kernel = [=](V x, Out out) HWY_ATTR {
      out = select(equal(x, origin), on_origin, units.divide((x - origin) - error));
    };
    transform(n, kernel, points.x, into(z));
  } else if (points.form == Column::Form::anchored) {
    const auto kernel = [=](V anchor, V offset, Out out)
                            HWY_ATTR { out = units.standardise(units.distance(anchor, offset)); };
    transform(n, kernel, points.origin, points.offset, into(z));
  } else {
    const auto kernel = [=](V anchor, V offset, V log_offset, Out out) HWY_ATTR {
      const V usual = ((anchor - origin) - select(equal(anchor, origin), 0, error)) + offset;
      if (HWY_LIKELY(all(is_normal(usual)))) {
        out = units.divide(usual);
        return;
      }
      const V distance = units.distance(anchor, offset);
      V result = units.standardise(distance);
      // The distance has left the normal doubles, but z need not have.
      const Mask underflowed =
          hn::And(shares_origin(anchor, log_offset, origin), hn::Abs(offset) < smallest_normal);
      const Mask overflowed = hn::Not(hn::Abs(distance) < infinity);
      if (HWY_UNLIKELY(any(hn::Or(underflowed, overflowed)))) {
        const V by_log = hn::CopySign(exp(log_offset - log_scale), units.divide(offset));
        const Mask lost = is_infinite(offset);
        const V rest = 4 * units.divide(units.quarter_distance(anchor, select(lost, 0, offset)));
        const V far = select(lost, select(is_infinite(by_log), by_log, by_log + rest), rest);
        result = select(underflowed, by_log, select(overflowed, far, result));
      }
      out = result;
    };
    transform(n, kernel, points.origin, points.offset, points.log_offset, into(z));
  }
}

void measure_log_kernel(const Column& points, Index n, double origin, double error, double scale,
                        double log_scale, const double* z, double* log_z) {
  const VectorLocScale units(origin, error, scale);
  const auto from_distance = [=](V anchor, V offset, V standard) HWY_ATTR {
    const V size = hn::Abs(standard);
    const Mask normal = is_normal(standard);
    if (HWY_LIKELY(all(normal))) {
      return log_of_normal(size);
    }
    const V whole = units.distance(anchor, offset);
    const V distance = select(is_infinite(whole), units.quarter_distance(anchor, offset), whole);
    const V log_unit = select(is_infinite(whole), log_scale - 2 * log_two, log_scale);
    return log(select(normal, size, hn::Abs(distance))) - select(normal, 0, log_unit);
  };
  if (points.form == Column::Form::plain) {
    const auto kernel = [=](V x, V standard, Out out)
                            HWY_ATTR { out = from_distance(x, splat(0), standard); };
    transform(n, kernel, points.x, z, into(log_z));
    return;
  }
  const bool has_log = points.form == Column::Form::anchored_with_log;
  const auto kernel = [=](V anchor, V offset, V log_offset, V standard, Out out) HWY_ATTR {
    const Mask known = hn::Or(shares_origin(anchor, log_offset, origin),
                              hn::And(is_infinite(offset), is_infinite(standard)));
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

/// Both measures in one pass, for points with logarithms. Returns whether that was right: whether
/// each is a normal double away from this very origin, as draws from the same edge are.
bool measure_shared_kernel(const Column& points, Index n, double origin, double inverse,
                           double log_scale, double* z, double* log_z) {
  const auto kernel = [=](V anchor, V offset, V log_offset, Out standard,
                          Out log_standard) HWY_ATTR {
    standard = offset * inverse;
    log_standard = log_offset - log_scale;
    return hn::Or(unless_same(anchor, origin), unless_positive_normal(hn::Abs(offset)));
  };
  return try_transform(n, kernel, points.origin, points.offset, points.log_offset, into(z),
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
      V sum = origin + distance;
      const Mask large = hn::Abs(standard) >= smallest_normal;
      if (HWY_UNLIKELY(!all(hn::And(large, hn::Abs(distance) < infinity)))) {
        const Mask normal = hn::AndNot(is_infinite(standard), large);
        distance = select(normal, distance, hn::CopySign(exp(log_standard + log_scale), distance));
        // An origin of the other sign can bring an overflowed distance back into range.
        const V by_halves = 2 * mul_add(standard, 0.5 * scale, 0.5 * origin);
        sum = select(hn::And(normal, is_infinite(distance)), by_halves, origin + distance);
      }
      x = sum;
      anchor = splat(origin);
      offset = distance;
      log_offset = log_standard + log_scale;
    };
    transform(n, kernel, z, log_z, into(out.x), into(out.origin), into(out.offset),
              into(out.log_offset));
  }
}

}  // namespace relent::detail::HWY_NAMESPACE::inline model
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline model {

HWY_EXPORT(measure_kernel);
HWY_EXPORT(measure_log_kernel);
HWY_EXPORT(measure_shared_kernel);
HWY_EXPORT(place_kernel);

LocScale::LocScale(std::string_view family, double loc, double scale)
    : LocScale(require_finite(family, "loc", loc), 0, require_positive(family, "scale", scale)) {}

LocScale::LocScale(double origin, double origin_error, double scale)
    : origin_(origin),
      origin_error_(origin_error),
      scale_(scale),
      log_scale_(std::log(std::abs(scale))) {}

LocScale LocScale::at(double z, double unit) const {
  // The product's error by a fused multiply-add, and the sum's by Knuth's two-sum.
  const double step = z * scale_;
  const double origin = origin_ + step;
  const double step_seen = origin - origin_;
  const double error =
      (origin_ - (origin - step_seen)) + (step - step_seen) + std::fma(z, scale_, -step);
  return {origin, std::isfinite(origin) ? origin_error_ + error : 0, unit * scale_};
}

StandardPoint LocScale::measure(const Point& point) const {
  StandardPoint standard;
  measure(OnePoint(point).column(), 1, &standard.z, &standard.log_z);
  return standard;
}

void LocScale::measure(const Column& points, Index n, double* z) const {
  if (distances_may_overflow() && points.form != Column::Form::anchored_with_log) {
    for (Index i = 0; i < n; ++i) {
      z[i] = measure(point_at(points, i)).z;
    }
    return;
  }
  HWY_DYNAMIC_DISPATCH(measure_kernel)(points, n, origin_, origin_error_, scale_, log_scale_, z);
}

void LocScale::measure(const Column& points, Index n, double* z, double* log_z) const {
  const double inverse = 1 / scale_;
  if (points.form == Column::Form::anchored_with_log && std::isnormal(inverse) &&
      HWY_DYNAMIC_DISPATCH(measure_shared_kernel)(points, n, origin_, inverse, log_scale_, z,
                                                  log_z)) {
    return;
  }
  measure(points, n, z);
  HWY_DYNAMIC_DISPATCH(measure_log_kernel)
  (points, n, origin_, origin_error_, scale_, log_scale_, z, log_z);
}

Point LocScale::with_origin_error(Point point) const {
  if (point.origin == origin_ && point.log_offset > -infinity) {
    point.offset += origin_error_;
  }
  return point;
}

Column LocScale::with_origin_error(Column points, Index n, double* offsets) const {
  if (origin_error_ == 0 || points.form == Column::Form::plain) {
    return points;
  }
  const bool has_log = points.form == Column::Form::anchored_with_log;
  for (Index i = 0; i < n; ++i) {
    const bool exact = has_log ? points.log_offset[i] == -infinity : points.offset[i] == 0;
    // An offset that has underflowed keeps its side in the sign of its zero, which adding 0 loses.
    const bool moves = points.origin[i] == origin_ && !exact;
    offsets[i] = moves ? points.offset[i] + origin_error_ : points.offset[i];
  }
  points.offset = offsets;
  return points;
}

Point LocScale::place(double z) const { return place({z, std::log(std::abs(z))}); }

Point LocScale::place(const StandardPoint& standard) const {
  const double log_offset = standard.log_z + log_scale_;
  const double product = standard.z * scale_;
  return {origin_,
          std::isnormal(standard.z) ? product : std::copysign(std::exp(log_offset), product),
          log_offset};
}

void LocScale::place(Index n, const double* z, Column& out) const {
  // With an origin this near, x resolves 2^-46 of the scale.
  const bool resolved = std::abs(origin_) <= 64 * std::abs(scale_);
  place_as(resolved ? Column::Form::plain : Column::Form::anchored, n, z, out);
}

void LocScale::place_from_edge(Index n, const double* z, Column& out) const {
  place_as(origin_ == 0 ? Column::Form::plain : Column::Form::anchored, n, z, out);
}

void LocScale::place_as(Column::Form form, Index n, const double* z, Column& out) const {
  const bool offsets_may_leave_doubles = std::abs(log_scale_) > 600;
  if (offsets_may_leave_doubles) {
    log_abs_each(n, z, out.log_offset);
    place(n, z, out.log_offset, out);
    return;
  }
  out.form = form;
  HWY_DYNAMIC_DISPATCH(place_kernel)(n, z, nullptr, origin_, origin_error_, scale_, 0, out);
}

void LocScale::place(Index n, const double* z, const double* log_z, Column& out) const {
  out.form = Column::Form::anchored_with_log;
  HWY_DYNAMIC_DISPATCH(place_kernel)(n, z, log_z, origin_, origin_error_, scale_, log_scale_, out);
}

}  // namespace relent::detail::inline model
#endif
