#include "distributions/families/count_family.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/kernels/count_masses.hpp"
#include "distributions/kernels/table_kernels.hpp"
#include "math/arrays.hpp"
#include "relent/continuous.hpp"

namespace relent::detail::inline families {
namespace {

constexpr Index least_tabulated_batch = 32;
constexpr double greatest_tabulated_reach = 4096;

}  // namespace

double require_whole(std::string_view owner, std::string_view name, double value, double least,
                     double most) {
  if (!(value >= least && value <= most && value == std::floor(value))) {
    refuse_value(owner, name,
                 "a whole number from " + format_number(least) + " to " + format_number(most),
                 value);
  }
  return value;
}

double require_chance_of_success(std::string_view owner, double p) {
  if (!(p >= 1e-20 && p <= 1)) {
    refuse_value(owner, "p", "from 1e-20 to 1", p);
  }
  return p;
}

CountFamily::CountFamily(const Family& family, const Arguments& arguments)
    : UnivariateFamily(family, arguments),
      loc_(require_whole(family.name, "loc", arguments.back().number(), -largest_whole)) {}

Interval CountFamily::bounds() const {
  return {loc_ + count_bounds().lower, loc_ + count_bounds().upper};
}

bool CountFamily::is_tabulated(Index n) const {
  return n >= least_tabulated_batch && reach() <= greatest_tabulated_reach;
}

// Bernstein's inequality, for a tail that falls by e over variance / mean counts if that is over 1.
double CountFamily::reach() const {
  const Moments moments = count_moments();
  return 9 * std::sqrt(moments.variance) +
         (moments.variance > moments.mean ? 42 * moments.variance / moments.mean : 28);
}

const CountFamily::Table& CountFamily::table() const {
  return table_.get([this] {
    const Moments moments = count_moments();
    const double first = std::max(count_bounds().lower, std::floor(moments.mean - reach()));
    const double last = std::min(count_bounds().upper, std::ceil(moments.mean + reach()));
    std::vector<double> logs(static_cast<Index>(last - first) + 1);
    for_each_piece(std::ssize(logs), batch_size, [&](Index start, Index size) {
      Batch counts;
      for (Index i = 0; i < size; ++i) {
        counts[i] = first + static_cast<double>(start + i);
      }
      log_masses(size, counts, logs.data() + start);
    });
    return Table{loc_ + first, std::move(logs)};
  });
}

const AliasTable& CountFamily::sampler() const {
  return sampler_.get([this] {
    const Table& logs = table();
    std::vector<double> masses(logs.log_masses.size());
    exp_each(std::ssize(masses), logs.log_masses.data(), masses.data());
    return AliasTable(masses, logs.first);
  });
}

void CountFamily::draw_batch(RandomStream& stream, Index n, Column& out) const {
  out.form = Column::Form::plain;
  const std::span<double> values(out.x, n);
  if (is_tabulated(n)) {
    sampler().draw(stream, values);
    return;
  }
  draw_counts(stream, values);
  for (double& value : values) {
    value += loc_;
  }
}

void CountFamily::log_density_batch(const Column& points, Index n, double* out) const {
  if (is_tabulated(n)) {
    const Table& logs = table();
    if (look_up(logs.log_masses, logs.first, n, points.x, out)) {
      return;
    }
  }
  Batch counts;
  // Subtracting loc could round a fraction away.
  std::transform(points.x, points.x + n, counts + 0,
                 [this](double x) { return x == std::floor(x) ? x - loc_ : -1; });
  log_masses(n, counts, out);
}

double CountFamily::tail_probability(const Point& point, Tail tail) const {
  return std::exp(log_tail_probability(point, tail));
}

double CountFamily::log_tail_probability(const Point& point, Tail tail) const {
  const double count = std::floor(point.x()) - loc_;
  const Interval range = count_bounds();
  // Beyond 1e30 every mass is too small for a double, and each is far below the last.
  if (count < range.lower || count >= std::min(range.upper, 1e30)) {
    double log_mass = 0;
    log_masses(1, &count, &log_mass);
    const bool is_whole = (count < range.lower) == (tail == Tail::upper);
    return is_whole ? 0 : count < range.upper ? log_mass : -infinity;
  }
  const LogTails tails = count_tails(count);
  return tail == Tail::lower ? tails.lower : tails.upper;
}

Point CountFamily::tail_quantile(double probability, Tail tail) const {
  static const Normal standard(0, 1);
  const Moments moments = count_moments();
  const double z = (tail == Tail::lower ? 1 : -1) * standard.icdf(probability);
  // Cornish and Fisher's expansion, to the term in the skewness.
  const double deviation = std::sqrt(moments.variance);
  const double skew = deviation > 0 ? moments.skewness * (z * z - 1) / 6 : 0;
  const double guess = std::round(moments.mean + deviation * (z + skew));
  // The slack keeps a tie, such as the median of a fair coin, from being lost to rounding.
  const double target = std::log(probability);
  const double slack = 8 * epsilon * (1 - target);
  return exactly(loc_ + least_where(count_bounds(), guess, [&](double count) {
                   const LogTails tails = count_tails(count);
                   return tail == Tail::lower ? tails.lower >= target - slack
                                              : tails.upper <= target + slack;
                 }));
}

bool CountFamily::quantile(std::span<const double> probabilities, Points& out) const {
  quantile_by_tails(probabilities, out);
  Column& column = out.detail_columns()[0];
  // A cdf near 1 may have been rounded up, and must still lead back to its own point.
  for (Index i = 0; i < out.size(); ++i) {
    const double p = probabilities[i];
    const Point before = exactly(column.x[i] - 1);
    if (p > 0.5 && p < 1 - 1e-12 && tail_probability(before, Tail::lower) == p) {
      set_point(column, i, before);
    }
  }
  return true;
}

std::optional<Moments> CountFamily::moments_of(Index /*coordinate*/) const {
  Moments moments = count_moments();
  moments.mean += loc_;
  return moments;
}

std::optional<double> CountFamily::known_entropy() const {
  const LogMasses masses = [this](Index n, const double* k, double* out) { log_masses(n, k, out); };
  const Moments moments = count_moments();
  return count_cross_entropy(moments.mean, moments.variance, masses, masses);
}

}  // namespace relent::detail::inline families
