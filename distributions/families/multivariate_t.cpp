// The multivariate t distribution in d dimensions:
//   p(x) ∝ (1 + (x - loc)' shape^-1 (x - loc) / df)^(-(df + d) / 2).
// It is a normal over the root of an independent gamma of shape df / 2 and mean 1.
#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/checks.hpp"
#include "distributions/families/families.hpp"
#include "distributions/kernels/correlated_normals.hpp"
#include "distributions/kernels/normal_orthant.hpp"
#include "distributions/model/forwarding.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/special/functions.hpp"
#include "relent/continuous.hpp"
#include "relent/multivariate.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

/// Turns the log densities of the normal into those of the t.
void multivariate_t_from_normal(Index n, double normal_peak, double df, double power, double peak,
                                double* logs) {
  const auto kernel = [=](V log_normal, Out result) HWY_ATTR {
    result = mul_add(log1p((normal_peak - log_normal) * (2 / df)), -power, peak);
  };
  transform(n, kernel, logs, into(logs));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(multivariate_t_from_normal);

Covariance checked_shape(const std::vector<double>& loc, const ParameterValue& shape) {
  return {shape, checked_centre(multivariate_t_family(), loc), {"multivariate_t", "shape", "loc"}};
}

class MultivariateTModel final : public Model {
 public:
  MultivariateTModel(const std::vector<double>& loc, const ParameterValue& shape, double df)
      : Model(multivariate_t_family(), {loc, shape, df}),
        df_(df),
        shape_(checked_shape(loc, shape)),
        normals_(std::vector<double>(loc.size()), shape_),
        precision_(Gamma(df / 2, 0, 2 / df)),
        power_((df + static_cast<double>(loc.size())) / 2),
        peak_(normals_.peak_log_density() +
              log_scaled_pochhammer(df / 2, static_cast<double>(loc.size()) / 2)) {
    for (const double each : loc) {
      centres_.emplace_back("multivariate_t", each, 1);
    }
  }

  [[nodiscard]] Index dimension() const override { return shape_.size(); }
  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return Space::continuous; }
  [[nodiscard]] std::optional<Interval> support_of(Index /*coordinate*/) const override {
    return Interval{-infinity, infinity};
  }

  [[nodiscard]] SharedModel marginal_of(Index c) const override {
    return Access::built_in_model(StudentT(df_, centres_[c].origin(), std::sqrt(shape_(c, c))));
  }
  [[nodiscard]] SharedModel joint_marginal_of(std::span<const Index> coordinates) const override {
    std::vector<double> loc;
    std::ranges::transform(coordinates, std::back_inserter(loc),
                           [this](Index c) { return centres_[c].origin(); });
    return Access::built_in_model(MultivariateT(loc, shape_.part(coordinates), df_));
  }
  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const override {
    return marginal_of(coordinate)->moments_of(0);
  }
  [[nodiscard]] std::optional<Matrix> covariance_matrix() const override {
    const double variance = StudentT(df_).moments().variance;
    return symmetric_matrix(dimension(), [&](Index i, Index j) {
      return df_ > 2 || i == j ? variance * shape_(i, j) : not_a_number;
    });
  }

  // (a + d/2) (ψ(a + d/2) - ψ(a)) at a = df / 2, with the logarithms in ψ taken out.
  [[nodiscard]] std::optional<double> known_entropy() const override {
    const double excess = static_cast<double>(dimension()) / df_;
    return power_ * std::log1p(excess) + scaled_digamma_gap(df_ / 2) * (1 + excess) -
           scaled_digamma_gap(power_) - peak_;
  }

  void draw(RandomStream& stream, Points& out) const override {
    PointBuffer buffer(1, out.size());
    Points precisions = buffer.first(out.size());
    precision_.draw(stream, precisions);
    normals_.draw(stream, out);
    divide(precisions, out);
  }

  [[nodiscard]] SharedMap cube_map() const override { return std::make_shared<Map>(*this); }

  void log_density(const Points& points, std::span<double> out) const override {
    const Index n = points.size();
    PointBuffer buffer(dimension(), n);
    Points centred = buffer.first(n);
    for (Index c = 0; c < dimension(); ++c) {
      centres_[c].measure(points.detail_columns()[c], n, centred.values(c).data());
    }
    normals_.log_density(centred, out.data());
    HWY_DYNAMIC_DISPATCH(multivariate_t_from_normal)
    (n, normals_.peak_log_density(), df_, power_, peak_, out.data());
    for (Index i = 0; i < n; ++i) {
      out[i] = out[i] > -infinity ? out[i] : far_log_density(points, i);
    }
  }

  // The normal's cdf, averaged over the gamma by the trapezoidal rule in its normal score.
  bool cumulative(const Points& points, std::span<double> out) const override {
    const SquareMatrix correlation = shape_.correlation();
    const double step = 0.5 * std::clamp(df_ / 4, 0.1, 1.0);
    std::fill(out.begin(), out.end(), 0.0);
    std::vector<double> upper(dimension());
    for (auto k = static_cast<int>(-7 / step); k * step < 6; ++k) {
      const double root =
          std::sqrt(std::max(precision_.icdf(normal_cdf(k * step)), smallest_normal));
      for (Index i = 0; i < points.size(); ++i) {
        for (Index c = 0; c < dimension(); ++c) {
          upper[c] = centres_[c].measure(point_at(points.detail_columns()[c], i)).z * root /
                     std::sqrt(shape_(c, c));
        }
        out[i] += step * Normal().pdf(k * step) * normal_orthant_probability(correlation, upper);
      }
    }
    return true;
  }

 private:
  /// The first uniform number gives the gamma.
  struct Map final : CubeMap {
    explicit Map(const MultivariateTModel& given)
        : model(given), of_precision(Access::model(given.precision_).cube_map()) {}

    [[nodiscard]] Index width() const override { return model.dimension() + 1; }
    void map(Uniforms uniforms, Points& out, double* log_weights) const override {
      PointBuffer buffer(1, out.size());
      Points precisions = buffer.first(out.size());
      of_precision->map(uniforms, precisions, log_weights);
      for (Index c = 0; c < out.dimension(); ++c) {
        normal_quantile_each(out.size(), uniforms[c + 1], out.values(c).data());
      }
      model.normals_.correlate(out);
      model.divide(precisions, out);
    }

    const MultivariateTModel& model;
    SharedMap of_precision;
  };

  /// Turns centred normals into draws. For a small df they overflow, and need their logarithms.
  void divide(const Points& precisions, Points& out) const {
    const Index n = out.size();
    Batch factors;
    Batch log_factors;
    LocScale("gamma", 0, 1).measure(precisions.detail_columns()[0], n, factors, log_factors);
    std::ranges::for_each(log_factors.first(n), [](double& each) { each *= -0.5; });
    exp_each(n, log_factors, factors);
    for (Index c = 0; c < dimension(); ++c) {
      Column& column = out.detail_columns()[c];
      Batch z;
      std::transform(column.x, column.x + n, +factors, +z, std::multiplies());
      if (df_ < 1) {
        Batch log_z;
        log_abs_each(n, column.x, log_z);
        std::transform(+log_z, log_z + n, +log_factors, +log_z, std::plus());
        centres_[c].place(n, z, log_z, column);
      } else {
        const bool is_resolved = std::abs(centres_[c].origin()) <= 64 * shape_.factor(c, c);
        centres_[c].place_from_edge(n, z, column);
        column.form = is_resolved ? Column::Form::plain : column.form;
      }
    }
  }

  /// For a point whose squared distance overflows, which is first scaled down.
  [[nodiscard]] double far_log_density(const Points& points, Index i) const {
    std::vector<StandardPoint> distances;
    double top = -infinity;
    for (Index c = 0; c < dimension(); ++c) {
      distances.push_back(centres_[c].measure(point_at(points.detail_columns()[c], i)));
      top = std::max(top, distances[c].log_z - std::log(shape_.factor(c, c)) - 20);
    }
    PointBuffer buffer(dimension(), 1);
    Points scaled = buffer.first(1);
    for (Index c = 0; c < dimension(); ++c) {
      scaled.values(c)[0] = std::copysign(std::exp(distances[c].log_z - top), distances[c].z);
    }
    double log_normal = 0;
    normals_.log_density(scaled, &log_normal);
    const double log_square = std::log(2 * (normals_.peak_log_density() - log_normal)) + 2 * top;
    return top < infinity ? peak_ - power_ * (log_square - std::log(df_)) : -infinity;
  }

  double df_;
  Covariance shape_;
  CorrelatedNormals normals_;  ///< About 0.
  std::vector<LocScale> centres_;
  AnyDistribution precision_;
  double power_;  ///< (df + d) / 2
  double peak_;
};

