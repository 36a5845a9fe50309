#include <doctest/doctest.h>
#include <sys/stat.h>

#include <thread>

#include "refusal.hpp"
#include "relent/continuous.hpp"
#include "support/scratch_folder.hpp"

namespace relent::test {
namespace {

TEST_CASE("a file may have a byte-order mark and CRLF") {
  ScratchFolder folder;
  const std::string path = folder.write("a b.txt", "\xEF\xBB\xBFgamma(\r\n  2.5,\r\n)\r\n");
  CHECK(parse_distribution("@" + path).spec() == Gamma(2.5).spec());
}

TEST_CASE("a long list keeps its order") {
  std::string text = "[\n";
  for (int i = 0; i < 100'000; ++i) {
    text += "normal(" + std::to_string(i) + "),\n";
  }
  ScratchFolder folder;
  const Side side = parse_side("@" + folder.write("list", text + "]"));
  REQUIRE(side.distributions().size() == 100'000);
  CHECK(side.distributions()[76'543].spec() == Normal(76'543).spec());
  CHECK(refusal("@" + folder.write("list", text + "  nromal]")) ==
        "unknown family 'nromal'; did you mean 'normal'? (item 100001 of the list, line 100002, "
        "column 3 of '" +
            folder.path("list") + "')");
}

TEST_CASE("a file that holds no spec is refused by name") {
  ScratchFolder folder;
  CHECK(refusal("@") == "'@' must be followed by the path of a spec file");
  CHECK(refusal("@" + folder.path("absent")) ==
        "cannot read the spec file '" + folder.path("absent") + "': No such file or directory");
  CHECK(refusal("@" + folder.path()).ends_with("Is a directory"));
  CHECK(refusal("@" + folder.write("empty", "")).find("the text is empty") != std::string::npos);
  const std::string loop = "@" + folder.path("loop");
  folder.write("loop", loop);
  CHECK(refusal(loop).starts_with("expected a number, a name or a list, but found '@"));
}

TEST_CASE("the size limit holds to the byte") {
  ScratchFolder folder;
  // The file is sparse, and its zeros are inside the comment.
  const std::string path = folder.write("large", "normal #");
  std::filesystem::resize_file(path, limits::spec_bytes);
  CHECK(refusal("@" + path) == "accepted");
  std::filesystem::resize_file(path, limits::spec_bytes + 1);
  CHECK(refusal("@" + path).ends_with("of 67108865 bytes is past the limit of 64 MiB"));
  CHECK(refusal(std::string(limits::spec_bytes + 1, ' ')).ends_with("past the limit of 64 MiB"));
}

TEST_CASE("a pipe is read, and an endless file is refused") {
  ScratchFolder folder;
  REQUIRE(mkfifo(folder.path("pipe").c_str(), 0600) == 0);
  const std::jthread writer([&] { folder.write("pipe", "laplace(1)"); });
  CHECK(parse_distribution("@" + folder.path("pipe")).spec() == Laplace(1).spec());
  CHECK(refusal("@/dev/zero") == "the spec file '/dev/zero' is past the limit of 64 MiB");
}

}  // namespace
}  // namespace relent::test
