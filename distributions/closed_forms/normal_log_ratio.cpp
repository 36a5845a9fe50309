#include "distributions/closed_forms/normal_log_ratio.hpp"

#include <cmath>
#include <utility>

#include "math/dot_product.hpp"

namespace relent::detail::inline closed_forms {
namespace {

std::optional<SquareMatrix> cholesky_factor(const Model& model) {
  const std::optional<Matrix> covariance =
      model.is_gaussian() ? model.covariance_matrix() : std::nullopt;
  for (Index i = 0; i < model.dimension(); ++i) {
    if (!covariance || !std::isnormal((*covariance)[i][i])) {
      return std::nullopt;
    }
  }
  return cholesky(
      SquareMatrix::of(model.dimension(), [&](Index i, Index j) { return (*covariance)[i][j]; }));
}

}  // namespace

// In q's standard units the draw is A z + b, so the ratio is (|A z + b|^2 - |z|^2) / 2 - log det A.
std::optional<QuadraticForm> normal_log_ratio(const Model& p, const Model& q) {
  const std::optional<SquareMatrix> p_factor = q.is_gaussian() ? cholesky_factor(p) : std::nullopt;
  const std::optional<SquareMatrix> q_factor = p_factor ? cholesky_factor(q) : std::nullopt;
  if (!p_factor || !q_factor) {
    return std::nullopt;
  }
  const Index size = p.dimension();
  SquareMatrix relative = *p_factor;
  divide_by_lower(*q_factor, relative);
  const auto transposed = SquareMatrix::of(size, [&](Index i, Index j) { return relative(j, i); });
  const auto column = [&](Index j) { return transposed.data() + j * size; };
  std::vector<double> shift(size);
  for (Index i = 0; i < size; ++i) {
    shift[i] = p.moments(i).mean - q.moments(i).mean;
  }
  shift = solve_lower(*q_factor, std::move(shift));

  QuadraticForm form{dot_product(size, shift.data(), shift.data()) / 2,
                     {},
                     SquareMatrix::of(size, [&](Index i, Index j) {
                       return (dot_product(size, column(i), column(j)) - (i == j ? 1 : 0)) / 2;
                     })};
  for (Index i = 0; i < size; ++i) {
    form.constant -= std::log(relative(i, i));
    form.slopes.push_back(dot_product(size, column(i), shift.data()));
  }
  const double magnitude =
      std::abs(form.constant) + dot_product(size * size, relative.data(), relative.data());
  return magnitude < 1e100 ? std::optional(std::move(form)) : std::nullopt;
}

}  // namespace relent::detail::inline closed_forms
