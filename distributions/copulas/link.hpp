#pragma once

#include <memory>
#include <optional>
#include <span>

#include "distributions/copulas/copula_model.hpp"
#include "distributions/model/model.hpp"

namespace relent::detail::inline copulas {

/// A copula that joins given marginals. It borrows both, and as a CubeMap it gives the joint's
/// points.
class CopulaLink : public CubeMap {
 public:
  CopulaLink(const CopulaModel& copula, std::span<const AnyDistribution> marginals)
      : copula_(&copula), marginals_(marginals) {}

  /// By default it maps uniform numbers, and takes their weights to be 1.
  virtual void draw(RandomStream& stream, Points& out) const;
  /// Writes the log of the copula's density at the points' ranks. It may be NaN on an edge.
  virtual void log_density(const Points& points, double* out) const = 0;
  virtual void cdf(const Points& points, double* out) const = 0;
  /// The copula's own, if it is known.
  [[nodiscard]] virtual std::optional<double> entropy() const = 0;
  /// The covariance of a link of two coordinates, by quadrature over its map.
  [[nodiscard]] double covariance() const;

 protected:
  [[nodiscard]] const CopulaModel& copula() const { return *copula_; }
  [[nodiscard]] Index dimension() const { return std::ssize(marginals_); }
  [[nodiscard]] const Model& marginal(Index c) const { return Access::model(marginals_[c]); }

 private:
  const CopulaModel* copula_;
  std::span<const AnyDistribution> marginals_;
};

inline Points coordinate_of(const Points& points, Index coordinate) {
  return {points.detail_columns().subspan(coordinate, 1), points.size()};
}

/// Each throws if the copula cannot join so many marginals.
using LinkMaker = std::unique_ptr<const CopulaLink>(const CopulaModel& copula,
                                                    std::span<const AnyDistribution> marginals);
LinkMaker bivariate_link;    ///< An Archimedean copula of two coordinates.
LinkMaker archimedean_link;  ///< One of three or more.
LinkMaker elliptical_link;

}  // namespace relent::detail::inline copulas
