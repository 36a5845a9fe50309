// Distributions, copulas, lists of distributions and samples.
#include <algorithm>
#include <string>
#include <utility>
#include <variant>

#include "bindings.hpp"
#include "core/checks.hpp"
#include "job.hpp"
#include "relent/copula.hpp"
#include "relent/fit.hpp"
#include "relent/plot.hpp"
#include "relent/spec.hpp"
#include "spec/bind_family.hpp"

namespace relent::python {
namespace {

using detail::Access;

/// One parameter of each distribution of a list. An array's first axis, or each Side, runs over the
/// list, and if its length is 1 that item stands for all.
using ParameterColumn = std::variant<double, InArray, std::vector<const Side*>, Copula>;

ParameterColumn to_column(nb::handle argument) {
  if (nb::isinstance<nb::float_>(argument)) {
    return nb::cast<double>(argument);
  }
  if (nb::isinstance<Copula>(argument)) {
    return nb::cast<Copula>(argument);
  }
  if (nb::isinstance<nb::list>(argument)) {
    return nb::cast<std::vector<const Side*>>(argument);
  }
  return nb::cast<InArray>(argument);
}

ParameterValue item_of(const InArray& array, Index i) {
  const std::size_t length = array.size() / array.shape(0);
  const double* const first = array.data() + (array.shape(0) == 1 ? 0 : i) * length;
  if (array.ndim() < 3) {
    return array.ndim() == 1 ? ParameterValue(*first) : std::vector(first, first + length);
  }
  Matrix rows;
  for (std::size_t row = 0; row < array.shape(1); ++row) {
    rows.emplace_back(first + row * array.shape(2), first + (row + 1) * array.shape(2));
  }
  return rows;
}

ParameterValue item_of(const std::vector<const Side*>& lists, Index i) {
  std::vector<AnyDistribution> parts;
  parts.reserve(lists.size());
  for (const Side* list : lists) {
    parts.push_back(list->distributions().at(list->distributions().size() == 1 ? 0 : i));
  }
  return parts;
}

ParameterValue item_of(const ParameterValue& constant, Index /*i*/) { return constant; }

const detail::Family& family_named(std::string_view name) {
  const std::span<const detail::Family* const> all = detail::all_families();
  const auto found = std::ranges::find(all, name, &detail::Family::name);
  if (found == all.end()) {
    detail::refuse("there is no family " + std::string(name));
  }
  return **found;
}

Side make_list(std::string_view name, const nb::list& arguments, Index count) {
  const detail::Family& family = family_named(name);
  std::vector<ParameterColumn> columns;
  for (const nb::handle argument : arguments) {
    columns.push_back(to_column(argument));
  }
  const Job job;
  std::vector<AnyDistribution> list;
  list.reserve(count);
  detail::Arguments values(columns.size());
  for (Index i = 0; i < count; ++i) {
    detail::cancellation_point();
    for (std::size_t k = 0; k < columns.size(); ++k) {
      values[k] = std::visit([i](const auto& column) { return item_of(column, i); }, columns[k]);
      if (family.parameters[k].kinds[0] == ParameterValue::Kind::distribution) {
        values[k] = ParameterValue(values[k].distributions().at(0));
      }
    }
    try {
      list.push_back(detail::make_checked(family, values));
    } catch (const std::invalid_argument& error) {
      detail::refuse((count > 1 ? "item " + std::to_string(i) + ": " : "") + error.what());
    }
  }
  return list;
}

nb::object to_python(const ParameterValue& value) {
  switch (value.kind()) {
    case ParameterValue::Kind::vector:
      return nb::cast(value.vector());
    case ParameterValue::Kind::matrix:
      return nb::cast(value.matrix());
    case ParameterValue::Kind::distributions:
      return nb::cast(value.distributions(), nb::rv_policy::copy);
    case ParameterValue::Kind::distribution:
      return nb::cast(value.distribution(), nb::rv_policy::copy);
    case ParameterValue::Kind::copula:
      return nb::cast(value.copula(), nb::rv_policy::copy);
    default:
      return nb::cast(value.number());
  }
}

nb::dict to_python(const Parameters& parameters) {
  nb::dict named;
  for (const auto& [name, value] : parameters) {
    named[name.c_str()] = to_python(value);
  }
  return named;
}

/// From arrays with a first axis of length 1.
Parameters parameters_of(const nb::dict& arrays) {
  Parameters parameters;
  for (const auto& [name, array] : arrays) {
    parameters[nb::cast<std::string>(name)] = item_of(nb::cast<InArray>(array), 0);
  }
  return parameters;
}

using FixedNames = std::optional<std::vector<std::string>>;

/// `start` is a model, or the parameters from which `build` makes one.
nb::tuple fit_with_errors(nb::handle start, nb::handle build, const InArray& data,
                          const InArray& weights, const InArray& censored, FixedNames fixed) {
  const FitOptions options{std::move(fixed), copy_of(weights), copy_of(censored)};
  const auto built = [&](const Parameters& parameters) {
    const nb::gil_scoped_acquire gil;
    const nb::object made = build(to_python(parameters));
    if (made.is_none()) {
      detail::refuse("fit: the parameters are not allowed");
    }
    return nb::cast<AnyDistribution>(made);
  };
  const bool has_builder = !build.is_none();
  const Parameters given = has_builder ? parameters_of(nb::cast<nb::dict>(start)) : Parameters();
  const AnyDistribution* model = has_builder ? nullptr : nb::cast<const AnyDistribution*>(start);
  const Fit found = as_job([&] {
    return has_builder ? maximum_likelihood(built, given, values_of(data), options)
                       : maximum_likelihood(*model, values_of(data), options);
  });
  return nb::make_tuple(AnyDistribution(found.distribution), found.log_likelihood,
                        to_python(found.parameters), to_python(found.std_errors));
}

/// Binds a method that gives a value for each point.
template <class Class>
auto pointwise(std::vector<double> (Class::*method)(Values) const) {
  using Bound = std::conditional_t<std::is_same_v<Class, Copula>, Copula, AnyDistribution>;
  return [method](const Bound& self, const InArray& x) {
    return to_array(as_job([&] { return (self.*method)(values_of(x)); }));
  };
}

template <class Class>
OutArray draws_of(const Class& self, Index n, std::optional<std::uint64_t> seed) {
  return to_array(as_job([&] { return self.rvs(n, seed ? *seed : fresh_seed()); }));
}

void bind_model(nb::module_& core) {
  nb::enum_<Space>(core, "Space")
      .value("continuous", Space::continuous)
      .value("discrete", Space::discrete)
      .value("simplex", Space::simplex);
  using Self = const AnyDistribution&;
  nb::class_<AnyDistribution>(core, "Model")
      .def_prop_ro("family",
                   [](Self self) {
                     const detail::Model& model = Access::model(self);
                     return model.is_built_in() ? model.family().name : "";
                   })
      .def_prop_ro("dimension", [](Self self) { return self.dimension(); })
      .def("arguments",
           [](Self self) {
             nb::list arguments;
             for (const ParameterValue& value : Access::model(self).arguments()) {
               arguments.append(to_python(value));
             }
             return arguments;
           })
      .def("equals",
           [](Self self, Self other) {
             return detail::are_identical(Access::model(self), Access::model(other));
           })
      .def("spec", [](Self self) { return self.spec(); })
      .def("space", [](Self self) { return self.space(); })
      .def("rvs", draws_of<AnyDistribution>, nb::arg("n"), nb::arg("seed").none())
      .def("log_pdf", pointwise<Distribution>(&Distribution::log_pdf))
      .def("pdf", pointwise<Distribution>(&Distribution::pdf))
      .def("cdf", pointwise<Distribution>(&Distribution::cdf))
      .def("icdf", pointwise<Distribution>(&Distribution::icdf))
      .def("sf", pointwise<Distribution>(&Distribution::sf))
      .def("log_cdf", pointwise<Distribution>(&Distribution::log_cdf))
      .def("log_sf", pointwise<Distribution>(&Distribution::log_sf))
      .def("isf", pointwise<Distribution>(&Distribution::isf))
      .def("covariance", [](Self self) { return as_job([&] { return self.covariance(); }); })
      .def("log_pdf_slope", pointwise<Distribution>(&Distribution::log_pdf_slope))
      .def("support",
           [](Self self, Index coordinate) {
             const Interval support = self.support(coordinate);
             return std::pair(support.lower, support.upper);
           })
      .def("moments",
           [](Self self, Index coordinate) {
             const Moments m = as_job([&] { return self.moments(coordinate); });
             return std::tuple(m.mean, m.variance, m.skewness, m.excess_kurtosis);
           })
      .def("entropy", [](Self self) { return as_job([&] { return self.entropy(); }); })
      .def(
          "fit",
          [](Self self, const InArray& data, const InArray& weights, const InArray& censored,
             FixedNames fixed) {
            return as_job([&] {
              return self.fit(values_of(data),
                              {std::move(fixed), copy_of(weights), copy_of(censored)});
            });
          },
          nb::arg("data"), nb::arg("weights"), nb::arg("censored"), nb::arg("fixed").none());
}

void bind_copula(nb::module_& core) {
  nb::class_<Copula>(core, "Copula")
      .def_prop_ro("dimension", &Copula::dimension)
      .def("parameters", [](const Copula& self) { return to_python(self.get_parameters()); })
      .def("spec", &Copula::spec)
      .def("rvs", draws_of<Copula>, nb::arg("n"), nb::arg("seed").none())
      .def("log_pdf", pointwise(&Copula::log_pdf))
      .def("pdf", pointwise(&Copula::pdf))
      .def("cdf", pointwise(&Copula::cdf))
      .def("fit", [](const Copula& self, const InArray& points) {
        return as_job([&] { return self.fit(values_of(points)); });
      });
  core.def("make_copula", [](std::string_view name, const nb::dict& parameters) {
    const auto kinds = detail::all_copula_kinds();
    const detail::CopulaKind& found =
        **std::ranges::find(kinds, name, [](const auto* each) { return each->family.name; });
    return found.make(detail::with_changes(found.family,
                                           detail::Arguments(found.family.parameters.size()),
                                           parameters_of(parameters)));
  });
}

void bind_side(nb::module_& core) {
  using Positions = nb::ndarray<const Index, nb::c_contig, nb::device::cpu>;
  nb::class_<Side>(core, "Side")
      .def_prop_ro("is_list", &Side::is_list)
      .def("__len__", [](const Side& self) { return self.distributions().size(); })
      .def("item", [](const Side& self, std::size_t i) { return self.distributions().at(i); })
      .def("take",
           [](const Side& self, const Positions& positions) {
             std::vector<AnyDistribution> taken;
             taken.reserve(positions.size());
             for (const Index i : std::span(positions.data(), positions.size())) {
               taken.push_back(self.distributions().at(i));
             }
             return Side(std::move(taken));
           })
      .def(
          "values",
          [](const Side& self) {
            const Sample& sample = self.sample().value();
            return nb::ndarray<nb::numpy, const double>(sample.values().data(),
                                                        {sample.values().size()});
          },
          nb::rv_policy::reference_internal);
  core.def("lone", [](const AnyDistribution& model) { return Side(model); });
  core.def("concatenate", [](const std::vector<const Side*>& sides) {
    std::vector<AnyDistribution> all;
    for (const Side* side : sides) {
      all.insert(all.end(), side->distributions().begin(), side->distributions().end());
    }
    return Side(std::move(all));
  });
  core.def("sample", [](const InArray& rows, const InArray& weights, std::vector<std::string> names,
                        std::vector<std::vector<std::string>> categories) {
    return Side(Sample(copy_of(rows), static_cast<Index>(rows.shape(1)),
                       {copy_of(weights), std::move(names), std::move(categories)}));
  });
  core.def("make_list", make_list);
  core.def("parse_side",
           [](std::string_view text) { return as_job([&] { return parse_side(text); }); });
}

}  // namespace

void bind_distributions(nb::module_& core) {
  bind_model(core);
  bind_copula(core);
  bind_side(core);
  core.def("fit_with_errors", fit_with_errors, nb::arg("start"), nb::arg("build").none(),
           nb::arg("data"), nb::arg("weights"), nb::arg("censored"), nb::arg("fixed").none());
  core.def("parse_fit", [](std::string_view text, const Side& data) {
    FitPlan plan = parse_fit(text, data.sample().value());
    return std::tuple(plan.start, std::move(plan.options.fixed), plan.n_free,
                      fields_of(plan.warnings));
  });
  core.def("density_plot", [](const std::vector<std::pair<std::string, Side>>& sides,
                              std::string title, std::string x_label, bool range_of_samples) {
    return as_job([&] {
      return to_svg(sides, {std::move(title), std::move(x_label), range_of_samples});
    });
  });
}

}  // namespace relent::python
