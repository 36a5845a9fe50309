#include "process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <exception>
#include <initializer_list>
#include <new>
#include <string_view>

namespace relent::cli {
namespace {

std::atomic<const char*> unfinished_file = nullptr;
std::atomic<bool> ran_out_of_memory = false;
std::atomic<bool> deferring = false;
/// The time of the first SIGINT in milliseconds, or 0 if there has been none.
std::atomic<std::int64_t> first_interrupt = 0;

void set_handler(int number, void (*handler)(int)) {
  static_cast<void>(std::signal(number, handler));
}

void remove_unfinished_file() {
  if (const char* const path = unfinished_file.load()) {
    unlink(path);
  }
}

void clean_up_and_exit(int number) {
  remove_unfinished_file();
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

const std::terminate_handler usual_terminate = std::get_terminate();

/// Memory can run out where nothing may be thrown, as in a destructor, or with no room left for the
/// exception itself.
[[noreturn]] void on_terminate() {
  remove_unfinished_file();
  if (ran_out_of_memory) {
    constexpr std::string_view message = "relent: out of memory\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
    _exit(exit_status::failure);
  }
  usual_terminate();
  std::abort();
}

constexpr std::size_t reserved_stack = 1 << 19;

/// A stack that has to grow when the address space is full ends the program by SIGSEGV, so it is
/// grown at the start, by more than any command needs.
[[gnu::noinline]] void reserve_stack() {
  std::array<char, reserved_stack> room;
  *static_cast<volatile char*>(room.data()) = 0;
}

void prepare_for_lack_of_memory() {
  if (rlimit stack{}; getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur > 2 * reserved_stack) {
    reserve_stack();
  }
  std::set_new_handler([] {
    ran_out_of_memory = true;
    throw std::bad_alloc();
  });
  std::set_terminate(on_terminate);
  // OpenMP prints a message and calls exit(1) if it has no memory for a thread.
  static_cast<void>(std::atexit(remove_unfinished_file));
}

}  // namespace

void prepare_process() {
  prepare_for_lack_of_memory();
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
