// Distribution's public methods: they check arguments and feed the hooks a batch at a time.
#include "relent/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>
#include <utility>

#include "core/cancellation.hpp"
#include "core/checks.hpp"
#include "distributions/model/forwarding.hpp"
#include "distributions/model/tails.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent {
namespace detail::inline model {
namespace {

Index checked_dimension(const Distribution& distribution) {
  return require_count("distribution", "dimension", distribution.dimension(), 1, limits::dimension);
}

PointBuffer buffer_for(Index dimension, Index n) {
  return {dimension, std::clamp<Index>(n, 1, points_per_batch(dimension))};
}

[[noreturn]] void refuse_absent(const Distribution& distribution, std::string_view what) {
  constexpr std::size_t longest = 200;
  const std::string spec = distribution.spec();
  refuse(spec.substr(0, longest) + (spec.size() > longest ? "..." : "") + " has no " +
         std::string(what));
}

template <class T>
T known(const std::optional<T>& fact, const Distribution& distribution, std::string_view what) {
  if (!fact) {
    refuse_absent(distribution, what);
  }
  return *fact;
}

Index checked_coordinate(const Distribution& distribution, Index coordinate) {
  return require_count("distribution", "coordinate", coordinate, 0, distribution.dimension() - 1);
}

/// A value for each point of `x`, from `hook(points, out)`, which returns whether it exists.
template <class Hook>
std::vector<double> evaluate(const Distribution& distribution, std::string_view name, Values x,
                             const Hook& hook) {
  const Index dimension = checked_dimension(distribution);
  if (std::ssize(x) % dimension != 0) {
    refuse(std::string(name) + ": a point has " + std::to_string(dimension) +
           " coordinates, but the count of numbers given is " + std::to_string(x.size()));
  }
  if (std::any_of(x.begin(), x.end(), [](double value) { return std::isnan(value); })) {
    refuse_value(name, "x", "a number", not_a_number);
  }
  std::vector<double> result(x.size() / dimension);
  PointBuffer buffer = buffer_for(dimension, std::ssize(result));
  for_each_piece(std::ssize(result), buffer.capacity(), [&](Index start, Index n) {
    cancellation_point();
    Points points = buffer.first(n);
    for (Index coordinate = 0; coordinate < dimension; ++coordinate) {
      const std::span<double> values = points.values(coordinate);
      for (Index i = 0; i < n; ++i) {
        values[i] = x[(start + i) * dimension + coordinate];
      }
    }
    if (!hook(points, std::span(result).subspan(start, n))) {
      refuse_absent(distribution, name);
    }
  });
  return result;
}

/// `total` points, one after another, from `fill(start, points)`.
template <class Fill>
std::vector<double> collect(Index dimension, Index total, const Fill& fill) {
  std::vector<double> result(total * dimension);
  PointBuffer buffer = buffer_for(dimension, total);
  for_each_piece(total, buffer.capacity(), [&](Index start, Index n) {
    cancellation_point();
    Points points = buffer.first(n);
    fill(start, points);
    for (Index coordinate = 0; coordinate < dimension; ++coordinate) {
      const std::span<const double> values = std::as_const(points).values(coordinate);
      for (Index i = 0; i < n; ++i) {
        result[(start + i) * dimension + coordinate] = values[i];
      }
    }
  });
  return result;
}

void require_univariate(const Distribution& distribution, std::string_view name) {
  if (distribution.dimension() != 1) {
    refuse(std::string(name) + " needs a univariate distribution, but this one has dimension " +
           std::to_string(distribution.dimension()));
  }
}

/// A shared pointer with no owner borrows.
SharedModel borrowed(const Distribution& distribution) {
  return adopt({std::shared_ptr<void>(), &distribution});
}

std::vector<double> tails_at(const Distribution& distribution, std::string_view name, Values x,
                             Tail tail, bool as_logs) {
  require_univariate(distribution, name);
  if (!borrowed(distribution)->has_tail_probability()) {
    refuse_absent(distribution, "cdf");
  }
  const SharedModel model = with_tails(borrowed(distribution));
  const double least = is_all_built_in(*model) ? 0 : least_accurate_tail(*model, tail);
  return evaluate(distribution, name, x, [&](const Points& points, std::span<double> out) {
    for (Index i = 0; i < points.size(); ++i) {
      const Point point = exactly(points.values()[i]);
      out[i] =
          as_logs ? model->log_tail_probability(point, tail) : model->tail_probability(point, tail);
      if (!as_logs && out[i] < least) {
        out[i] = std::exp(model->log_tail_probability(point, tail));
      }
    }
    return true;
  });
}

}  // namespace
}  // namespace detail::inline model

std::vector<double> Distribution::rvs(Index n, std::uint64_t seed) const {
  RandomStream stream(seed);
  return rvs(n, stream);
}

std::vector<double> Distribution::rvs(Index n, RandomStream& stream) const {
  detail::require_count("rvs", "n", n, 0, limits::samples);
  return detail::collect(detail::checked_dimension(*this), n,
                         [&](Index /*start*/, Points& points) { draw(stream, points); });
}

double Distribution::log_pdf(double x) const { return log_pdf(Values(&x, 1)).front(); }

std::vector<double> Distribution::log_pdf(Values x) const {
  return detail::evaluate(*this, "log_pdf", x, [this](const Points& points, std::span<double> out) {
    log_density(points, out);
    return true;
  });
}

double Distribution::pdf(double x) const { return pdf(Values(&x, 1)).front(); }

