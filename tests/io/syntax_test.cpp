#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>

#include "core/text.hpp"
#include "refusal.hpp"
#include "relent/detail/arguments.hpp"
#include "spec/syntax_tree.hpp"

namespace relent::test {
namespace {

using detail::parse_number;
using detail::parse_point;

using detail::Syntax;
using detail::SyntaxKind;

std::string render(Syntax node) {
  if (node.kind() == SyntaxKind::number) {
    return detail::format_number(node.number());
  }
  std::string children;
  for (const Syntax child : node) {
    children += (children.empty() ? "" : " ") + render(child);
  }
  if (node.kind() == SyntaxKind::list) {
    return "[" + children + "]";
  }
  return std::string(node.name()) +
         (node.kind() == SyntaxKind::named ? "=" + children : "(" + children + ")");
}

std::string reparse(std::string_view text) {
  return render(detail::SyntaxTree(detail::SpecSource::literal(text)).root());
}

std::string nested(std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); }

TEST_CASE("the tree holds nested lists and calls") {
  CHECK(reparse("mixture([0.3, 0.7], [normal(-1), normal(2, scale=0.5)])") ==
        "mixture([0.3 0.7] [normal(-1) normal(2 scale=0.5)])");
  CHECK(reparse("f(cov=[[1, 0], [0, 2]], copula=frank(theta=4))") ==
        "f(cov=[[1 0] [0 2]] copula=frank(theta=4))");
  CHECK(reparse("[a, b(), [], inform, nano]") == "[a() b() [] inform() nano()]");
}

TEST_CASE("brackets, commas and blanks follow Python") {
  CHECK(reparse(" f (\r\n\t1 ,  # the first, (\n b = - 2 ,\n) # done") == "f(1 b=-2)");
  CHECK(reparse("[(1, 2), (3,), (4), ((5)), (), [6], [7,]]") == "[[1 2] [3] 4 5 [] [6] [7]]");
  CHECK(reparse("(f(x=(1)))") == "f(x=1)");
}

TEST_CASE("numbers follow Python") {
  CHECK(reparse("[1e-3, .5, 5., +2, -.5E+1, 1_000.0_1, 1e1_0, 010, -0.0, 0e999]") ==
        "[0.001 0.5 5 2 -5 1000.01 1e+10 10 -0 0]");
  CHECK(reparse("[inf, -inf, +Inf, Infinity, NaN]") == "[inf -inf inf inf nan]");
  CHECK(parse_number("5e-324") == std::numeric_limits<double>::denorm_min());
  CHECK(parse_number("1.7976931348623157e308") == std::numeric_limits<double>::max());
  for (const std::string text :
       {"1.2.3", "2x", "1e", "1e+", "0x10", "1__0", "1_", "1_.5", "1e_5", ".", "-", "-x"}) {
    CHECK(refusal(text, parse_number) == "'" + text + "' is not a number (column 1)");
  }
  for (const std::string text : {"1e309", "-1e999999999999999999999", "1e-400"}) {
    CHECK(refusal(text, parse_number) ==
          "'" + text + "' is outside the range of a double (column 1)");
  }
}

TEST_CASE("every double reads back with its bits") {
  std::mt19937_64 random(std::uint64_t{2});
  for (int i = 0; i < 20000; ++i) {
    const std::uint64_t bits = i % 10 == 0 ? random() >> 12U : random();
    if (const auto value = std::bit_cast<double>(bits); !std::isnan(value)) {
      REQUIRE(std::bit_cast<std::uint64_t>(parse_number(detail::format_number(value))) == bits);
    }
  }
}

TEST_CASE("a point is a number or a flat list") {
  CHECK(parse_point("-1.5") == std::vector{-1.5});
  CHECK(parse_point("[1,2]") == std::vector{1.0, 2.0});
  CHECK(refusal("[]", parse_point) == "the list is empty (column 1)");
  CHECK(refusal("[1, [2]]", parse_point) ==
        "the value must be a number, but it is a list (item 2 of the list, column 5)");
  CHECK(refusal("@x", parse_point) ==
        "expected a number, a name or a list, but found '@x' (column 1)");
}

TEST_CASE("a syntax error has its cause, its text and its place") {
  const std::string expected = "expected a number, a name or a list, but ";
  CHECK(refusal(" ") == expected + "the text is empty (column 2)");
  CHECK(refusal("f(1,,2)") == expected + "found ',2)' (column 5)");
  CHECK(refusal("f(a=)") == expected + "found ')' (column 5)");
  CHECK(refusal("f(\u22121)") == expected + R"(found '\xe2\x88\x921)' (column 3))");
  CHECK(refusal("f(1 2)") == "expected ',' or ')', but found '2)' (column 5)");
  CHECK(refusal("f(1]") == "expected ',' or ')', but found ']' (column 4)");
  CHECK(refusal("f(1))") == "expected the end of the text, but found ')' (column 5)");
  CHECK(refusal("f, g") ==
        "expected the end of the text, but found ', g'; a list needs brackets, [a, b] (column 2)");
  CHECK(refusal("f(a=1, 2)") == "the positional argument '2' follows a named one (column 8)");
  CHECK(refusal("f(0, 1") == "unclosed bracket: '(0, 1' needs a ')' (column 2)");
  CHECK(refusal("f(a=") == "unclosed bracket: '(a=' needs a ')' (column 2)");
  CHECK(refusal("[f(1), g,") == "unclosed bracket: '[f(1), g,' needs a ']' (column 1)");
  CHECK(refusal("[f([1, 2]),\n g(1),\n h(2x), i]") ==
        "'2x' is not a number (item 3 of the list, line 3, column 4)");
}

TEST_CASE("nesting stops at the limit") {
  CHECK(refusal(nested(32), reparse) == "accepted");
  CHECK(refusal(nested(33), reparse).starts_with("brackets are nested past the limit of 32"));
  CHECK(refusal(nested(1'000'000)).starts_with("brackets are nested past the limit of 32"));
}

TEST_CASE("a message stays short however long the text is") {
  const std::string name(1'000'000, 'x');
  const std::string digits(1'000'000, '9');
  for (const std::string& text : {name, digits, "normal(" + name + ")", "normal(" + name + "=1)",
                                  "normal " + name, "[" + name, "@" + name, "0." + digits}) {
    const std::string message = refusal(text);
    CHECK(message != "accepted");
    // The longest of short texts' messages lists the families.
    CHECK(message.size() < refusal("xxx").size() + 100);
  }
}

TEST_CASE("damaged text is refused, or parses to a tree that can be walked") {
  const std::string sound = "[mix((0.3, .7,), [n(-1e-3), n(2, s=+inf)]), # c\n (u), ()]";
  std::mt19937_64 random(std::uint64_t{3});
  int refused = 0;
  for (int i = 0; i < 5000; ++i) {
    std::string text = sound;
    for (int edits = 0; edits <= i % 3; ++edits) {
      text.replace(random() % text.size(), random() % 3, random() % 2,
                   sound[random() % sound.size()]);
    }
    if (const std::string message = refusal(text, reparse); message != "accepted") {
      ++refused;
      REQUIRE_MESSAGE(message.find("column ") != std::string::npos, text);
    }
  }
  CHECK(refused > 1000);
  CHECK(refused < 4500);
}

}  // namespace
}  // namespace relent::test
