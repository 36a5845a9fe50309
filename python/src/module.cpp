#include "bindings.hpp"
#include "relent/version.hpp"

NB_MODULE(_core, core) {
  using namespace relent::python;
  // An object that a program still holds at exit is no leak of ours.
  nb::set_leak_warnings(false);
  core.attr("version") = relent::version();
  bind_distributions(core);
  bind_callbacks(core);
  bind_estimates(core);
  bind_tabular(core);
  bind_tensors(core);
}
