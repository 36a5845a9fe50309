#include "estimators/smc/density.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/checks.hpp"
#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline smc {
namespace {

CommonSupport space_of(const Model& start) {
  constexpr Index most_dimensions = 500;
  require_count("Unnormalized", "the dimension of start", start.dimension(), 1, most_dimensions);
  std::optional<CommonSupport> space = CommonSupport::of({start, start});
  if (!space || space->dimension() == 0) {
    refuse("Unnormalized: start must spread over a range that doubles can resolve, but it is " +
           start.spec());
  }
  return std::move(*space);
}

std::string point_text(const double* x, Index dimension) {
  constexpr Index most_shown = 12;
  std::string text = "[";
  for (Index c = 0; c < std::min(dimension, most_shown); ++c) {
    text += (c > 0 ? ", " : "") + format_number(x[c]);
  }
  return text + (dimension > most_shown ? ", ...]" : "]");
}

/// Writes a batch's points one after another.
void write_rows(const Points& points, double* out) {
  for (Index c = 0; c < points.dimension(); ++c) {
    for (Index i = 0; i < points.size(); ++i) {
      out[i * points.dimension() + c] = points.values(c)[i];
    }
  }
}

}  // namespace

TargetDensity::TargetDensity(Unnormalized::LogDensity function, AnyDistribution start,
                             const UnnormalizedOptions& options)
    : function_(std::move(function)),
      start_(std::move(start)),
      options_(options),
      space_(space_of(Access::model(start_))) {
  if (!function_) {
    refuse("Unnormalized: log_density is empty");
  }
  require_count("Unnormalized", "batch_size", options.batch_size, 1, limits::sample_values);
  const Interval line{-infinity, infinity};
  for (Index c = 0; c < start_.dimension(); ++c) {
    bounds_.push_back(start_.space(c) == Space::discrete ? line
                                                         : start_.support_of(c).value_or(line));
  }
}

Cloud TargetDensity::start_draws(Index n, RandomStream& stream) const {
  Cloud out(free_dimension(), n);
  PointBuffer x_buffer(start_.dimension());
  PointBuffer y_buffer(free_dimension(), x_buffer.capacity());
  for_each_piece(n, x_buffer.capacity(), [&](Index first, Index count) {
    Points x = x_buffer.first(count);
    Points y = y_buffer.first(count);
    Access::model(start_).draw(stream, x);
    Batch log_jacobian;
    space_.measure(x, stream, y, log_jacobian);
    for (Index c = 0; c < free_dimension(); ++c) {
      std::ranges::copy(y.values(c), out[c] + first);
    }
  });
  return out;
}

void TargetDensity::keep_off_bounds(std::span<double> x) const {
  for (std::size_t k = 0; k < x.size(); k += bounds_.size()) {
    for (std::size_t c = 0; c < bounds_.size(); ++c) {
      if (double& value = x[k + c]; value == bounds_[c].lower || value == bounds_[c].upper) {
        value = std::nextafter(value, value == bounds_[c].lower ? infinity : -infinity);
      }
    }
  }
}

bool TargetDensity::is_extreme(const double* x) const {
  return std::ranges::any_of(bounds_, [&](const Interval& range) {
    const double value = *x++;
    const double margin = 1e-15 * std::abs(value) + 1e-300;
    return value - range.lower < margin || range.upper - value < margin || std::abs(value) > 1e150;
  });
}

Evaluated TargetDensity::at(Cloud y, TargetRun& run) const {
  const Index n = y.size();
  const Index dimension = start_.dimension();
  Evaluated out{.x = Vector(n * dimension), .log_jacobian = Vector(n), .log_start = Vector(n)};
  const auto place = [&](Index first, Index count) {
    PointBuffer x_buffer(dimension, count);
    PointBuffer y_buffer(free_dimension(), count);
    Points x = x_buffer.first(count);
    Points piece = y_buffer.first(count);
    for (Index c = 0; c < free_dimension(); ++c) {
      std::copy_n(y[c] + first, count, piece.values(c).begin());
    }
    space_.place(piece, x, &out.log_jacobian[first]);
    Access::model(start_).log_density(x, std::span(out.log_start).subspan(first, count));
    write_rows(x, &out.x[first * dimension]);
    keep_off_bounds(std::span(out.x).subspan(first * dimension, count * dimension));
  };
  {
    // A start with a lockstep, such as a Python object, stays on the calling thread.
    const ThreadLimit limit(Access::model(start_).lockstep() != nullptr ? 1 : run.threads);
    for_each_block(n, place);
  }
  for (Index i = 0; i < n; ++i) {
    const double sum = out.log_start[i] + out.log_jacobian[i];
    out.log_start[i] = std::isfinite(sum) ? sum : -infinity;
    out.log_jacobian[i] = std::isfinite(sum) ? out.log_jacobian[i] : -infinity;
  }
  out.log_density = evaluate(out.x, out.log_start, run);
  out.y = std::move(y);
  return out;
}

Vector TargetDensity::log_densities(Vector x, TargetRun& run) const {
  keep_off_bounds(x);
  return evaluate(x, start_.log_pdf(x), run);
}

Vector TargetDensity::evaluate(const Vector& x, const Vector& log_start, TargetRun& run) const {
  const Index dimension = start_.dimension();
  std::vector<Index> inside;
  for (Index i = 0; i < std::ssize(log_start); ++i) {
    if (log_start[i] > -infinity) {
      inside.push_back(i);
    }
  }
  // The batches are the same on any number of threads and ranks.
  const Index size = options_.batch_size;
  std::vector<Vector> batches(divide_up(std::ssize(inside), size));
  const auto evaluate_batch = [&](Index batch) {
    const Index count = std::min(size, std::ssize(inside) - batch * size);
    Vector points(count * dimension);
    for (Index k = 0; k < count; ++k) {
      std::copy_n(&x[inside[batch * size + k] * dimension], dimension, &points[k * dimension]);
    }
    batches[batch] = function_(points);
    if (std::ssize(batches[batch]) != count) {
      refuse("log_density must give a number for each point, but it gave " +
             std::to_string(batches[batch].size()) + " for " + std::to_string(count));
    }
    run.report(batch * size);
  };
  const ThreadLimit as_callers(run.callers_threads);
  run.scheduler.fill(batches, [&](Index first, Index stride, Index count) {
    parallel_for(count, options_.thread_safe ? run.threads : 1,
                 [&](Index k) { evaluate_batch(first + k * stride); });
  });
  run.evaluated += std::ssize(log_start);
  Vector out(log_start.size(), -infinity);
  for (Index k = 0; k < std::ssize(inside); ++k) {
    const double value = batches[k / size][k % size];
    const double* const point = &x[inside[k] * dimension];
    // A formula may overflow at the very limit of doubles, where a proper density has no mass.
    if (value < infinity) {
      out[inside[k]] = value;
    } else if (value == infinity && !is_extreme(point)) {
      refuse("log_density is +inf at " + point_text(point, dimension) +
             ", so it has no finite integral");
    } else if (!is_extreme(point) && run.nans++ == 0) {
      run.first_nan = point_text(point, dimension);
    }
  }
  return out;
}

}  // namespace relent::detail::inline smc
