// Tables as samplers, instruments and archives write them.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "cli/tables/sample_file.hpp"
#include "program.hpp"

namespace relent::test {
namespace {

/// What `fit` makes of a file, as the spec and then the warnings.
std::string fitted(const std::string& contents, const Words& options,
                   const std::string& family = "normal") {
  ScratchFolder folder;
  Words arguments{"fit", folder.write("table", contents), family};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const Outcome outcome = Program(arguments).finish();
  return outcome.out + outcome.err;
}

const char* const of_one_and_three = "normal(loc=2, scale=1)";

TEST_CASE("the layouts of archives and samplers give the plain table's fit") {
  for (const char* contents :
       {"load,kind\n1,a\n?,b\n3,a\n",
        "% note\n@relation r\n@attribute load real\n@ATTRIBUTE kind {a}\n@data\n1,a\n3,a\n",
        ",load\n,$F$\n0,1\n1,3\n", "# note\nsite\tload\tcode\n5s\t8s\t3s\nX\t1\t\nX\t3\t\n",
        "# model\nlp__,energy__,load\n# Adaptation terminated\n-1,7,1\n-2,8,3\n"}) {
    const std::string text = fitted(contents, {});
    CHECK_MESSAGE(contains(text, of_one_and_three), text);
  }
  CHECK(contains(fitted("1,?,a\n3,5,b\n", {"--columns", "1"}), of_one_and_three));
  CHECK(contains(fitted("load\n$F$\n1\n3\n", {}), "lines_skipped"));
  CHECK(contains(fitted("lp__,load\n1,7\n3,9\n", {"--columns", "lp__"}), of_one_and_three));
}

TEST_CASE("a title that passes for names does not hide the order of the columns") {
  ScratchFolder folder;
  const std::string p = folder.write("p", "Trial loads\nx y\n1 2\n3 4\n");
  for (const char* q : {"y x\n2 1\n4 3\n", "Trial loads\ny x\n2 1\n4 3\n"}) {
    const auto both = cli::read_sample_files(p, folder.write("q", q));
    CHECK(both[0].values == both[1].values);
  }
}

TEST_CASE("--weights takes a column out of the data, and one left unused is reported") {
  const std::string table = "# weight x\n1e-200 0\n3e-200 4\n0 9\n";
  CHECK(contains(fitted(table, {"--weights", "weight"}), "normal(loc=3, scale=1.73205"));
  CHECK(contains(fitted(table, {"--columns", "x"}), "weights_unused"));
  CHECK(contains(fitted(table, {"--weights", "mass"}), "'mass'"));
  CHECK(contains(fitted("w,x\n1,0\n-1,4\n", {"--weights", "w"}), "'w'"));
}

TEST_CASE("--missing matches words by spelling and numbers by value") {
  CHECK(contains(fitted("x\n1\n-9.990\nlost\n3\n", {"--missing=-9.99", "--missing", "lost"}),
                 of_one_and_three));
  std::string table = "depth\n";
  for (int i = 0; i < 200; ++i) {
    table += i % 4 == 0 ? "-9.99\n" : std::to_string(1 + i * 0.0137) + "\n";
  }
  const std::string text = fitted(table, {});
  CHECK(contains(text, "point_mass"));
  CHECK(contains(text, "'depth'"));
}

TEST_CASE("--columns and --exclude take ranges") {
  const std::string table = "a,b,c,d\n5,6,7,1\n8,7,6,3\n";
  CHECK(contains(fitted(table, {"--exclude", "1-3"}), of_one_and_three));
  CHECK(contains(fitted(table, {"--columns", "2-4", "--exclude", "b,c"}), of_one_and_three));
  CHECK(contains(fitted(table, {"--exclude", "e"}), "'e'"));
  CHECK(contains(fitted("1-2,b,c\n1,5,6\n3,7,9\n", {"--columns", "1-2"}), of_one_and_three));
}

TEST_CASE("a column of text that is chosen holds categories") {
  ScratchFolder folder;
  std::string p = "colour\n";
  std::string q = "colour\n";
  for (int i = 0; i < 100; ++i) {
    p += "red\nred\nred\nblue\n";
    q += "Blue\nBlue\nBlue\nRed\n";
  }
  const auto result = nlohmann::json::parse(output_of(
      {"tv", folder.write("p", p), folder.write("q", q), "--columns", "colour", "--json"}));
  CHECK(result["method"] == "counts");
  CHECK(result["value"].get<double>() == doctest::Approx(0.5).epsilon(0.01));
  CHECK(contains(fitted(p, {"--columns", "colour"}), "'colour'"));
}

TEST_CASE("a .npy of three axes is chains by draws by columns, and any byte but 0 is true") {
  ScratchFolder folder;
  const auto read = [&](const std::string& type, const std::string& order) {
    const std::string header =
        "{'descr': '" + type + "', 'fortran_order': " + order + ", 'shape': (2, 2, 2), }\n";
    return cli::read_sample_file(folder.write("array", std::string("\x93NUMPY\1\0", 8) +
                                                           static_cast<char>(header.size()) + '\0' +
                                                           header +
                                                           std::string("\0\1\2\3\4\5\6\xFF", 8)))
        .values;
  };
  CHECK(read("|u1", "False") == std::vector<double>{0, 1, 2, 3, 4, 5, 6, 255});
  CHECK(read("|u1", "True") == std::vector<double>{0, 4, 2, 6, 1, 5, 3, 255});
  CHECK(read("|b1", "False") == std::vector<double>{0, 1, 1, 1, 1, 1, 1, 1});
}

TEST_CASE("a binary format is refused by name") {
  CHECK(contains(fitted("PK\3\4 arr_0.npy", {}), "npz"));
  CHECK(contains(fitted("PK\3\4 [Content_Types].xml", {}), "xlsx"));
  CHECK(contains(fitted("PAR1\x15\4", {}), "Parquet"));
  CHECK(contains(fitted("\x1F\x8B\x08", {}), "gzip"));
}

}  // namespace
}  // namespace relent::test
