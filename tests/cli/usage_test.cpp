#include <doctest/doctest.h>

#include "program.hpp"
#include "relent/estimate.hpp"
#include "relent/version.hpp"

namespace relent::test {
namespace {

Words command_names() {
  Words names{"entropy", "fit", "study", "eval", "describe", "sample"};
  for (const std::string_view name : Divergence::names()) {
    names.emplace_back(name);
  }
  return names;
}

TEST_CASE("--version") {
  CHECK(output_of({"--version"}) == "relent " + std::string(version()) + "\n");
}

TEST_CASE("help lists every command, and each has help of its own") {
  const std::string overview = output_of({"--help"});
  CHECK(output_of({"-h"}) == overview);
  CHECK(output_of({"help"}) == overview);
  for (const std::string& name : command_names()) {
    CHECK(contains(overview, "\n  " + name + " "));
    const std::string help = output_of({name, "--help"});
    CHECK(contains(help, "Usage: relent " + name + " "));
    CHECK(output_of({"help", name}) == help);
  }
  const std::string help = output_of({"tv", "-h"});
  for (const Method method :
       {Method::automatic, Method::exact, Method::quadrature, Method::mc, Method::cv, Method::qmc,
        Method::importance, Method::knn, Method::knn_textbook, Method::counts}) {
    CHECK(contains(help, "  " + std::string(to_string(method))));
  }
  CHECK(contains(output_of({"js", "-h"}), "--alpha"));
  CHECK_FALSE(contains(output_of({"kl", "-h"}), "--alpha"));
}

TEST_CASE("every example in the help runs") {
  Words topics = command_names();
  topics.emplace_back();
  const std::string loads_text =
      "load" + output_of({"sample", "gamma(3)", "--samples", "300", "--seed", "1"}).substr(1);
  for (const std::string& topic : topics) {
    std::istringstream help(output_of(topic.empty() ? Words{"help"} : Words{"help", topic}));
    int examples = 0;
    const std::string prefix = "  relent ";
    for (std::string line; std::getline(help, line);) {
      if (line.starts_with(prefix)) {
        ++examples;
        ScratchFolder folder;
        folder.write("loads.csv", loads_text);
        const std::string script = R"(cd "$2" && exec "$1" )" + line.substr(prefix.size());
        CHECK_MESSAGE(Program({folder.path()}, script).finish().status == 0, line);
      }
    }
    CHECK(examples >= 2);
  }
}

TEST_CASE("a misspelling gets the nearest name") {
  check_refused({"smaple"}, "unknown command 'smaple'; did you mean 'sample'?");
  check_refused({"--verison"}, "did you mean '--version'?");
  check_refused({"help", "evl"}, "did you mean 'eval'?");
  check_refused({"kl", "--sampels", "10", "normal", "normal"},
                "unknown option '--sampels'; did you mean '--samples'?");
  check_refused({"kl", "normal", "normal", "-seed=1"},
                "unknown option '-seed'; did you mean '--seed'?");
  check_refused({"kl", "normal", "normal", "--method", "exat"},
                "--method: unknown method 'exat'; did you mean 'exact'?");
  check_refused({"kl", "normal", "normal", "--reduction", "meen"},
                "--reduction: unknown reduction 'meen'; did you mean 'mean'?");
  check_refused({"kl", "normal", "gama(2)"}, "Q: unknown family 'gama'; did you mean 'gamma'?");
  check_refused({"eval", "normal", "logpdf", "0"}, "did you mean 'log_pdf'?");
  check_refused({"eval", "normal", "ppf", "0.5"}, "did you mean 'icdf'?");
}

TEST_CASE("a path where only a spec will do") {
  for (const Words& arguments :
       {Words{"describe", "a.csv"}, Words{"eval", "a.csv", "cdf", "0"},
        Words{"sample", "a.csv", "--samples", "1"}, Words{"study", "kl", "normal", "a.csv"},
        Words{"kl", "normal", "normal", "--proposal", "a.csv"}}) {
    check_refused(arguments, "'a.csv' is a path, but a distribution is needed");
  }
}

TEST_CASE("arguments that are missing, left over or repeated") {
  check_refused({}, "a command is missing");
  check_refused({"--json", "kl", "normal", "normal"}, "the command must come before its options");
  check_refused({"kl", "normal"}, "Q is missing; the usage is relent kl P Q [OPTIONS]");
  check_refused({"kl", "normal", "normal(1,", "2)"}, "unexpected argument '2)'");
  check_refused({"kl", "normal", "normal", "--seed"}, "--seed");
  check_refused({"kl", "normal", "normal", "--json=no"}, "json");
  check_refused({"kl", "normal", "normal", "--seed", "1", "--seed=2"},
                "--seed is given more than once: '1' and '2'");
}

TEST_CASE("a bad spec") {
  check_refused({"kl", "gamma(-1)", "normal"},
                "P: gamma: a must be positive and finite, but it is -1");
  check_refused({"kl", "normal", "normal(nan)"}, "Q: normal: loc must be finite, but it is nan");
  check_refused({"kl", "normal(0, loc=1)", "normal"}, "P: normal: loc is given more than once");
  check_refused({"kl", "normal(sigma=1)", "normal"}, "P: normal: unknown parameter 'sigma'");
  check_refused({"kl", "normal(0, 1", "normal"}, "P: unclosed bracket: '(0, 1'");
  check_refused({"kl", "", "normal"}, "the text is empty");
  check_refused({"kl", "[]", "[]"}, "P: the list is empty");
  check_refused({"kl", std::string(33, '['), "normal"}, "past the limit of 32");
  check_refused({"kl", "@/dev/zero", "normal"}, "past the limit of 64 MiB");
  check_refused({"kl", "[normal, normal]", "[normal, normal, normal]"},
                "p has 2 items and q has 3");
}

TEST_CASE("a bad option value") {
  const auto check = [](const std::string& option, const std::string& value,
                        const std::string& cause) {
    check_refused({"js", "normal", "laplace", option, value}, option + ": ");
    check_refused({"js", "normal", "laplace", option, value}, cause);
  };
  check("--alpha", "1.5", "in [0, 1], but it is 1.5");
  check("--alpha", "-.1", "in [0, 1], but it is -0.1");
  check("--alpha", "nan", "but it is nan");
  check("--alpha", "half", "must be a number, but it is the name 'half'");
  check("--alpha", "0,3", "no comma");
  check("--samples", "1,000", "no comma");
  check("--samples", "0", "at least 1, but it is '0'");
  check("--samples", "-1", "at least 1, but it is '-1'");
  check("--samples", "2.5", "a whole number, but it is '2.5'");
  check("--samples", "nan", "a whole number, but it is 'nan'");
  check("--samples", "10k", "'10k' is not a number");
  check("--samples", "10000000000001", "within the limit of 10000000000000");
  check("--threads", "0", "at least 1, but it is '0'");
  check("--threads", "1025", "within the limit of 1024, but it is '1025'");
  check("--seed", "-1", "at least 0, but it is '-1'");
  check("--seed", "18446744073709551616", "within the limit of 18446744073709551615");
  check("--rtol", "-1", "finite and not negative, but it is '-1'");
  check("--atol", "inf", "finite and not negative, but it is 'inf'");
  check("--proposal", "cuachy", "did you mean 'cauchy'?");
  check("--method", "mixed", "'mixed'");
  check_refused({"kl", "normal", "normal", "--alpha", "0.5"}, "--alpha: ");
}

TEST_CASE("output that cannot be written is status 1") {
  for (const char* const shell : {R"(exec "$@" >/dev/full)", R"(exec "$@" >&-)"}) {
    for (const Words& arguments : {Words{"--version"}, Words{"kl", "normal", "normal"},
                                   Words{"sample", "normal", "--samples", "9", "--seed", "1"}}) {
      const Outcome outcome = Program(arguments, shell).finish();
      CHECK(outcome.status == 1);
      CHECK(contains(outcome.err, "cannot write to standard output"));
    }
  }
}

}  // namespace
}  // namespace relent::test