SharedModel multivariate_t_model(const std::vector<double>& loc, const ParameterValue& shape,
                                 double df) {
  if (!(df >= 1e-100)) {
    refuse_value("multivariate_t", "df", "at least 1e-100", df);
  }
  if (loc.size() > 1 && df < infinity) {
    return std::make_shared<const MultivariateTModel>(loc, shape, df);
  }
  const double scale = checked_shape(loc, shape).factor(0, 0);
  return renamed(multivariate_t_family(), {loc, shape, df},
                 loc.size() > 1 ? AnyDistribution(MultivariateNormal(loc, shape))
                                : StudentT(df, loc[0], scale));
}

}  // namespace

const Family& multivariate_t_family() {
  using Kind = ParameterValue::Kind;
  static const Family family{
      .name = "multivariate_t",
      .parameters = {{"loc", 0, {Kind::number, Kind::vector}},
                     {"shape", 1, {Kind::number, Kind::vector, Kind::matrix}},
                     {"df", 1}},
      .make = [](const Arguments& arguments) -> AnyDistribution {
        return MultivariateT(centre_for(arguments[0], arguments[1]), arguments[1],
                             arguments[2].number());
      }};
  return family;
}

}  // namespace detail::inline families

MultivariateT::MultivariateT(const std::vector<double>& loc, const ParameterValue& shape, double df)
    : ShapedHandle(detail::multivariate_t_model(loc, shape, df)) {}

}  // namespace relent
#endif
