#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>

#include "command.hpp"
#include "json.hpp"
#include "output.hpp"
#include "plot_option.hpp"
#include "relent/fit.hpp"
#include "relent/plot.hpp"
#include "sides.hpp"
#include "values.hpp"

namespace relent::cli {
namespace {

void report_warning(const Warning& warning) {
  report("warning: " + warning.code + ": " + warning.message);
}

void require_columns(Index wanted, const Sample& data) {
  if (data.dimension() != wanted) {
    throw std::invalid_argument("it takes " + tables::counted(wanted, "column") +
                                ", but the data have " + std::to_string(data.dimension()) +
                                (data.dimension() > wanted ? "; choose with --columns" : ""));
  }
}

/// Returns the fits in order of AIC, and says on stderr why any family is left out.
std::vector<Fitted> fit_each(const std::vector<std::string>& families, const Sample& data,
                             Values censored) {
  std::vector<FitPlan> plans;
  plans.reserve(families.size());
  for (const std::string& family : families) {
    plans.push_back(
        with_context("FAMILY " + quote(family), [&] { return parse_fit(family, data); }));
    plans.back().options.censored.assign(censored.begin(), censored.end());
  }
  std::set<std::string> reported;
  for (const FitPlan& plan : plans) {
    for (const Warning& warning : plan.warnings) {
      // Censored values pile up where the study ended.
      if ((censored.empty() || warning.code != "point_mass") &&
          reported.insert(warning.message).second) {
        report_warning(warning);
      }
    }
  }
  std::vector<Fitted> fits;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    try {
      require_columns(plans[i].start.dimension(), data);
      fits.push_back({maximum_likelihood(plans[i].start, data.values(), plans[i].options),
                      families[i], plans[i].n_free});
    } catch (const std::invalid_argument& error) {
      const std::string cause = "FAMILY " + quote(families[i]) + ": " + error.what();
      if (families.size() == 1) {
        throw std::invalid_argument(cause);
      }
      report(cause);
    }
  }
  if (fits.empty()) {
    throw std::invalid_argument("none of the families can be fitted");
  }
  std::ranges::stable_sort(fits, {}, &Fitted::aic);
  return fits;
}

void warn_if_incomparable(const std::vector<Fitted>& fits) {
  const Fitted& best = fits.front();
  for (const Fitted& fit : fits) {
    for (Index i = 0; i < best.distribution.dimension(); ++i) {
      if (fit.distribution.space(i) != best.distribution.space(i)) {
        const bool has_mass = fit.distribution.space(i) == Space::discrete ||
                              best.distribution.space(i) == Space::discrete;
        report(
            "warning: incomparable: the AICs of " + quote(best.family) + " and " +
            quote(fit.family) + " are not comparable, since " +
            (has_mass ? "one is discrete and the other continuous" : "only one is on a simplex"));
        return;
      }
    }
  }
}

std::string tabulate(const std::vector<Fitted>& fits) {
  std::ostringstream table = text_stream();
  table << std::fixed << std::setprecision(2);
  const auto add_row = [&](auto aic, auto likelihood, auto n_free, const std::string& spec) {
    table << std::setw(12) << aic << "  " << std::setw(14) << likelihood << "  " << std::setw(6)
          << n_free << "  " << spec << '\n';
  };
  add_row("aic", "log_likelihood", "n_free", "spec");
  for (const Fitted& fit : fits) {
    add_row(fit.aic(), fit.log_likelihood, fit.n_free, fit.distribution.spec());
  }
  return table.str();
}

std::string draw(const std::vector<Fitted>& fits, const Sample& data, const std::string& source,
                 bool is_censored) {
  std::vector<std::pair<std::string, Side>> sides;
  // A histogram would show each censored row at its bound, and make a right fit look wrong.
  if (!is_censored) {
    sides.emplace_back("data", data);
  }
  for (const Fitted& fit : fits) {
    sides.emplace_back(fit.family, fit.distribution);
  }
  return to_svg(sides, {.title = "Fits to " + source + ", best first",
                        .x_label = data.names()[0].empty() ? "x" : data.names()[0],
                        .range_of_samples = !is_censored});
}

void run_fit(const Arguments& arguments) {
  const std::unique_ptr<Output> plot = open_plot(arguments);
  FileReport file;
  const bool is_censored = arguments.has("--censored");
  const std::vector<Sample> parts =
      is_censored ? read_parts("FILE", arguments, {"--censored"}, file, /*keeps_text=*/false)
                  : std::vector{read_sample(arguments, file)};
  const Sample& data = parts[0];
  if (is_censored && (parts[1].dimension() > 1 || !parts[1].categories(0).empty())) {
    throw std::invalid_argument("--censored needs one column of the numbers 0, 1 and -1");
  }
  if (plot) {
    with_context("--plot", [&] { require_columns(1, data); });
  }
  std::ranges::for_each(file.warnings, report_warning);
  const std::vector<Fitted> fits =
      fit_each(arguments.repeated, data, is_censored ? parts[1].values() : Values());
  warn_if_incomparable(fits);
  print(arguments.has("--json") ? to_json(fits) : tabulate(fits));
  if (plot) {
    plot->write(draw(fits, data, file.source, is_censored));
    plot->commit();
  }
}

}  // namespace

Command fit_command() {
  return {.name = "fit",
          .summary = "Fit families to a sample file by maximum likelihood, best first by AIC",
          .parameters = with_file_options(
              {{.name = "FILE",
                .help = "A table or a .npy file, or - for standard input",
                .required = true},
               {.name = "FAMILY",
                .help = "A name, or a spec with ? for what to estimate",
                .required = true,
                .repeated = true},
               {"--censored", "COLUMN", "0 for an exact value, 1 for at least, -1 for at most"},
               {"--plot", "FILE.svg", "Draw the fits over a histogram"},
               {"--json", "", "Print a JSON array, with standard errors"}}),
          .examples = {"loads.csv gamma lognormal weibull --columns load --plot fits.svg",
                       "loads.csv 'gamma(a=?, scale=2)' 'mixture(?, [normal, normal])' --json"},
          .run = run_fit};
}

}  // namespace relent::cli
