#include "relent/copula.hpp"

#include "distributions/copulas/copula_model.hpp"

namespace relent {

std::string Copula::spec() const { return model_->spec(); }

}  // namespace relent
