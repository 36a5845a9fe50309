// A copula on its own is the joint distribution of uniform marginals.
#include "relent/copula.hpp"

#include "core/checks.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "relent/composite.hpp"
#include "relent/continuous.hpp"

namespace relent {
namespace {

JointCopula on_unit_cube(const Copula& copula) {
  return {std::vector<AnyDistribution>(copula.dimension(), Uniform(0, 1)), copula};
}

}  // namespace

std::vector<double> Copula::rvs(Index n, std::uint64_t seed) const {
  return on_unit_cube(*this).rvs(n, seed);
}

std::vector<double> Copula::cdf(Values points) const { return on_unit_cube(*this).cdf(points); }

std::vector<double> Copula::pdf(Values points) const { return on_unit_cube(*this).pdf(points); }

std::vector<double> Copula::log_pdf(Values points) const {
  return on_unit_cube(*this).log_pdf(points);
}

Index Copula::dimension() const {
  const ParameterValue& first = model_->arguments()[0];
  return first.kind() == ParameterValue::Kind::matrix ? std::ssize(first.matrix()) : 2;
}

Parameters Copula::get_parameters() const {
  return detail::by_name(model_->kind().family, model_->arguments());
}

Copula Copula::with_parameters(const Parameters& changes) const {
  return model_->kind().make(
      detail::with_changes(model_->kind().family, model_->arguments(), changes));
}

Copula Copula::fit(Values points) const {
  for (const double value : points) {
    if (value <= 0 || value >= 1) {
      detail::refuse_value("fit", "each number in the data", "strictly between 0 and 1", value);
    }
  }
  const FitOptions options{.fixed = std::vector<std::string>{"marginals"}};
  return on_unit_cube(*this).fit(points, options).get_parameters().at("copula").copula();
}

std::array<const detail::CopulaKind*, 5> detail::copulas::all_copula_kinds() {
  return {&clayton_kind(), &frank_kind(), &gaussian_copula_kind(), &gumbel_kind(),
          &t_copula_kind()};
}

std::string Copula::spec() const { return model_->spec(); }

}  // namespace relent
