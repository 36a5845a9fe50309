#include "program.hpp"

#include <exception>
#include <new>
#include <stdexcept>
#include <system_error>

#include "output.hpp"
#include "process.hpp"

namespace relent::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands = divergence_commands();
  commands.insert(commands.end(), {compare_command(), mi_command(), entropy_command(),
                                   study_command(), eval_command(), describe_command(),
                                   sample_command(), fit_command(), approximate_command()});
  return commands;
}

int run_program(const std::vector<std::string>& words, Team* team) {
  const auto run = [&] { dispatch(all_commands(), words, team); };
  try {
    prepare_process();
    if (team == nullptr) {
      run();
    } else {
      discard_output(team->rank() > 0);
      team->detail_together(run);
    }
    return was_interrupted() ? exit_status::interrupted : exit_status::success;
  } catch (const std::invalid_argument& error) {
    report(error.what());
    return exit_status::bad_input;
  } catch (const std::system_error& error) {
    // A reader such as `head` closes the pipe on purpose, so that gets no message.
    if (error.code() != std::errc::broken_pipe) {
      report(error.what());
    }
  } catch (const std::bad_alloc&) {
    report("out of memory");
  } catch (const std::exception& error) {
    report(error.what());
  }
  return exit_status::failure;
}

}  // namespace relent::cli
