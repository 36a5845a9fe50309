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

/// The text of a command's arguments, under their names: "P", "--seed".
struct Arguments {
  std::map<std::string, std::string, std::less<>> given;
  /// The values of a repeated operand.
  std::vector<std::string> repeated;
  /// The MPI ranks that run the command together, or null.
  Team* team = nullptr;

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

  /// As `read`, for an argument whose Parameter is required.
  template <class Parse>
  [[nodiscard]] auto get(std::string_view name, Parse parse) const {
    return read(name, parse).value();
  }
};

/// An option if its name starts with "--", and otherwise an operand.
struct Parameter {
  std::string name{};
  /// What help calls an option's value. An option without one is a switch.
  std::string value{};
  /// Help leaves out a parameter whose text is empty.
  std::string help{};
  bool required = false;
  /// Only the last operand may repeat. It takes one or more values, negative numbers among them.
  bool repeated = false;
};

/// Bad input makes `run` throw std::invalid_argument, before it has written to standard output.
struct Command {
  std::string name{};
  std::string summary{};
  std::vector<Parameter> parameters{};
  /// What follows "relent NAME" in each example.
  std::vector<std::string> examples{};
  std::function<void(const Arguments&)> run{};
  /// If this is unset or returns false, only MPI rank 0 runs the command.
  std::function<bool(const Arguments&)> runs_on_all_ranks{};
};

/// There is a command for each of Divergence::names().
std::vector<Command> divergence_commands();
Command entropy_command();
Command study_command();
Command eval_command();
Command describe_command();
Command sample_command();
Command fit_command();

/// A command's synopsis, such as "relent eval SPEC FUNCTION X...".
std::string usage_line(const Command& command);

/// Runs the command that `words` name, or prints the help or the version that they ask for.
void dispatch(const std::vector<Command>& commands, const std::vector<std::string>& words,
              Team* team);

}  // namespace relent::cli
