#include <doctest/doctest.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "program.hpp"
#include "relent/continuous.hpp"

namespace relent::test {
namespace {

namespace fs = std::filesystem;

Words sample_to(const std::string& path, const std::string& samples = "3") {
  return {"sample", "gamma(2.5)", "--samples", samples, "--seed", "7", "--output", path};
}

std::vector<double> csv_values(const std::string& text) {
  REQUIRE(text.starts_with("x\n"));
  return numbers_in(text.substr(2));
}

TEST_CASE("CSV holds the numbers of one rvs call, across chunks") {
  CHECK(csv_values(output_of({"sample", "gamma(2.5)", "--samples", "1e4", "--seed", "7"})) ==
        Gamma(2.5).rvs(10'000, 7));
}

TEST_CASE("a fresh seed is reported on stderr") {
  const Outcome outcome = Program({"sample", "normal", "--samples", "5"}).finish();
  const std::string prefix = "relent: seed ";
  REQUIRE(outcome.err.starts_with(prefix));
  CHECK(csv_values(outcome.out) == Normal().rvs(5, std::stoull(outcome.err.substr(prefix.size()))));
}

TEST_CASE("the extension chooses NumPy's format, in any case") {
  const ScratchFolder folder;
  CHECK(output_of(sample_to(folder.path("draws.NpY"), "5000")).empty());
  const std::string bytes = folder.read("draws.NpY");
  std::string header("\x93NUMPY\x01\x00\x76\x00", 10);
  header += "{'descr': '<f8', 'fortran_order': False, 'shape': (5000,), }";
  header.resize(127, ' ');
  REQUIRE(bytes.size() == 128 + 5000 * sizeof(double));
  CHECK(bytes.substr(0, 128) == header + "\n");
  std::vector<double> values(5000);
  std::memcpy(values.data(), &bytes[128], bytes.size() - 128);
  CHECK(values == Gamma(2.5).rvs(5000, 7));
  CHECK(folder.count_files() == 1);
}

TEST_CASE("a link stays a link, and its target keeps its permissions") {
  ScratchFolder folder;
  const auto permissions = static_cast<fs::perms>(0640);
  fs::permissions(folder.write("old.csv", "old"), permissions);
  for (const std::string target : {"old.csv", "new.csv"}) {
    const std::string link = folder.path("link to " + target);
    fs::create_symlink(target, link);
    CHECK(Program(sample_to(link), R"(umask 022; exec "$@")").finish().status == 0);
    CHECK(fs::is_symlink(link));
    CHECK(csv_values(folder.read(target)) == Gamma(2.5).rvs(3, 7));
  }
  CHECK(fs::status(folder.path("old.csv")).permissions() == permissions);
  CHECK(fs::status(folder.path("new.csv")).permissions() == static_cast<fs::perms>(0644));
}

TEST_CASE("streams are written in place") {
  const std::string csv = output_of(sample_to("-"));
  CHECK(csv_values(csv).size() == 3);
  CHECK(Program(sample_to("/dev/stdout"), R"(echo before; "$@"; echo after)").finish().out ==
        "before\n" + csv + "after\n");
  CHECK(Program(sample_to("/dev/stdout"), R"("$@" | cat)").finish().out == csv);

  const ScratchFolder folder;
  const std::string pipe = folder.path("pipe");
  const std::string script = "mkfifo '" + pipe + "'; \"$@\" & cat '" + pipe + "'; wait";
  CHECK(Program(sample_to(pipe), script).finish().out == csv);
  CHECK(fs::is_fifo(pipe));
}

TEST_CASE("a reader that leaves early ends the program quietly with status 1") {
  const Outcome outcome =
      Program(sample_to("-", "1e13"), R"({ "$@"; echo $? >&2; } | head -n 1)").finish();
  CHECK(outcome.out == "x\n");
  CHECK(outcome.err == "1\n");
}

TEST_CASE("with stderr closed, the seed does not land in the file") {
  const ScratchFolder folder;
  const Words arguments{"sample", "normal", "--samples", "2", "--output", folder.path("a.csv")};
  CHECK(Program(arguments, R"(exec "$@" 2>&-)").finish().status == 0);
  CHECK(csv_values(folder.read("a.csv")).size() == 2);
}

TEST_CASE("a run that does not finish leaves the old file and nothing else") {
  ScratchFolder folder;
  const std::string path = folder.write("draws.csv", "old");
  const auto status_after = [&](int signal) {
    Program program(sample_to(path, "1e8"));
    for (int waits = 0; folder.count_files() < 2 && waits < 30'000; ++waits) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    program.send_signal(signal);
    return program.finish().status;
  };
  SUBCASE("interrupt") { CHECK(status_after(SIGINT) == 130); }
  SUBCASE("termination") { CHECK(status_after(SIGTERM) == -SIGTERM); }
  SUBCASE("no room") {
    const Outcome outcome = Program(sample_to(path, "1e5"), R"(ulimit -f 8; exec "$@")").finish();
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, "cannot write to '" + path + "'"));
  }
  CHECK(folder.read("draws.csv") == "old");
  CHECK(folder.count_files() == 1);
}

TEST_CASE("bad input") {
  const ScratchFolder folder;
  check_refused({"sample", "normal"}, "--samples is missing");
  check_refused(sample_to(folder.path("a.csv"), "0"), "--samples: the value must be at least 1");
  check_refused(sample_to(folder.path("absent/a.csv")), "--output: cannot write to '");
  check_refused(sample_to(folder.path()), "Is a directory");
  check_refused(sample_to(""), "--output: cannot write to ''");
  CHECK(folder.count_files() == 0);
}

}  // namespace
}  // namespace relent::test
