// The copulas of a latent normal or t vector w. A coordinate and its latent one have the same
// normal score, and the copula's density is that of w over the product of w's marginals.
#include <algorithm>
#include <cmath>

#include "core/checks.hpp"
#include "distributions/copulas/link.hpp"
#include "distributions/kernels/covariance.hpp"
#include "distributions/model/quantile_table.hpp"
#include "math/scalar.hpp"
#include "relent/continuous.hpp"
#include "relent/multivariate.hpp"

namespace relent {
namespace detail::inline copulas {
namespace {

using Kind = ParameterValue::Kind;

double degrees_of_freedom(const CopulaModel& copula) {
  return copula.arguments().size() > 1 ? copula.arguments()[1].number() : infinity;
}

/// The correlation matrix for so many coordinates. Throws if there is none.
Matrix correlations(const CopulaModel& copula, Index size) {
  const std::string name(copula.kind().family.name);
  const ParameterValue& corr = copula.arguments()[0];
  if (corr.kind() == Kind::number) {
    const double least = -1 / static_cast<double>(size - 1);
    if (!(corr.number() > least && corr.number() < 1)) {
      refuse_value(name, "corr", "above " + ParameterValue(least).spec() + " and below 1",
                   corr.number());
    }
    return symmetric_matrix(size, [&](Index i, Index j) { return i == j ? 1 : corr.number(); });
  }
  if (corr.kind() != Kind::matrix) {
    refuse(name + ": corr must be a number or a matrix, but it is " + describe(corr.kind()));
  }
  require_count(name, "the size of corr", std::ssize(corr.matrix()), 2, limits::dimension);
  const Covariance checked(corr, std::ssize(corr.matrix()), {name, "corr", "a column"});
  for (Index i = 0; i < checked.size(); ++i) {
    // A matrix that was computed may be a few roundings off.
    if (std::abs(checked(i, i) - 1) > 1e-10) {
      refuse_value(name, "each entry on the diagonal of corr", "1", checked(i, i));
    }
  }
  if (checked.size() != size) {
    refuse(name + ": corr must have a row for each of the " + std::to_string(size) +
           " marginals, but it has " + std::to_string(checked.size()));
  }
  return symmetric_matrix(size, [&](Index i, Index j) { return i == j ? 1 : checked(i, j); });
}

class EllipticalLink final : public CopulaLink {
 public:
  EllipticalLink(const CopulaModel& copula, std::span<const AnyDistribution> marginals)
      : CopulaLink(copula, marginals),
        latent_(copula.latent(dimension())),
        is_normal_(std::isinf(degrees_of_freedom(copula))),
        side_(StudentT(degrees_of_freedom(copula))) {}
  ~EllipticalLink() override { delete map_.load(); }

  [[nodiscard]] Index width() const override { return dimension() + (is_normal_ ? 0 : 1); }
  void map(Uniforms uniforms, Points& out, double* log_weights) const override {
    made_once(map_, [this] {
      return std::make_unique<SharedMap>(Access::model(latent_).cube_map());
    })->map(uniforms, out, log_weights);
    from_latent(out);
  }
  void draw(RandomStream& stream, Points& out) const override {
    latent_.draw(stream, out);
    from_latent(out);
  }

  void log_density(const Points& points, double* out) const override {
    const Index n = points.size();
    PointBuffer buffer(dimension(), n);
    const Points w = to_latent(points, buffer);
    latent_.log_density(w, {out, out + n});
    for (Index c = 0; c < dimension(); ++c) {
      Batch own;
      side_.log_density(coordinate_of(w, c), own.first(n));
      std::transform(out, out + n, +own, out, std::minus());
    }
  }

  void cdf(const Points& points, double* out) const override {
    PointBuffer buffer(dimension(), points.size());
    latent_.cumulative(to_latent(points, buffer), {out, out + points.size()});
  }

  [[nodiscard]] std::optional<double> entropy() const override {
    return latent_.entropy() - static_cast<double>(dimension()) * side_.entropy();
  }

