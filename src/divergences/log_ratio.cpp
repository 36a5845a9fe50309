#include "divergences/log_ratio.hpp"

#include <cmath>
#include <string>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "math/batch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "divergences/log_ratio.cpp"
#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {

// Returns whether the differences have a finite sum, in which case every input is finite.
bool subtract_kernel(Index n, const double* own, const double* other, double* out) {
  const auto step = [](V total, V a, V b, Out difference) HWY_ATTR {
    difference = a - b;
    return total + (a - b);
  };
  return std::isfinite(accumulate(n, step, own, other, into(out)));
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail {
namespace {

HWY_EXPORT(subtract_kernel);

[[noreturn]] void refuse_density(Source evaluated, Source source, double log_density,
                                 const Points& points, Index i) {
  constexpr Index most_shown = 5;
  std::string x;
  for (Index c = 0; c < std::min(points.dimension(), most_shown); ++c) {
    x += (c > 0 ? ", " : "") + format_number(points.values(c)[i]);
  }
  if (points.dimension() > 1) {
    x = "[" + x + (points.dimension() > most_shown ? ", ...]" : "]");
  }
  refuse(std::string("the log density of ") + (evaluated == Source::p ? "p" : "q") + " is " +
         format_number(log_density) + " at " + x + ", which " + (source == Source::p ? "p" : "q") +
         " drew" + (std::isnan(log_density) ? "" : "; the draw may have rounded onto an edge"));
}

}  // namespace

void log_ratio_of_draws(const Pair& pair, Source source, const Points& points, double* out) {
  const Index n = points.size();
  Batch own;
  Batch other;
  pair[source].log_density(points, own.first(n));
  pair[opposite(source)].log_density(points, other.first(n));
  if (HWY_DYNAMIC_DISPATCH(subtract_kernel)(n, own, other, out)) {
    return;
  }
  for (Index i = 0; i < n; ++i) {
    if (!std::isfinite(own[i])) {
      refuse_density(source, source, own[i], points, i);
    }
    if (!(other[i] < infinity)) {
      refuse_density(opposite(source), source, other[i], points, i);
    }
  }
}

}  // namespace relent::detail
#endif