std::vector<double> Distribution::pdf(Values x) const {
  return detail::evaluate(*this, "pdf", x, [this](const Points& points, std::span<double> out) {
    log_density(points, out);
    detail::exp_each(points.size(), out.data(), out.data());
    return true;
  });
}

double Distribution::cdf(double x) const { return cdf(Values(&x, 1)).front(); }

std::vector<double> Distribution::cdf(Values x) const {
  return detail::evaluate(*this, "cdf", x, [this](const Points& points, std::span<double> out) {
    return cumulative(points, out);
  });
}

double Distribution::icdf(double probability) const {
  return icdf(Values(&probability, 1)).front();
}

std::vector<double> Distribution::icdf(Values probabilities) const {
  detail::require_univariate(*this, "icdf");
  for (const double probability : probabilities) {
    detail::require_probability("icdf", "the probability", probability);
  }
  return detail::collect(1, std::ssize(probabilities), [&](Index start, Points& points) {
    if (!quantile(probabilities.subspan(start, points.size()), points)) {
      detail::refuse_absent(*this, "icdf");
    }
  });
}

double Distribution::sf(double x) const { return sf(Values(&x, 1)).front(); }

std::vector<double> Distribution::sf(Values x) const {
  return detail::tails_at(*this, "sf", x, detail::Tail::upper, /*as_logs=*/false);
}

double Distribution::log_cdf(double x) const { return log_cdf(Values(&x, 1)).front(); }

std::vector<double> Distribution::log_cdf(Values x) const {
  if (dimension() == 1) {
    return detail::tails_at(*this, "log_cdf", x, detail::Tail::lower, /*as_logs=*/true);
  }
  std::vector<double> values = cdf(x);
  detail::log_abs_each(std::ssize(values), values.data(), values.data());
  return values;
}

double Distribution::log_sf(double x) const { return log_sf(Values(&x, 1)).front(); }

std::vector<double> Distribution::log_sf(Values x) const {
  return detail::tails_at(*this, "log_sf", x, detail::Tail::upper, /*as_logs=*/true);
}

double Distribution::isf(double probability) const { return isf(Values(&probability, 1)).front(); }

std::vector<double> Distribution::isf(Values probabilities) const {
  using detail::Tail;
  detail::require_univariate(*this, "isf");
  const detail::SharedModel model = detail::borrowed(*this);
  std::vector<double> x;
  for (const double p : probabilities) {
    detail::cancellation_point();
    if (detail::require_probability("isf", "the probability", p) == 0 || p > 0.5) {
      x.push_back(icdf(1 - p));
    } else if (p < 1e-9 && !model->is_built_in() && model->has_tail_probability() &&
               space() == Space::continuous) {
      // A user's quantile takes 1 - p, which has lost the digits of p.
      x.push_back(invert_log_tail(*model, std::log(p), Tail::upper, icdf(0.5), 1).x());
    } else {
      x.push_back(model->tail_quantile(p, Tail::upper).x());
    }
  }
  return x;
}

double Distribution::log_pdf_slope(double x) const { return log_pdf_slope(Values(&x, 1)).front(); }

std::vector<double> Distribution::log_pdf_slope(Values x) const {
  return detail::evaluate(*this, "log_pdf_slope", x,
                          [this](const Points& points, std::span<double> out) {
                            return log_density_slope(points, out);
                          });
}

Space Distribution::space(Index coordinate) const {
  return space_of(detail::checked_coordinate(*this, coordinate));
}

Interval Distribution::support(Index coordinate) const {
  return support_of(detail::checked_coordinate(*this, coordinate))
      .value_or(Interval{-detail::infinity, detail::infinity});
}

Moments Distribution::moments(Index coordinate) const {
  return detail::known(moments_of(detail::checked_coordinate(*this, coordinate)), *this,
                       "known moments");
}

Matrix Distribution::covariance() const {
  return detail::known(detail::borrowed(*this)->covariance_matrix(), *this, "known covariance");
}

double Distribution::entropy() const {
  return detail::known(known_entropy(), *this, "known entropy");
}

Parameters Distribution::get_parameters() const {
  const detail::Model& model = detail::require_built_in(*this, "get_parameters");
  return detail::by_name(model.family(), model.arguments());
}

AnyDistribution Distribution::with_parameters(const Parameters& changes) const {
  const detail::Model& model = detail::require_built_in(*this, "with_parameters");
  return detail::make_checked(model.family(),
                              detail::with_changes(model.family(), model.arguments(), changes));
}

bool Distribution::cumulative(const Points& /*points*/, std::span<double> /*out*/) const {
  return false;
}

bool Distribution::quantile(std::span<const double> /*probabilities*/, Points& /*out*/) const {
  return false;
}

bool Distribution::log_density_slope(const Points& /*points*/, std::span<double> /*out*/) const {
  return false;
}

std::optional<Interval> Distribution::support_of(Index /*coordinate*/) const {
  return std::nullopt;
}

std::optional<Moments> Distribution::moments_of(Index /*coordinate*/) const { return std::nullopt; }

std::optional<double> Distribution::known_entropy() const { return std::nullopt; }

std::optional<double> Distribution::closed_form(const Divergence& /*divergence*/,
                                                const Distribution& /*p*/,
                                                const Distribution& /*q*/) const {
  return std::nullopt;
}

std::string Distribution::spec() const { return "<user's distribution>"; }

std::shared_ptr<const detail::Model> Distribution::built_in_model() const { return nullptr; }

std::ostream& operator<<(std::ostream& out, const Distribution& distribution) {
  return out << distribution.spec();
}

}  // namespace relent
