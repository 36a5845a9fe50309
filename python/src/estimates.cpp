// Divergences, their estimates, and studies of estimators.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>
#include <string>
#include <utility>

#include "api/between_normals.hpp"
#include "bindings.hpp"
#include "core/parallel.hpp"
#include "engine/result.hpp"
#include "job.hpp"
#include "relent/approximate.hpp"
#include "relent/mutual_information.hpp"

namespace relent::python {
namespace {

using detail::EstimateData;

/// A divergence, and whether its f is a Python function.
struct BoundDivergence {
  Divergence divergence;
  bool calls_python = false;
};

bool calls_python(const AnyDistribution& distribution) {
  return detail::Access::model(distribution).lockstep() != nullptr;
}

bool calls_python(const Side& side) {
  if (const std::optional<Unnormalized>& target = side.unnormalized()) {
    return calls_python(target->start());
  }
  return std::ranges::any_of(side.distributions(),
                             [](const AnyDistribution& each) { return calls_python(each); });
}

/// Sets one field of a struct of options, unless `given` lacks its name or has None for it.
template <class Field>
void read_option(const nb::dict& given, const char* name, Field& field) {
  const nb::handle value = PyDict_GetItemString(given.ptr(), name);
  if (value.is_valid() && !value.is_none()) {
    field = nb::cast<Field>(value);
  }
}

/// The options that estimates and studies share. Python code is run on the calling thread alone,
/// since other threads would only wait for the GIL.
template <class Options>
Options shared_options(const nb::dict& given, bool uses_python) {
  Options options;
  if (given.size() > 0) {
    read_option(given, "n_samples", options.n_samples);
    read_option(given, "seed", options.seed);
    read_option(given, "threads", options.threads);
    read_option(given, "proposal", options.proposal);
  }
  if (uses_python || (options.proposal && calls_python(*options.proposal))) {
    options.threads = std::min<Index>(options.threads.value_or(1), 1);
  }
  return options;
}

/// An estimator of the log ratio that is an object of the class Estimator in _log_ratio.py.
class PythonEstimator final : public LogRatioEstimator {
 public:
  explicit PythonEstimator(const nb::object& estimator)
      : estimator_(share(estimator)),
        features_(nb::cast<bool>(estimator.attr("is_standardized")) ? Features::standardized
                                                                    : Features::normal_scores) {}

 private:
  [[nodiscard]] Features features() const override { return features_; }

  [[nodiscard]] LogRatio fit(const Sample& p, const Sample& q, std::uint64_t seed) const override {
    const auto array = [](Values values) { return to_array({values.begin(), values.end()}); };
    const nb::gil_scoped_acquire gil;
    const nb::object model = estimator_->attr("fit")(array(p.values()), array(p.weights()),
                                                     array(q.values()), array(q.weights()), seed);
    if (model.is_none()) {
      return {};
    }
    return [array, shared = share(model)](Values rows) {
      const nb::gil_scoped_acquire held;
      return copy_of(nb::cast<InArray>((*shared)(array(rows))));
    };
  }

