#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <utility>

#include "command.hpp"
#include "output.hpp"
#include "relent/detail/arguments.hpp"
#include "relent/version.hpp"
#include "values.hpp"

namespace relent::cli {
namespace {

constexpr const char* overview_footer = R"(Examples:
  relent kl 'gamma(a=2.5)' 'lognormal(s=0.8)'
  relent js normal 'laplace(1, 2)' --samples 1e7 --seed 1 --json
  relent eval 'beta(2, 5)' cdf 0.1 0.5
  relent sample 'gamma(2.5)' --samples 1000 --output draws.csv

'relent COMMAND --help' explains a command, and 'relent describe' lists the distributions.)";

bool is_option(const Parameter& parameter) { return parameter.name.starts_with("--"); }

/// Newer versions of CLI11 reflow text as paragraphs, which spoils the examples.
template <class Formatter>
void keep_line_breaks(Formatter& formatter) {
  if constexpr (requires { formatter.enable_footer_formatting(false); }) {
    formatter.enable_description_formatting(false);
    formatter.enable_footer_formatting(false);
  }
}

class HelpFormatter : public CLI::Formatter {
 public:
  explicit HelpFormatter(std::string usage) : usage_(std::move(usage)) {
    keep_line_breaks(*this);
    column_width(20);
    label("Positionals", "Arguments");
  }
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "\nUsage: " + usage_ + "\n";
  }

 private:
  std::string usage_;
};

void set_up_help(CLI::App& app, std::string usage, std::string footer) {
  app.formatter(std::make_shared<HelpFormatter>(std::move(usage)));
  app.set_help_flag("-h,--help", "Show this help");
  app.footer(std::move(footer));
}

void declare(CLI::App& app, const Parameter& parameter) {
  CLI::Option* const option = is_option(parameter) && parameter.value.empty()
                                  ? app.add_flag(parameter.name)->disable_flag_override()
                                  : app.add_option(parameter.name)->type_name(parameter.value);
  option->description(parameter.help)->take_all();
  if (parameter.help.empty()) {
    option->group("");
  }
}

std::string overview(const std::vector<Command>& commands) {
  CLI::App app("Divergences between probability distributions.");
  set_up_help(app, "relent COMMAND [ARGUMENTS]", overview_footer);
  declare(app, {.name = "--version", .help = "Show the version"});
  for (const Command& command : commands) {
    app.add_subcommand(command.name, command.summary)->group("Commands");
  }
  return app.help();
}

std::string command_help(const Command& command) {
  std::string footer = "Examples:";
  for (const std::string& example : command.examples) {
    footer += "\n  relent " + command.name + " " + example;
  }
  CLI::App app(command.summary + ".");
  set_up_help(app, usage_line(command), footer);
  for (const Parameter& parameter : command.parameters) {
    declare(app, parameter);
  }
  return app.help();
}

// CLI11 returns both unknown options and negative numbers, such as -inf, as unparsed words.
bool looks_like_option(const std::string& word) {
  if (word.size() < 2 || word.front() != '-' ||
      (word[1] != '-' && std::isalpha(static_cast<unsigned char>(word[1])) == 0)) {
    return false;
  }
  try {
    detail::parse_number(word);
    return false;
  } catch (const std::invalid_argument&) {
    return true;
  }
}

[[noreturn]] void refuse_option(const Command& command, std::string_view word) {
  std::vector<std::string_view> known;
  for (const Parameter& parameter : command.parameters) {
    if (is_option(parameter) && !parameter.help.empty()) {
      known.emplace_back(parameter.name);
    }
  }
  known.emplace_back("--help");
  throw std::invalid_argument(
      detail::unknown_name_message("option", word.substr(0, word.find('=')), known));
}

Arguments collect_arguments(const Command& command, const CLI::App& app) {
  Arguments arguments;
  for (const std::string& word : app.remaining()) {
    if (word == "--") {
      continue;
    }
    if (looks_like_option(word)) {
      refuse_option(command, word);
    }
    arguments.repeated.push_back(word);
  }
  if (!arguments.repeated.empty() &&
      std::ranges::none_of(command.parameters, [](const Parameter& each) {
        return each.repeated && !is_option(each);
      })) {
    throw std::invalid_argument("unexpected argument " + quote(arguments.repeated.front()) +
                                "; a spec with spaces needs quotes, and the usage is " +
                                usage_line(command));
  }
  for (const Parameter& parameter : command.parameters) {
    const std::vector<std::string>& values = parameter.repeated && !is_option(parameter)
                                                 ? arguments.repeated
                                                 : app.get_option(parameter.name)->results();
    if (values.empty() && parameter.required) {
      throw std::invalid_argument(parameter.name + " is missing; the usage is " +
                                  usage_line(command));
    }
    if (values.size() > 1 && !parameter.repeated) {
      throw std::invalid_argument(parameter.name + " is given more than once: " + quote(values[0]) +
                                  " and " + quote(values[1]));
    }
    if (!values.empty()) {
      arguments.given.emplace(parameter.name, values.front());
      arguments.lists.emplace(parameter.name, values);
    }
  }
  return arguments;
}

void run_command(const Command& command, std::vector<std::string> reversed_words, Team* team) {
  CLI::App app;
  app.allow_extras();
  for (const Parameter& parameter : command.parameters) {
    // A positional with many values would split [1, 2] at the comma.
    if ((is_option(parameter) || !parameter.repeated)) {
      declare(app, parameter);
    }
  }
  try {
    app.parse(reversed_words);
  } catch (const CLI::CallForHelp&) {
    print(command_help(command));
    return;
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(error.what());
  }
  Arguments arguments = collect_arguments(command, app);
  if (team != nullptr && command.runs_on_all_ranks && command.runs_on_all_ranks(arguments)) {
    arguments.team = team;
  } else if (team != nullptr && team->rank() > 0) {
    return;
  }
  command.run(arguments);
}

const Command& find_command(const std::vector<Command>& commands, std::string_view name) {
  std::vector<std::string_view> known;
  for (const Command& command : commands) {
    if (command.name == name) {
      return command;
    }
    known.emplace_back(command.name);
  }
  if (name.starts_with('-')) {
    constexpr std::array<std::string_view, 2> own{"--help", "--version"};
    throw std::invalid_argument("the command must come before its options: " +
                                detail::unknown_name_message("option", name, own));
  }
  known.insert(known.end(), {"--help", "--version"});
  throw std::invalid_argument(detail::unknown_name_message("command", name, known));
}

}  // namespace

std::string usage_line(const Command& command) {
  std::string usage = "relent " + command.name;
  for (const Parameter& parameter : command.parameters) {
    if (parameter.required) {
      usage += " " + parameter.name + (parameter.repeated ? "..." : "");
      usage += is_option(parameter) ? " " + parameter.value : "";
    } else if (!is_option(parameter)) {
      usage += " [" + parameter.name + "]";
    }
  }
  return is_option(command.parameters.back()) ? usage + " [OPTIONS]" : usage;
}

void dispatch(const std::vector<Command>& commands, const std::vector<std::string>& words,
              Team* team) {
  if (words.empty()) {
    throw std::invalid_argument("a command is missing\n\n" + overview(commands));
  }
  const std::string& first = words.front();
  if (first == "--version") {
    print("relent " + std::string(version()) + "\n");
  } else if (first == "--help" || first == "-h" || first == "help") {
    print(words.size() == 1 ? overview(commands) : command_help(find_command(commands, words[1])));
  } else {
    run_command(find_command(commands, first), {words.rbegin(), words.rend() - 1}, team);
  }
}

}  // namespace relent::cli
