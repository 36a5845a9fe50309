// Times a convolution or a pooling, forward and backward with a dense upstream gradient, for
// benchmarks/windows.py. It prints the least seconds of a pass.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <relent/nn/convolution.hpp>
#include <relent/nn/pooling.hpp>
#include <string>
#include <vector>

int main(int argc, char** argv) try {
  using namespace relent;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto number = [&](int i) { return Index{std::stoll(words.at(i))}; };
  const Index channels = number(2);
  const Index kernel = number(4);
  const Index stride = number(5);
  const Index padding = number(6);
  const Index groups = number(8);
  Context context(1);
  const Parameter x(randn({number(1), channels, number(3), number(3)}, context));
  const Parameter weight(randn({number(7), channels / groups, kernel, kernel}, context));
  const Parameter bias(randn({number(7)}, context));
  const auto forward = [&] {
    return words[0] == "max"       ? nn::MaxPool2d(kernel, stride, padding)(x, context)
           : words[0] == "average" ? nn::AvgPool2d(kernel, stride, padding)(x, context)
                                   : nn::convolution(x, weight, bias, {stride, padding, 1, groups});
  };
  const Tensor upstream = randn(forward().shape(), context);
  std::chrono::duration<double> least(1e9);
  for (Index repeat = 0; repeat < number(9); ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    backward(forward(), upstream);
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  std::cout << least.count() << '\n';
} catch (const std::exception& error) {
  std::cerr << "time_window: " << error.what() << '\n';
  return 1;
}
