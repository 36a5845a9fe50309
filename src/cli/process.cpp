#include "process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace relent::cli {
namespace {

std::atomic<const char*> unfinished_file = nullptr;

void set_handler(int number, void (*handler)(int)) {
  static_cast<void>(std::signal(number, handler));
}

void clean_up_and_exit(int number) {
  if (const char* const path = unfinished_file.load()) {
    unlink(path);
  }
  if (number == SIGINT) {
    _exit(exit_status::interrupted);
  }
  set_handler(number, SIG_DFL);
  static_cast<void>(std::raise(number));
}

}  // namespace

void prepare_process() {
  // An output file would otherwise take the number of a closed stream, and with it the stream's
  // text. Writes to the read-only stand-in still fail.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", O_RDONLY);
    }
  }
  set_handler(SIGPIPE, SIG_IGN);
  set_handler(SIGXFSZ, SIG_IGN);
  set_handler(SIGINT, clean_up_and_exit);
  for (const int number : {SIGHUP, SIGQUIT, SIGTERM}) {
    // nohup's choice stands.
    if (std::signal(number, clean_up_and_exit) == SIG_IGN) {
      set_handler(number, SIG_IGN);
    }
  }
}

void remove_on_signal(const char* path) { unfinished_file = path; }

}  // namespace relent::cli
