#include "process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <initializer_list>

namespace relent::cli {
namespace {

std::atomic<const char*> unfinished_file = nullptr;
std::atomic<bool> deferring = false;
/// The time of the first SIGINT in milliseconds, or 0 if there has been none.
std::atomic<std::int64_t> first_interrupt = 0;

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

void on_interrupt(int number) {
  // `timeout` signals both the program and its group, which is one interrupt and not two.
  constexpr std::int64_t echo_milliseconds = 100;
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const std::int64_t now = 1 + std::int64_t{time.tv_sec} * 1000 + time.tv_nsec / 1'000'000;
  std::int64_t first = 0;
  if (deferring && first_interrupt.compare_exchange_strong(first, now)) {
    return;
  }
  if (!was_interrupted() || now - first_interrupt > echo_milliseconds) {
    clean_up_and_exit(number);
  }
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
  set_handler(SIGINT, on_interrupt);
  for (const int number : {SIGHUP, SIGQUIT, SIGTERM}) {
    // A signal that was ignored, as under nohup, stays ignored.
    if (std::signal(number, clean_up_and_exit) == SIG_IGN) {
      set_handler(number, SIG_IGN);
    }
  }
}

void remove_on_signal(const char* path) { unfinished_file = path; }

void defer_interrupt(bool on) { deferring = on; }

bool was_interrupted() { return first_interrupt != 0; }

}  // namespace relent::cli
