#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "cli/tables/sample_file.hpp"
#include "program.hpp"

namespace relent::test {
namespace {

using namespace std::string_literals;
using Values = std::vector<double>;

cli::SampleTable read(const std::string& text, const std::string& columns = "") {
  return cli::read_sample_bytes(
      text, "'t'", {.columns = columns.empty() ? Words() : cli::parse_columns(columns)});
}

std::string warnings_of(const cli::SampleTable& table) {
  std::string text;
  for (const Warning& warning : table.warnings) {
    text += warning.code + ": " + warning.message + "\n";
  }
  return text;
}

std::string refusal_of(const std::string& text, const std::string& columns = "") {
  try {
    return "accepted, with " + std::to_string(read(text, columns).n_rows()) + " rows";
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

void check_all(const Words& texts, const Words& names, const Values& values) {
  for (const std::string& text : texts) {
    INFO(text);
    CHECK_NOTHROW({
      const cli::SampleTable table = read(text);
      CHECK(table.names == names);
      CHECK(table.values == values);
    });
  }
}

std::string repeat(const std::string& text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) {
    result += text;
  }
  return result;
}

const Values two_columns{1.5, -2, 1234.25, 4};

TEST_CASE("a table with a header reads the same however it was saved") {
  check_all({"x,y\n1.5,-2\n1234.25,4\n",
             "\uFEFFx,y\r\n1.5,-2\r\n1234.25,4",
             "x,y\r1.5,-2\r1234.25,4\r",
             "\uFEFF\"x\",\"y\"\n\"1.5\",\"-2\"\n\"1234.25\",\"4\"\n",
             " x , y \n 1.5 ,\t-2\n\u00A01234.25, \"4\" \n",
             "x\ty\n1.5\t-2\n1234.25\t4\n",
             "x\ty\n1.5\t\t-2\n1234.25\t4\n",
             "x\ty\n1,5\t-2\n1234,25\t4\n",
             "  x   y\n1.5  -2\n1234.25 \t 4 \n",
             "x y\n--- ---\n1,5 -2\n1234,25 4\n",
             "x;y\n1,5;-2\n1.234,25;4\n",
             "x;y\n1,5;\u22122\n1\u202F234,25;4\n",
             "x,y\n\"1,5\",-2\n\"1234,25\",4\n",
             "x,y\n+15e-1,-2.\n\"1,234.25\",0.4D+01\n",
             "| x | y |\n|---|---|\n| 1.5 | -2 |\n| 1234.25 | 4 |\n",
             "sep=;\nx;y\n1,5;-2\n1234,25;4\n",
             "x,y,\n1.5,-2,\n,,\n\n  \n1234.25,4,\n,,\n",
             "x,y\n1.5,-2,\n1234.25,4,\n",
             "# it's \"new\nx,y\n# 7,8\n1.5,-2\n  # more\n1234.25,4\n",
             "# x,y\n1.5,-2\n1234.25,4\n",
             "# about\n# x y\n1.5,-2\n1234.25,4\n",
             "Loads\nx,y\n1.5,-2\n1234.25,4\n",
             "Loads, March\nx,y\n1.5,-2\n1234.25,4\n",
             "Run 7, 2024\nx,y\n1.5,-2\n1234.25,4\n",
             "\"Loads\" of 1, 2; 3\n\nx;y\n1,5;-2\n1234,25;4\n",
             "Run 7 of 2024\nx y\n1.5 -2\n1234.25 4\n",
             "Loads,\nRows,2\n,\nx,y\n1.5,-2\n1234.25,4\n",
             "x,y\nkN,m/s\n1.5,-2\n1234.25,4\n",
             "Group,\nx,y\n1.5,-2\n1234.25,4\n",
             "x,y\n1.5,-2\n\uFEFFx,y\n1234.25,4\n",
             ",x,y\n0,1.5,-2\n1,1234.25,4\n",
             "\"x\" \"y\"\n\"7\" 1.5 -2\n\"3\" 1234.25 4\n",
             "x\ty\n1\t1.5\t-2\n2\t1234.25\t4\n",
             "day,x,y\n31 Jan 2024,1.5,-2\n1 Feb 2024,1234.25,4\n",
             "x,note,y\n1.5,\"a, \"\"b\"\"\n# c\",-2\n1234.25,5\" pipe,4\n",
             "x,list,y\n1.5,1;2;3,-2\n1234.25,4;5;6,4\n",
             "x,y,tag\n1.5,-2,a;1\n1234.25,4,a;2\n",
             "x y tag\n1.5 -2 a;1\n1234.25 4 a;2\n",
             "x y day\n1,5 -2 \"Jan 1, 2024\"\n1234,25 4 \"Jan 2, 2024\"\n",
             "Test 3, 12, 2024\nid,x,y\na,1.5,-2\nb,1234.25,4\n",
             "Rows,2,\nid,x,y\na,1.5,-2\nb,1234.25,4\n",
             "x,y\nNA,1\n1.5,-2\n2,\nn/a,nULL\n1234.25,4\n#N/A,1\n-nan,NaN\n"},
            {"x", "y"}, two_columns);
}

TEST_CASE("a table without a header reads the same however it was saved") {
  check_all({"1.5,-2\n1234.25,4\n", "1,5;-2\n1234,25;4\n", "1,5 -2\n1234,25 4\n",
             "1.5 \t-2 \n1234.25 \t4 \n", "1.5\t\t-2\n1234.25\t4\n", "1.5,\t-2\n1234.25,\t4\n",
             "run 1\t1.5\t-2\nrun 2\t1234.25\t4\n", "1 Jan 2024; 1.5; -2\n2 Jan 2024; 1234.25; 4\n",
             "Loads\n1.5,-2\n1234.25,4\n", "2024-01-05 12:00,1.5,-2\n2024-01-06 13:00,1234.25,4\n",
             ",0,1\n0,1.5,-2\n1,1234.25,4\n", "\"1.5\",\"-2\"\n\"1234.25\",\"4\"\n"},
            {"", ""}, two_columns);
  CHECK(read("0,1\n" + repeat("1.5,2.5\n", 30)).n_rows() == 30);
  CHECK(read("Load (kN)  Span\n1.5  2.5\n").names == Words{"Load (kN)", "Span"});
  CHECK(read("0,1\n1.5,2.5\n").n_rows() == 2);
  CHECK(read("t,400,500\n" + repeat("0.5,1.5,2.5\n", 30), "500").values == Values(30, 2.5));
}

TEST_CASE("a comma in a single column is told from a separator") {
  check_all({"x\n1,5\n2,25\n", "Loads, March\nx\n1,5\n2,25\n", "x\n\"1,5\"\n\"2,25\"\n",
             "x;\n1,5;\n2,25;\n", "Run 7\n\nx\n1.5\n\"\"\n2.25\n", "# x\n1.5\n2.25\n",
             "x\n(kN)\n1.5\n2.25\n", "x\n１．５\n2.25\n"},
            {"x"}, {1.5, 2.25});
  check_all({"1,5\n2,05\n3\n"}, {""}, {1.5, 2.05, 3});
  check_all({"Load (kN)\n1,234.5\n950.5\n"}, {"Load (kN)"}, {1234.5, 950.5});
  check_all({"x,y\n1,5\n2,05\n", "# x,y\n1,5\n2,5\n", "x, y\n1, 5\n2, 5\n"}, {"x", "y"},
            {1, 5, 2, 5});
  check_all({"sep=,\n1,5\n2,5\n", "1, 5\n2, 5\n", "1,5.0\n2,5\n"}, {"", ""}, {1, 5, 2, 5});
}

TEST_CASE("three digits after a mark follow the rest of the file") {
  check_all({"x;y\n1,234;2\n0,5;3\n", "x;y\n1.234;2\n0.5;3\n"}, {"x", "y"}, {1.234, 2, 0.5, 3});
  check_all({"x;y\n1,234;2\n", "x;y\n1.234;2\n", "x,y\n1.234,2\n"}, {"x", "y"}, {1.234, 2});
  check_all({"x;y\n1.234;0,5\n950;2\n", "x,y\n\"1,234\",0.5\n950,2\n"}, {"x", "y"},
            {1234, 0.5, 950, 2});
  CHECK(read("x;y\n1.234;0,5\n950;2\n", "x").values == Values{1234, 950});
}

TEST_CASE("what is left out is reported") {
  CHECK(warnings_of(read("Title\n\nx,y,\n# note\n1.5,2,\n,,\n")).empty());
  CHECK(warnings_of(read(",day,x,none\n0,Mon,1.5,\n1,Tue,NA,\n2,,2.5,\n")) ==
        "rows_skipped: 't': skipped 1 row with a missing value, the first on line 3\n"
        "columns_skipped: 't': left out columns 1 (row labels), 'day' (text), 'none' (empty)\n");
  CHECK(warnings_of(read("x,y\n1.5,NA\n2.5,word\n", "x")).empty());
  CHECK(contains(warnings_of(read("x\noops\n1.5\n")), "lines_skipped: 't': took line 1 "));
  CHECK(contains(warnings_of(read("id,x\na,1.5\n#b,2.5\n")), "lines_skipped: 't': took line 3 "));
}

TEST_CASE("columns are chosen by name or number") {
  const std::string text = "t,T,\"a,b\",Span ,2024,t2,t2\n1.5,2.5,3.5,4.5,5.5,6.5,7.5\n";
  CHECK(read(text, "T, t,\"a,b\",SPAN,7,2024").values == Values{2.5, 1.5, 3.5, 4.5, 7.5, 5.5});
  for (const auto& [columns, cause] : std::vector<std::pair<std::string, std::string>>{
           {"spam", "'t': unknown column 'spam'; did you mean 'Span'?"},
           {"0", "unknown column 0; they go from 1 to 7"},
           {"8", "unknown column 8"},
           {"t2", "'t2' is ambiguous: it may be number 6 or 7"},
           {"t,1", "column 't' is chosen twice"},

           {"t,", "must be names or numbers"}}) {
    const std::string message = refusal_of(text, columns);
    CHECK_MESSAGE(contains(message, cause), message);
  }
}

TEST_CASE("a bad or ambiguous table is refused with the line and the cause") {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "'t': the file is empty"},
           {"# x\n\n", "the file is empty"},
           {"x,y\n", "line 1: there are no rows of numbers"},
           {"x\n1\n2\nabc\n3\n", "'t', line 4: 'abc' in column 'x' is not a number"},
           {"1\n2\nabc\n3\n", "line 3: 'abc' in column 1 is not a number"},
           {"1\n2\n\nabc\n3\n", "line 4: 'abc'"},
           {"x\n1.5x\n2\n3\n", "line 2: '1.5x'"},
           {"1.5x\n2\n3\n", "line 1: '1.5x'"},
           {"x,y\r\nabc,1.5\r\n2,3\r\n4,5\r\n", "line 2: 'abc'"},
           {"x,y\n1.5,2\n#DIV/0!,3\n", "line 3: '#DIV/0!'"},
           {"x,y\n1.5,2\ny,x\n3,4\n", "line 3: 'y'"},
           {"x\n1\n\x1b[1m\n", R"('\x1b[1m')"},
           {"abc,1.5\n2.5,3\n4,5\n", "line 1: 'abc,1.5' is ambiguous"},
           {"2019,2020\n" + repeat("1.5,2.5\n", 30), "line 1: '2019,2020' is ambiguous"},
           {"x\n1\n-inf\n", "line 3: '-inf' in column 'x' is not a finite number"},
           {"x\n1\n1e999\n", "line 3: '1e999' in column 'x' is not a finite number"},
           {"x,y\n1,2\n3\n4\n", "line 3: the row '3' has 1 cell, but the table has 2 columns"},
           {"x,y\n1,2\n3,4,5\n", "line 3: the row '3,4,5' has 3 cells"},
           {"1.5,2\n3,4,5\n6,7,8\n", "line 1: the row '1.5,2' has 2 cells"},
           {"x\ty\n1\t2\n3\n4\t5\n", "line 3: the row '3' has 1 cell"},
           {"x y\n1 2\n3\n4 5\n", "line 3: the row '3' has 1 cell"},
           {"id,x\n1,2,5\n2,3,75\n", "line 2: the row has 3 cells, but the header on line 1 has 2"},
           {"x,y\n1.5,2\n3,4\nSource: a survey\n", "line 4: the row 'Source: a survey'"},
           {"id,x\na,1.5\nb,2\nTotal,3.5\n", "line 4: 'Total,3.5' looks like a summary"},
           {"1,5\n2,25\n", "line 1: '1,5' is ambiguous"},
           {"1.5 a;1\n2.5 a;2\n", "line 2: '2.5 a;2' is ambiguous"},
           {"3;Jan 1, 2024\n8;Jan 2, 2024\n", "separated by ',' or by ';'"},
           {"Length, mm\n1,5\n2,25\n", "line 2: '1,5' is ambiguous"},
           {"x\n1,234\n950\n", "line 2: '1,234' is ambiguous"},
           {"x;y\n1.234;1\n9;2\n", "line 2: '1.234' is ambiguous"},
           {"x\n1.234\n950\n", "line 2: '1.234' is ambiguous"},
           {"x;y\n1,5;1\n2.125;2\n", "line 3: '2.125' is ambiguous"},
           {"x\n1.5\n2.5\n3,5\n", "line 4: '3,5' has another decimal mark than '1.5' on line 2"},
           {"x,y\n1.5,a\n2,\"b\n3,c\n", "line 3: a quote is opened and not closed"},
           {"x,y\n1.5,NA\nNA,2\n", "every row has a missing value"},
           {"x,y\n1.5,a\n2,caf\xE9\n", "line 3: this is not UTF-8"},
           {"\xFF\xFEx\0\n\0"s, "line 1: this is not UTF-8"},
           {"1\0\n\0"s, "line 1: this is not UTF-8"},
           {repeat("1.5 ", 10'001), "10001 columns are past the limit of 10000"},
           {std::string(5 << 20, '1'), "line 1: the line is past the limit of 4 MiB"}}) {
    const std::string message = refusal_of(text);
    const std::string report = text.substr(0, 60) + "\ngave " + message;
    CHECK_MESSAGE(contains(message, cause), report);
  }
}

TEST_CASE("lines are counted across the reader's blocks") {
  for (const std::string header : {"x", "xx", "xxx"}) {
    CHECK(contains(refusal_of(header + repeat("\r\n1", 30'000) + "\r\nend"), "line 30002: 'end'"));
  }
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                const std::string& fortran = "False", char version = 1) {
  const std::string dict =
      "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(dict.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + dict + data;
}

TEST_CASE("every kind of .npy element is read in either byte order") {
  for (const auto& [type, bytes, value] : std::vector<std::tuple<std::string, std::string, double>>{
           {"f8", "\xC0\x04\0\0\0\0\0\0"s, -2.5},
           {"f4", "\xC0\x20\0\0"s, -2.5},
           {"f2", "\xC1\0"s, -2.5},
           {"f2", "\0\x03"s, 0x3p-24},
           {"i8", "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFE", -2},
           {"i4", "\xFF\xFF\xFF\xFE", -2},
           {"i2", "\xFF\xFE", -2},
           {"i1", "\xFE", -2},
           {"u8", "\x80\0\0\0\0\0\0\0"s, 0x1p63},
           {"u4", "\x80\0\0\0"s, 0x1p31},
           {"u2", "\xFF\xFE", 65534},
           {"u1", "\xFE", 254},
           {"b1", "\x01", 1}}) {
    CHECK(read(npy(">" + type, "(1,)", bytes)).values == Values{value});
    CHECK(read(npy("<" + type, "(1,)", {bytes.rbegin(), bytes.rend()})).values == Values{value});
  }
}

TEST_CASE("a .npy file's version, order and missing values") {
  CHECK(read(npy("|u1", "(2, 3)", "\1\2\3\4\5\6", "False", 2), "3,1").values == Values{3, 1, 6, 4});
  CHECK(read(npy("|u1", "(2, 3)", "\1\4\2\5\3\6", "True", 3), "3,1").values == Values{3, 1, 6, 4});
  CHECK(warnings_of(read(npy(">f2", "(2,)", "\x3C\0\x7E\0"s))) ==
        "rows_skipped: 't': skipped 1 row with a missing value, the first in row 2\n");
}

TEST_CASE("a bad .npy file is refused") {
  const std::string whole = npy("|u1", "(2,)", "\1\2");
  for (std::size_t size = 6; size < whole.size(); ++size) {
    CHECK(contains(refusal_of(whole.substr(0, size)), "'t': the .npy file is truncated"));
  }
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {whole + whole, "more bytes follow"},
           {npy(">f2", "(1,)", "\x7C\0"s), "the value in row 1 of column 1 is not a finite number"},
           {npy("<c16", "(1,)", ""), "type is '<c16'"},
           {npy("|O", "(1,)", ""), "type is '|O'"},
           {npy("|u1", "()", "\1"), "0 dimensions"},
           {npy("|u1", "(1, 1, 1, 1)", "\1"), "4 dimensions"},
           {npy("|u1", "(0, 2)", ""), "empty"},
           {npy("|u1", "(-1,)", ""), "no valid 'shape'"},
           {npy("|u1", "(268435457,)", ""), "past the limit of 2^28"},
           {npy("|u1", "(99999999999999999999, 4294967296)", ""), "past the limit of 2^28"},
           {npy("|u1", "(1,)", "\1", "0"), "no valid 'fortran_order'"},
           {npy("|u1", "(1,)", "\1", "False", 4), "version 4"}}) {
    const std::string message = refusal_of(bytes);
    CHECK_MESSAGE(contains(message, cause), message);
  }
}

TEST_CASE("the columns of two files are paired") {
  ScratchFolder folder;
  const std::string first = folder.write("a", "day,x,y,z\nMon,1.5,2.5,3.5\n");
  const auto second_of = [&](const std::string& text, const Words& columns = {}) {
    return cli::read_sample_files(first, folder.write("b", text), {.columns = columns})[1];
  };
  CHECK(second_of("Z, X ,y\n3,1,2\n6,4,5\n").values == Values{1, 2, 3, 4, 5, 6});
  CHECK(second_of("1 2 3\n").values == Values{1, 2, 3});
  CHECK(contains(warnings_of(second_of("a,b,c\n1,2,3\n")), "columns_by_position"));
  CHECK(second_of("z,w,x\n3,0,1\n", {"x", "z"}).values == Values{1, 3});
  CHECK(second_of(npy("|u1", "(1, 2)", "\3\1"), {"z", "x"}).values == Values{3, 1});
  CHECK(second_of(npy("|u1", "(1, 3)", "\1\2\3"), {"z", "x"}).values == Values{3, 1});
  CHECK_THROWS_WITH(second_of("1 2 3\n", {"z", "y", "x"}), doctest::Contains("ambiguous"));
  CHECK_THROWS_WITH(second_of("1 2 3 4\n", {"x"}), doctest::Contains("it has no names"));
  CHECK_THROWS_WITH(second_of("y,x,w\n1,2,3\n"), doctest::Contains("neither by name nor"));
  CHECK_THROWS_WITH(second_of("x,y\n1,2\n"), doctest::Contains("has 2 columns ('x', 'y')"));
}

}  // namespace
}  // namespace relent::test