 private:
  void from_latent(Points& points) const {
    for (Index c = 0; c < dimension(); ++c) {
      Column& column = points.detail_columns()[c];
      Batch scores;
      Access::model(side_).measure_scores(column, points.size(), scores);
      marginal(c).place_scores(points.size(), scores, column);
    }
  }

  [[nodiscard]] Points to_latent(const Points& points, PointBuffer& buffer) const {
    Points w = buffer.first(points.size());
    for (Index c = 0; c < dimension(); ++c) {
      Batch scores;
      marginal(c).measure_scores(points.detail_columns()[c], points.size(), scores);
      Access::model(side_).place_scores(points.size(), scores, w.detail_columns()[c]);
    }
    return w;
  }

  AnyDistribution latent_;
  bool is_normal_;
  AnyDistribution side_;  ///< Each latent coordinate's distribution.
  mutable std::atomic<const SharedMap*> map_ = nullptr;
};

}  // namespace

AnyDistribution CopulaModel::latent(Index dimension) const {
  return MultivariateT(std::vector<double>(dimension), correlations(*this, dimension),
                       degrees_of_freedom(*this));
}

Copula CopulaModel::part(std::span<const Index> coordinates) const {
  Arguments own = arguments_;
  if (own[0].kind() == Kind::matrix) {
    const Matrix& corr = arguments_[0].matrix();
    own[0] = symmetric_matrix(std::ssize(coordinates), [&](Index i, Index j) {
      return corr[coordinates[i]][coordinates[j]];
    });
  }
  return kind_->make(own);
}

double CopulaModel::corner_fall(double x, double y) const {
  if (!is_elliptical()) {
    return kind_->corner_fall(theta(), x, y);
  }
  // A t's coordinates are e^(|x| / df) and e^(|y| / df), and its density falls with the larger.
  if (const double df = degrees_of_freedom(*this); std::isfinite(df)) {
    return std::max(std::abs(x), std::abs(y)) + std::abs(std::abs(x) - std::abs(y)) / df;
  }
  const double r = arguments_[0].kind() == Kind::number ? theta() : arguments_[0].matrix()[0][1];
  const auto score = [](double place) { return std::copysign(std::sqrt(std::abs(place)), place); };
  return std::abs(x) + square(score(y) - r * score(x)) / (1 - r * r);
}

std::unique_ptr<const CopulaLink> elliptical_link(const CopulaModel& copula,
                                                  std::span<const AnyDistribution> marginals) {
  return std::make_unique<EllipticalLink>(copula, marginals);
}

const CopulaKind& gaussian_copula_kind() {
  static const CopulaKind kind{
      .family = {.name = "gaussian_copula",
                 .parameters = {{"corr", {}, {Kind::number, Kind::matrix}}}},
      .make = [](const Arguments& arguments) -> Copula { return GaussianCopula(arguments[0]); }};
  return kind;
}

const CopulaKind& t_copula_kind() {
  static const CopulaKind kind{
      .family = {.name = "t_copula",
                 .parameters = {{"corr", {}, {Kind::number, Kind::matrix}}, {"df"}}},
      .make = [](const Arguments& arguments) -> Copula {
        return TCopula(arguments[0], arguments[1].number());
      }};
  return kind;
}

}  // namespace detail::inline copulas

GaussianCopula::GaussianCopula(const ParameterValue& corr)
    : Copula(std::make_shared<const detail::CopulaModel>(detail::gaussian_copula_kind(),
                                                         detail::Arguments{corr})) {
  detail::correlations(detail_model(), dimension());
}

TCopula::TCopula(const ParameterValue& corr, double df)
    : Copula(std::make_shared<const detail::CopulaModel>(detail::t_copula_kind(),
                                                         detail::Arguments{corr, df})) {
  detail::correlations(detail_model(), dimension());
  if (!(df >= 0.01)) {
    detail::refuse_value("t_copula", "df", "at least 0.01", df);
  }
}

}  // namespace relent
