#include "program.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace relent::test {

Program::Program(const Words& arguments, const std::string& shell) {
  Words words{"sh", "-c", shell, "sh", RELENT_PROGRAM};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv;
  for (std::string& word : words) {
    argv.push_back(word.data());
  }
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(
        &actions, stream, streams_.path(std::to_string(stream)).c_str(), O_WRONLY | O_CREAT, 0600);
  }
  const int error = posix_spawnp(&process_, "sh", &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(error == 0);
}

void Program::send_signal(int number) const { kill(process_, number); }

Outcome Program::finish() {
  int status = 0;
  REQUIRE(waitpid(process_, &status, 0) == process_);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          streams_.read(std::to_string(STDOUT_FILENO)),
          streams_.read(std::to_string(STDERR_FILENO))};
}

std::string output_of(const Words& arguments) {
  const Outcome outcome = Program(arguments).finish();
  CHECK(outcome.status == 0);
  CHECK(outcome.err == std::string());
  return outcome.out;
}

void check_refused(const Words& arguments, const std::string& cause) {
  const Outcome outcome = Program(arguments).finish();
  INFO("wanted: ", cause, "\ngot: ", outcome.err);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK(outcome.err.starts_with("relent: "));
  CHECK(contains(outcome.err, cause));
}

bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

std::vector<double> numbers_in(const std::string& lines) {
  std::vector<double> numbers;
  std::istringstream text(lines);
  for (std::string line; std::getline(text, line);) {
    char* end = nullptr;
    numbers.push_back(std::strtod(line.c_str(), &end));
    if (line.empty() || *end != '\0') {
      FAIL("not a number: ", line);
    }
  }
  return numbers;
}

}  // namespace relent::test
