// How modules print.
#include <algorithm>
#include <ostream>
#include <typeinfo>

#include "core/text.hpp"
#include "nn/layers/repr.hpp"
#include "relent/nn/bayesian.hpp"

namespace relent::nn {

using namespace detail;

namespace {

std::string format_pair(const std::pair<double, double>& pair) {
  return "(" + format_number(pair.first) + ", " + format_number(pair.second) + ")";
}

std::string format_dtypes(const DTypes& dtypes) {
  if (std::ranges::count(dtypes, dtypes.front()) == std::ssize(dtypes)) {
    return std::string(to_string(dtypes.front()));
  }
  std::string list;
  for (const DType dtype : dtypes) {
    list.append(list.empty() ? "" : ", ").append(to_string(dtype));
  }
  return "(" + list + ")";
}

void append_changed_options(std::string& list, const BayesianOptions& options) {
  const auto append = [&](std::string_view name, auto field, const auto& format) {
    if (const std::string text = format(options.*field); text != format(BayesianOptions{}.*field)) {
      append_option(list, name, text);
    }
  };
  append("sampling", &BayesianOptions::sampling, [](bool on) { return on ? "true" : "false"; });
  append("prior_mu", &BayesianOptions::prior_mu, format_number);
  append("prior_sigma", &BayesianOptions::prior_sigma, format_number);
  append("posterior_mu_initial", &BayesianOptions::posterior_mu_initial, format_pair);
  append("posterior_rho_initial", &BayesianOptions::posterior_rho_initial, format_pair);
  append("dtype", &BayesianOptions::dtype, format_dtypes);
  append("seed", &BayesianOptions::seed, [](std::uint64_t seed) { return std::to_string(seed); });
}

std::string tree_of(const Module& module, const std::string& indent) {
  std::string inside = module.extra_repr();
  if (const auto* layer = dynamic_cast<const NormalBayesianLayer*>(&module)) {
    append_changed_options(inside, layer->options());
  }
  if (module.child_count() > 0) {
    const std::string deeper = indent + "  ";
    inside = inside.empty() ? "\n" : "\n" + deeper + inside + "\n";
    for (Index i = 0; i < module.child_count(); ++i) {
      inside += deeper + "(" + module.child_name(i) + "): ";
      inside += tree_of(module.child(i), deeper) + "\n";
    }
    inside += indent;
  }
  return module.class_name() + "(" + inside + ")";
}

}  // namespace

std::string Module::extra_repr() const { return {}; }

std::string Module::class_name() const { return class_name_of(typeid(*this)); }

std::ostream& operator<<(std::ostream& out, const Module& module) {
  return out << tree_of(module, "");
}

}  // namespace relent::nn
