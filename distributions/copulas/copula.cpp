// A copula on its own is the joint distribution of two uniform marginals.
#include "relent/copula.hpp"

#include "core/checks.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "relent/composite.hpp"
#include "relent/continuous.hpp"

namespace relent {
namespace {

JointCopula on_unit_square(const Copula& copula) {
  return {{Uniform(0, 1), Uniform(0, 1)}, copula};
}

}  // namespace

std::vector<double> Copula::rvs(Index n, std::uint64_t seed) const {
  return on_unit_square(*this).rvs(n, seed);
}

std::vector<double> Copula::cdf(Values points) const { return on_unit_square(*this).cdf(points); }

std::vector<double> Copula::pdf(Values points) const { return on_unit_square(*this).pdf(points); }

std::vector<double> Copula::log_pdf(Values points) const {
  return on_unit_square(*this).log_pdf(points);
}

Parameters Copula::get_parameters() const { return {{"theta", model_->theta()}}; }

Copula Copula::with_parameters(const Parameters& changes) const {
  double theta = model_->theta();
  for (const auto& [name, value] : changes) {
    detail::find_parameter(model_->kind().family, name);
    theta = value.number();
  }
  return model_->kind().make(theta);
}

Copula Copula::fit(Values points) const {
  for (const double value : points) {
    if (value <= 0 || value >= 1) {
      detail::refuse_value("fit", "each number in the data", "strictly between 0 and 1", value);
    }
  }
  const FitOptions options{.fixed = std::vector<std::string>{"marginals"}};
  return on_unit_square(*this).fit(points, options).get_parameters().at("copula").copula();
}

std::string Copula::spec() const { return model_->spec(); }

}  // namespace relent
