#include "plot_option.hpp"

#include "relent/plot.hpp"
#include "values.hpp"

namespace relent::cli {

std::unique_ptr<Output> open_plot(const Arguments& arguments) {
  const auto open = [](std::string_view path) {
    if (!has_extension(path, ".svg")) {
      throw std::invalid_argument("the plot is SVG, so the name must end in .svg, but it is " +
                                  quote(path));
    }
    return std::make_unique<Output>(path);
  };
  return arguments.read("--plot", open).value_or(nullptr);
}

std::string plot_sides(const Arguments& arguments, const Side& p, const Side& q) {
  const auto legend = [&](const std::string& name, const Side& side) {
    std::string_view text = arguments.given.at(name);
    // The legend is narrow, so a file goes without its folder.
    text.remove_prefix(side.sample() ? text.rfind('/') + 1 : 0);
    return name + ": " + std::string(text.substr(0, 60));
  };
  const std::string p_name = legend("P", p);
  const std::string q_name = legend("Q", q);
  const auto column = arguments.given.find("--columns");
  const bool is_named = column != arguments.given.end() &&
                        column->second.find_first_not_of("0123456789") != std::string::npos;
  const std::string x_label = is_named ? column->second : "x";
  return with_context("--plot", [&] {
    return to_svg({{p_name, p}, {q_name, q}},
                  {.title = p_name + " against " + q_name, .x_label = x_label});
  });
}

}  // namespace relent::cli
