// Test RMSE and log-likelihood of BayesianRegressor on regression sets with fixed splits.
#include <CLI/CLI.hpp>
#include <cmath>
#include <exception>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <relent/nn/losses.hpp>
#include <relent/nn/tabular.hpp>
#include <relent/operations.hpp>

#include "uci/data_set.hpp"

namespace {

using namespace relent;
using Json = nlohmann::ordered_json;

/// One split has no standard error, and JSON gets null for it.
void add_mean(Json& row, const std::string& name, const std::vector<double>& scores) {
  const Tensor each(scores, {std::ssize(scores)}, DType::float64);
  row[name] = mean(each).item();
  row[name + "_std_error"] = std::sqrt(var(each).item() / static_cast<double>(each.size() - 1));
}

Json score(const std::string& name, const uci::DataSet& set) {
  const Index count = std::ssize(set.splits);
  std::vector<double> rmse(count);
  std::vector<double> log_likelihood(count);
  std::vector<std::exception_ptr> errors(count);
#pragma omp parallel for schedule(dynamic)
  for (Index split = 0; split < count; ++split) {
    try {
      const auto [train, test] = uci::hold_out(set.examples, set.splits[split]);
      const auto [centre, deviation] =
          nn::BayesianRegressor({.seed = static_cast<std::uint64_t>(split)})
              .fit(train.inputs, train.targets)
              .predict_with_std(test.inputs);
      rmse[split] = std::sqrt(nn::mse_loss(centre, test.targets).item());
      log_likelihood[split] =
          -nn::gaussian_nll_loss(centre, test.targets, square(deviation)).item();
    } catch (...) {
      errors[split] = std::current_exception();
    }
  }
  for (const std::exception_ptr& error : errors) {
    if (error) {
      std::rethrow_exception(error);
    }
  }
  Json row{{"set", name}, {"splits", count}};
  add_mean(row, "rmse", rmse);
  add_mean(row, "log_likelihood", log_likelihood);
  return row;
}

void print(const Json& row) {
  std::cout << std::fixed << std::setprecision(3) << row["set"].get<std::string>() << ": RMSE "
            << row["rmse"].get<double>() << " ± " << row["rmse_std_error"].get<double>()
            << ", log-likelihood " << row["log_likelihood"].get<double>() << " ± "
            << row["log_likelihood_std_error"].get<double>() << std::endl;
}

void run(const std::string& folder, const std::vector<std::string>& names, bool json) {
  // A bad file is reported before minutes are spent on the good ones.
  std::vector<uci::DataSet> sets;
  sets.reserve(names.size());
  for (const std::string& name : names) {
    sets.push_back(uci::read_data_set(folder, name));
  }
  Json rows = Json::array();
  for (std::size_t i = 0; i < sets.size(); ++i) {
    rows.push_back(score(names[i], sets[i]));
    if (!json) {
      print(rows.back());
    }
  }
  if (json) {
    std::cout << rows.dump(2) << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) try {
  std::string folder;
  std::vector<std::string> names;
  bool json = false;
  CLI::App app("Scores a Bayesian network on regression sets", "scripts/bench uci");
  app.add_option("DIR", folder, "A folder of NAME.txt and NAME.splits")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("SET", names, "The names to run; by default, all");
  app.add_flag("--json", json, "Print an array with an object for each set");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  run(folder, names.empty() ? uci::names_in(folder) : names, json);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "uci: " << error.what() << '\n';
  return dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? 2 : 1;
}
