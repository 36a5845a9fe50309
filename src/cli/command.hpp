#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "relent/team.hpp"

namespace relent::cli {

/// Returns `action()`. If that throws std::invalid_argument, the message gains "ARGUMENT: ".
template <class Action>
auto with_context(std::string_view argument, Action action) {
  try {
    return action();
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(std::string(argument) + ": " + error.what());
  }
}

/// The parsed command line of one command, keyed by names such as "P" and "--seed".
struct Arguments {
  std::map<std::string, std::string, std::less<>> given;  ///< Each argument's text, by its name.
  std::vector<std::string> repeated;  ///< The values of the operand that may repeat.
  /// Every value of each option that may repeat.
  std::map<std::string, std::vector<std::string>, std::less<>> lists;
  Team* team = nullptr;  ///< The MPI ranks that run the command together, or null.

  [[nodiscard]] bool has(std::string_view name) const { return given.contains(name); }

  /// The argument as `parse` reads it, or nothing if it was not given.
  template <class Parse>
  [[nodiscard]] auto read(std::string_view name, Parse parse) const
      -> std::optional<std::invoke_result_t<Parse, std::string_view>> {
    const auto found = given.find(name);
    if (found == given.end()) {
      return std::nullopt;
    }
    return with_context(name, [&] { return parse(found->second); });
  }

  /// The required argument `name`, as `parse` converts it.
  template <class Parse>
  [[nodiscard]] auto get(std::string_view name, Parse parse) const {
    return read(name, parse).value();
  }
};

/// A command's parameter: an option if its name starts with "--", and otherwise an operand.
struct Parameter {
  std::string name{};
  std::string value{};  ///< An option's placeholder in help, such as "N". Empty for a switch.
  std::string help{};   ///< The description in --help. If empty, the parameter is hidden.
  bool required = false;
  /// An option may be given again. An operand, the last alone, takes many values, negative ones
  /// too.
  bool repeated = false;
};

/// A subcommand of the program, such as `relent fit`.
struct Command {
  std::string name{};
  std::string summary{};  ///< What the command does, for --help.
  std::vector<Parameter> parameters{};
  std::vector<std::string> examples{};  ///< What follows "relent NAME" in each example.
  /// Executes the command. Bad input throws std::invalid_argument before any standard output.
  std::function<void(const Arguments&)> run{};
  /// Whether every MPI rank runs the command. If unset or false, only rank 0 does.
  std::function<bool(const Arguments&)> runs_on_all_ranks{};
};

/// One subcommand for each of Divergence::names().
std::vector<Command> divergence_commands();
Command compare_command();
Command mi_command();
Command entropy_command();
Command study_command();  ///< `relent study`: bias, RMSE and coverage as the samples grow.
Command eval_command();   ///< `relent eval`: a distribution's function at given points.
Command describe_command();
Command sample_command();
Command fit_command();
Command approximate_command();

/// A command's synopsis, such as "relent eval SPEC FUNCTION X...".
std::string usage_line(const Command& command);

/// Runs the command that `words` name, or prints the help or the version that they ask for.
void dispatch(const std::vector<Command>& commands, const std::vector<std::string>& words,
              Team* team);

}  // namespace relent::cli