  SharedObject estimator_;
  Features features_;
};

EstimateOptions estimate_options(const nb::dict& given, bool uses_python) {
  std::vector<nb::object> estimators;
  read_option(given, "log_ratio_estimators", estimators);
  auto options = shared_options<EstimateOptions>(given, uses_python || !estimators.empty());
  for (const nb::object& estimator : estimators) {
    const LogRatioEstimators more =
        nb::isinstance<nb::str>(estimator)
            ? default_log_ratio_estimators()
            : LogRatioEstimators{std::make_shared<PythonEstimator>(estimator)};
    options.log_ratio_estimators.insert(options.log_ratio_estimators.end(), more.begin(),
                                        more.end());
  }
  if (given.size() > 0) {
    std::string method = "auto";
    std::string reduction = "sum";
    read_option(given, "method", method);
    read_option(given, "reduction", reduction);
    options.method = parse_method(method);
    options.reduction = parse_reduction(reduction);
    read_option(given, "rtol", options.rtol);
    read_option(given, "atol", options.atol);
    read_option(given, "neighbors", options.neighbors);
  }
  return options;
}

template <class Printable>
std::string text_of(const Printable& printable) {
  std::ostringstream out;
  out << printable;
  return std::move(out).str();
}

Estimate make_estimate(const InArray& values, const InArray& std_errors, const InArray& half_widths,
                       std::string_view reduction, std::string_view method, Index n_samples,
                       std::uint64_t seed, const std::vector<WarningFields>& warnings) {
  EstimateData data{copy_of(values),
                    copy_of(std_errors),
                    copy_of(half_widths),
                    parse_reduction(reduction),
                    method == "mixed" ? Method::mixed : parse_method(method),
                    n_samples,
                    seed};
  for (const auto& [code, message, pair] : warnings) {
    data.warnings.push_back({code, message, pair});
  }
  return detail::to_estimate(std::move(data));
}

/// Nothing unless the divergence has a kernel for normals, and every value is finite.
std::optional<Estimate> between_arrays_of_normals(const BoundDivergence& bound, const InArray& p_mu,
                                                  const InArray& p_sigma, const InArray& q_mu,
                                                  const InArray& q_sigma, const nb::dict& given) {
  const Divergence& divergence = bound.divergence;
  if (bound.calls_python || (divergence.name() != "kl" && divergence.name() != "geometric-js")) {
    return std::nullopt;
  }
  const EstimateOptions options = estimate_options(given, false);
  const Index threads = detail::thread_count(options.threads);
  const Job job;
  try {
    EstimateData data = detail::between_normals(
        "normal", {values_of(p_mu), values_of(p_sigma), values_of(q_mu), values_of(q_sigma)},
        divergence.alpha().value_or(0), options.reduction, threads);
    data.seed = options.seed ? *options.seed : fresh_seed();
    if (std::isfinite(std::reduce(data.values.begin(), data.values.end()))) {
      return detail::to_estimate(std::move(data));
    }
  } catch (const std::invalid_argument&) {
    // Building the distributions names the bad parameter as the user knows it.
  }
  return std::nullopt;
}

/// Binds one of an estimate's lists as an array that shares its memory.
auto view_of(std::vector<double> EstimateData::*list) {
  return [list](const Estimate& self) {
    const std::vector<double>& values = self.detail_data().*list;
    return nb::ndarray<nb::numpy, const double>(values.data(), {values.size()});
  };
}

void bind_estimate(nb::module_& core) {
  using Self = const Estimate&;
  constexpr auto shared = nb::rv_policy::reference_internal;
  nb::class_<Estimate>(core, "Estimate")
      .def("value", &Estimate::value)
      .def("values", view_of(&EstimateData::values), shared)
      .def("std_errors", view_of(&EstimateData::std_errors), shared)
      .def("half_widths", view_of(&EstimateData::half_widths), shared)
      .def_prop_ro("reduction", [](Self self) { return to_string(self.reduction()); })
      .def_prop_ro("method", [](Self self) { return to_string(self.method()); })
      .def_prop_ro("n_samples", &Estimate::n_samples)
      .def_prop_ro("seed", &Estimate::seed)
      .def_prop_ro("note", &Estimate::note)
      .def("warnings", [](Self self) { return fields_of(self.warnings()); })
      .def("text", text_of<Estimate>);
  core.def("make_estimate", make_estimate);
  core.def(
      "estimate",
      [](const BoundDivergence& bound, const Side& p, const Side& q, const nb::dict& given,
         nb::handle report) {
        EstimateOptions options =
            estimate_options(given, bound.calls_python || calls_python(p) || calls_python(q));
        Job job;
        options.progress = job.progress(report);
        return estimate(bound.divergence, p, q, options);
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  core.def(
      "entropy",
      [](const Side& data, const nb::dict& given, nb::handle report) {
        EstimateOptions options = estimate_options(given, calls_python(data));
        Job job;
        options.progress = job.progress(report);
        return data.sample() ? entropy(data.sample().value(), options)
                             : entropy(data.distributions().front(), options);
      },
      nb::arg(), nb::arg(), nb::arg().none());
  core.def("between_normals", between_arrays_of_normals);
}

/// Returns `work(options)`, which runs without the GIL.
template <class Work>
auto with_options(const nb::dict& given, bool uses_python, nb::handle report, const Work& work) {
  EstimateOptions options = estimate_options(given, uses_python);
  Job job;
  options.progress = job.progress(report);
  return work(options);
}

nb::tuple tuple_of(const EstimateWithPValue& estimate) {
  return nb::make_tuple(detail::to_estimate(estimate.detail_data()), estimate.p_value());
}

nb::list list_of(const std::vector<ColumnEstimate>& columns) {
  nb::list list;
  for (const ColumnEstimate& column : columns) {
    list.append(nb::make_tuple(tuple_of(column.estimate), column.name, column.adjusted_p_value));
  }
  return list;
}

void bind_tables(nb::module_& core) {
  using Bound = const BoundDivergence&;
  using Options = const EstimateOptions&;
  const nb::arg a;
  const auto optional = nb::arg().none();
  core.def(
      "compare",
      [](Bound bound, const Side& p, const Side& q, const nb::dict& given, nb::handle report) {
        std::string svg;
        const Comparison result =
            with_options(given, bound.calls_python || calls_python(p) || calls_python(q), report,
                         [&](Options options) {
                           Comparison found = compare(p, q, {bound.divergence, options});
                           svg = to_svg(found, p, q);
                           return found;
                         });
        return nb::make_tuple(tuple_of(result.joint), list_of(result.columns), text_of(result),
                              svg);
      },
      a, a, a, a, optional);
  core.def(
      "sample_information",
      [](Bound bound, const Side& x, const Side& y, const Side* z, bool each, const nb::dict& given,
         nb::handle report) {
        std::vector<ColumnEstimate> columns;
        const EstimateWithPValue joint =
            with_options(given, bound.calls_python, report, [&](Options options) {
              MutualInformationOptions all{bound.divergence,
                                           z != nullptr ? z->sample() : std::nullopt, options};
              // The two estimates report as one, and a stop in the first ends the second too.
              bool goes_on = true;
              const auto report_as_part = [&](double from, double to) {
                if (options.progress) {
                  all.estimate.progress = [&, from, to](const Progress& part) {
                    return goes_on =
                               goes_on && options.progress({std::lerp(from, to, part.fraction)});
                  };
                }
              };
              report_as_part(0, each ? 0.5 : 1);
              EstimateWithPValue found =
                  mutual_information(x.sample().value(), y.sample().value(), all);
              if (each) {
                report_as_part(0.5, 1);
                all.estimate.seed = found.seed();
                columns = mutual_information_by_column(x.sample().value(), y.sample().value(), all);
              }
              return found;
            });
        return nb::make_tuple(tuple_of(joint), list_of(columns));
      },
      a, a, a, optional, a, a, optional);
  core.def(
      "distribution_information",
      [](Bound bound, const AnyDistribution& joint, const std::vector<Index>& x,
         const std::vector<Index>& y, const std::vector<Index>& z, const nb::dict& given,
         nb::handle report) {
        return with_options(given, bound.calls_python || calls_python(joint), report,
                            [&](Options options) {
                              return mutual_information(joint, {x, y, z},
                                                        {bound.divergence, std::nullopt, options});
                            });
      },
      a, a, a, a, a, a, optional);
}

void bind_targets(nb::module_& core) {
  using Options = const EstimateOptions&;
  const nb::arg a;
  const auto optional = nb::arg().none();
  core.def("unnormalized", [](nb::object evaluate, const AnyDistribution& start) {
    const auto call = [function = share(std::move(evaluate))](Values points) {
      const nb::gil_scoped_acquire gil;
      return copy_of(nb::cast<InArray>((*function)(to_array({points.begin(), points.end()}))));
    };
    // A larger batch saves little, and a likelihood often makes an array of points by data.
    return Side(Unnormalized(call, start, {.batch_size = 1024, .thread_safe = false}));
  });
  core.def(
      "log_normalizer",
      [](const Side& target, const nb::dict& given, nb::handle report) {
        return with_options(given, calls_python(target), report, [&](Options options) {
          return log_normalizer(target.unnormalized().value(), options);
        });
      },
      a, a, optional);
  core.def(
      "draw",
      [](const Side& target, Index n, const nb::dict& given, nb::handle report) {
        const SampleWithWarnings sample = with_options(
            given, calls_python(target), report,
            [&](Options options) { return draw(target.unnormalized().value(), n, options); });
        return nb::make_tuple(to_array({sample.values().begin(), sample.values().end()}),
                              to_array({sample.weights().begin(), sample.weights().end()}),
                              fields_of(sample.warnings()));
      },
      a, a, a, optional);
  core.def(
      "approximate",
      [](const BoundDivergence& bound, const Side& target, const std::string& family, bool reverse,
         const nb::dict& given, nb::handle report) {
        const Direction direction = reverse ? Direction::reverse : Direction::forward;
        const Approximation found = with_options(
            given, bound.calls_python || calls_python(target), report, [&](Options options) {
              return approximate(target, family, {bound.divergence, direction, options});
            });
        return std::pair(found.distribution, found.estimate);
      },
      a, a, a, a, a, optional);
}

/// `method` is a built-in method's name, or a function that returns (value, interval or None).
StudyMethod study_method(std::string name, const nb::object& method) {
  if (nb::isinstance<nb::str>(method)) {
    return parse_method(name);
  }
  return {std::move(name), [function = share(method)](Index n_samples, std::uint64_t seed) {
            const nb::gil_scoped_acquire gil;
            const auto [value, ends] =
                nb::cast<std::pair<double, std::optional<std::pair<double, double>>>>(
                    (*function)(n_samples, seed));
            return Trial{value,
                         ends ? std::optional(Interval{ends->first, ends->second}) : std::nullopt};
          }};
}

/// With no q, it is a study of the mutual information of the coordinates x and y of p.
nb::tuple run_study(const BoundDivergence& bound, const AnyDistribution& p,
                    const std::optional<AnyDistribution>& q, const std::vector<Index>& x,
                    const std::vector<Index>& y,
                    const std::vector<std::pair<std::string, nb::object>>& methods,
                    const nb::dict& given, nb::handle report) {
  std::vector<StudyMethod> chosen;
  bool uses_python = bound.calls_python || calls_python(p) || (q && calls_python(*q));
  for (const auto& [name, method] : methods) {
    chosen.push_back(study_method(name, method));
    uses_python = uses_python || !chosen.back().method();
  }
  auto options = shared_options<StudyOptions>(given, uses_python);
  options.methods = std::move(chosen);
  read_option(given, "repeats", options.repeats);
  const Study result = [&] {
    Job job;
    options.progress = job.progress(report);
    return q ? study(bound.divergence, p, *q, options)
             : study_mutual_information(p, {x, y}, options);
  }();
  nb::list rows;
  for (const StudyRow& row : result.rows) {
    rows.append(
        nb::make_tuple(row.method, row.n_samples, row.bias, row.rmse, row.coverage, row.seconds));
  }
  nb::dict rates;
  for (const StudyRate& rate : result.rates) {
    rates[nb::cast(rate.method)] = rate.rate;
  }
  return nb::make_tuple(Estimate(result.reference), rows, rates, result.repeats, result.seed,
                        fields_of(result.warnings), text_of(result), to_svg(result));
}

}  // namespace

void bind_estimates(nb::module_& core) {
  using Self = const BoundDivergence&;
  nb::class_<BoundDivergence>(core, "Divergence")
      .def_prop_ro("name", [](Self self) { return self.divergence.name(); })
      .def_prop_ro("alpha", [](Self self) { return self.divergence.alpha(); });
  core.def(
      "named_divergence",
      [](std::string_view name, std::optional<double> alpha) {
        return BoundDivergence{Divergence::named(name, alpha)};
      },
      nb::arg(), nb::arg().none());
  core.def("f_divergence", [](const std::string& name, nb::object f) {
    const auto call = [function = share(std::move(f))](double log_ratio) {
      const nb::gil_scoped_acquire gil;
      return nb::cast<double>((*function)(log_ratio));
    };
    return BoundDivergence{Divergence::f_divergence(name, call), true};
  });
  bind_estimate(core);
  bind_tables(core);
  bind_targets(core);
  core.def("study", run_study, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace relent::python
