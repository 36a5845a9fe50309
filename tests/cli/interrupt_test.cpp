#include <doctest/doctest.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "program.hpp"

namespace relent::test {
namespace {

/// A terminal for the program's stderr. Its progress bar shows that the work has begun.
class Terminal {
 public:
  Terminal() : master_(posix_openpt(O_RDWR | O_NOCTTY)) {
    REQUIRE_MESSAGE(master_ >= 0, "SKIPPED: there is no pseudo-terminal, as in a bare chroot");
    REQUIRE(unlockpt(master_) == 0);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { close(master_); }

  [[nodiscard]] std::string shell() const {
    std::array<char, 64> name{};
    REQUIRE(ptsname_r(master_, name.data(), name.size()) == 0);
    return R"(exec "$@" 2>)" + std::string(name.data());
  }

  /// Whether `wanted` is written before the program ends or falls silent for a minute.
  [[nodiscard]] bool shows(const std::string& wanted) const {
    std::string text;
    pollfd waiting{.fd = master_, .events = POLLIN, .revents = 0};
    for (char c = 0; !text.ends_with(wanted); text += c) {
      if (poll(&waiting, 1, 60'000) != 1 || read(master_, &c, 1) != 1) {
        return false;
      }
    }
    return true;
  }

 private:
  int master_;
};

Words endless_estimate() {
  return {"kl", "normal", "laplace", "--method", "mc", "--samples", "1e13", "--threads", "1"};
}

/// The standard output of a program that is interrupted once its progress bar shows.
std::string output_after_interrupt(const Words& arguments) {
  const Terminal terminal;
  Program program(arguments, terminal.shell());
  CHECK(terminal.shows("\r[........................] 0%, "));
  program.send_signal(SIGINT);
  CHECK(terminal.shows("    \r"));
  const Outcome outcome = program.finish();
  CHECK(outcome.status == 130);
  return outcome.out;
}

TEST_CASE("an interrupt prints the estimate so far") {
  const std::string text = output_after_interrupt(endless_estimate());
  CHECK(text.starts_with("0.07"));
  CHECK(contains(text, "\nwarning interrupted: "));
}

TEST_CASE("an interrupt prints the finished rows of a study, and leaves the old plot") {
  ScratchFolder folder;
  const std::string text = output_after_interrupt(
      {"study", "kl", "normal", "laplace", "--samples", "1e12", "--repeats", "2", "--threads", "1",
       "--json", "--plot", folder.write("a.svg", "old")});
  CHECK(contains(text, R"({"method":"qmc","n_samples":64,)"));
  CHECK(contains(text, R"("code":"interrupted")"));
  CHECK(folder.read("a.svg") == "old");
  CHECK(folder.count_files() == 1);
}

TEST_CASE("a second interrupt ends a program that cannot print") {
  std::array<int, 2> full_pipe{};
  REQUIRE(pipe2(full_pipe.data(), O_NONBLOCK) == 0);
  while (write(full_pipe[1], "x", 1) == 1) {
  }
  const Terminal terminal;
  Program program(endless_estimate(),
                  terminal.shell() + " >/dev/fd/" + std::to_string(full_pipe[1]));
  CHECK(terminal.shows("%"));
  program.send_signal(SIGINT);
  CHECK(terminal.shows("    \r"));
  // Signals that come together count as one.
  std::this_thread::sleep_for(std::chrono::milliseconds(150));
  program.send_signal(SIGINT);
  CHECK(program.finish().status == 130);
  close(full_pipe[0]);
  close(full_pipe[1]);
}

TEST_CASE("short work shows no progress bar") {
  const Terminal terminal;
  Program program({"kl", "normal", "normal"}, terminal.shell());
  CHECK(program.finish().status == 0);
  CHECK_FALSE(terminal.shows("\r"));
}

}  // namespace
}  // namespace relent::test
