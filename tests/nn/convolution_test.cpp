#include "relent/nn/convolution.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <limits>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "relent/nn/divergences.hpp"
#include "relent/operations.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"
#include "tensor/node.hpp"

namespace relent::nn {
namespace {

using Numbers = std::vector<double>;

/// The input is batched, and the options have a size for every axis.
struct Problem {
  Shape x;
  Shape weight;
  ConvolutionOptions options;
  /// Zeros replace all but about one in this many elements of the upstream gradient.
  Index sparseness = 1;
};

std::ostream& operator<<(std::ostream& out, const Problem& problem) {
  using detail::format_shape;
  const auto& [stride, padding, dilation, groups] = problem.options;
  return out << format_shape(problem.x) << " with " << format_shape(problem.weight) << ", stride "
             << format_shape(stride) << ", padding "
             << (padding.is_same() ? "same" : format_shape(padding.sizes())) << ", dilation "
             << format_shape(dilation) << ", groups " << groups;
}

struct Results {
  Numbers out;
  Numbers in_x;
  Numbers in_weight;
  Numbers in_bias;

  bool operator==(const Results&) const = default;
};

struct Operands {
  Parameter x;
  Parameter weight;
  Parameter bias;
  Tensor upstream;
};

Index padding_before(const Problem& problem, std::size_t axis) {
  const ConvolutionOptions& options = problem.options;
  return options.padding.is_same() ? options.dilation[axis] * (problem.weight[2 + axis] - 1) / 2
                                   : options.padding.sizes()[axis];
}

Shape output_shape(const Problem& problem) {
  Shape shape{problem.x[0], problem.weight[0]};
  for (std::size_t k = 0; k + 2 < problem.x.size(); ++k) {
    const Index span = problem.options.dilation[k] * (problem.weight[2 + k] - 1) + 1;
    const Index room = problem.x[2 + k] + 2 * padding_before(problem, k) - span;
    shape.push_back(problem.options.padding.is_same() ? problem.x[2 + k]
                                                      : room / problem.options.stride[k] + 1);
  }
  return shape;
}

/// Which element of an input channel a tap meets at an output position, or -1 for padding.
Index input_met(const Problem& problem, const Shape& out, Index position, Index tap) {
  Index input = 0;
  Index step = 1;
  for (std::size_t k = out.size() - 2; k-- > 0;) {
    const Index at = position % out[2 + k] * problem.options.stride[k] +
                     tap % problem.weight[2 + k] * problem.options.dilation[k] -
                     padding_before(problem, k);
    if (at < 0 || at >= problem.x[2 + k]) {
      return -1;
    }
    input += at * step;
    step *= problem.x[2 + k];
    position /= out[2 + k];
    tap /= problem.weight[2 + k];
  }
  return input;
}

Results by_definition(const Problem& problem, const Operands& operands) {
  const Numbers x = operands.x.value().values();
  const Numbers weight = operands.weight.value().values();
  const Numbers bias = operands.bias.value().values();
  const Numbers upstream = operands.upstream.values();
  const Shape& out = operands.upstream.shape();
  const Index inputs = problem.weight[1];
  const Index input_size = std::ssize(x) / problem.x[0] / problem.x[1];
  const Index positions = std::ssize(upstream) / out[0] / out[1];
  const Index taps = std::ssize(weight) / out[1] / inputs;
  Results results{Numbers(upstream.size()), Numbers(x.size()), Numbers(weight.size()),
                  Numbers(bias.size())};
  for (Index o = 0; o < std::ssize(upstream); ++o) {
    const Index example = o / positions / out[1];
    const Index channel = o / positions % out[1];
    const Index first_input = channel / (out[1] / problem.options.groups) * inputs;
    results.out[o] = bias[channel];
    results.in_bias[channel] += upstream[o];
    for (Index tap = 0; tap < taps; ++tap) {
      const Index met = input_met(problem, out, o % positions, tap);
      for (Index c = 0; met >= 0 && c < inputs; ++c) {
        const Index i = (example * problem.x[1] + first_input + c) * input_size + met;
        const Index w = (channel * inputs + c) * taps + tap;
        results.out[o] += weight[w] * x[i];
        results.in_x[i] += weight[w] * upstream[o];
        results.in_weight[w] += x[i] * upstream[o];
      }
    }
  }
  return results;
}

Results by_library(const Problem& problem, const Operands& operands) {
  const Tensor out = convolution(operands.x, operands.weight, operands.bias, problem.options);
  const Gradients gradients = backward(out, operands.upstream);
  return {out.values(), gradients[operands.x].values(), gradients[operands.weight].values(),
          gradients[operands.bias].values()};
}

template <class Fill>
Operands operands_of(const Problem& problem, const Fill& fill) {
  const Tensor dense = fill(output_shape(problem));
  Numbers upstream = dense.values();
  std::mt19937_64 engine(upstream.size());
  for (double& value : upstream) {
    value = engine() % problem.sparseness == 0 ? value : 0;
  }
  return {Parameter(fill(problem.x)), Parameter(fill(problem.weight)),
          Parameter(fill({problem.weight[0]})), Tensor(upstream, dense.shape(), dense.dtype())};
}

/// Small whole numbers have exact sums in any order, so the results must be equal.
void check_against_definition(const Problem& problem, DType dtype, std::mt19937_64& engine) {
  INFO(problem, ", ", to_string(dtype));
  const Operands operands = operands_of(problem, [&](const Shape& shape) {
    Numbers values(detail::size_of(shape));
    for (double& value : values) {
      value = static_cast<double>(engine() % 9) - 4;
    }
    return Tensor(values, shape, dtype);
  });
  const Results expected = by_definition(problem, operands);
  test::for_each_target([&] {
    const Results got = by_library(problem, operands);
    CHECK(got.out == expected.out);
    CHECK(got.in_x == expected.in_x);
    CHECK(got.in_weight == expected.in_weight);
    CHECK(got.in_bias == expected.in_bias);
  });
}

Problem random_problem(std::mt19937_64& engine) {
  const auto up_to = [&](Index most) { return 1 + static_cast<Index>(engine() % most); };
  const Index axes = up_to(3);
  const Index groups = up_to(3);
  const Index inputs = up_to(3);
  const bool is_same = up_to(4) == 1;
  Problem problem{{up_to(4), groups * inputs}, {groups * up_to(3), inputs}, {}};
  Shape strides;
  Shape paddings;
  Shape dilations;
  for (Index k = 0; k < axes; ++k) {
    problem.weight.push_back(up_to(6 - axes));
    strides.push_back(is_same || up_to(2) == 1 ? 1 : up_to(4));
    paddings.push_back(up_to(5 - axes) - 1);
    dilations.push_back(up_to(3));
    const Index span = dilations[k] * (problem.weight.back() - 1) + 1;
    const Index shortest = is_same ? 1 : std::max<Index>(1, span - 2 * paddings[k]);
    problem.x.push_back(shortest - 1 + up_to(axes == 1 ? 80 : 24 / axes - 4));
  }
  problem.options = {strides, is_same ? Padding("same") : Padding(paddings), dilations, groups};
  return problem;
}

std::string printed(const Module& module) {
  std::ostringstream out;
  out << module;
  return out.str();
}

TEST_CASE("convolution follows its definition on random shapes") {
  std::mt19937_64 engine(11);
  for (int i = 0; i < 300; ++i) {
    check_against_definition(random_problem(engine), i % 2 == 0 ? DType::float32 : DType::float64,
                             engine);
  }
}

TEST_CASE("convolution follows its definition across tiles") {
  std::mt19937_64 engine(12);
  const std::vector<Problem> problems{
      // Blocks that end within a line, with padding in the first and the last alone.
      {{2, 40, 21, 13}, {2, 40, 3, 3}, {{1, 1}, {1, 0}, {1, 1}}},
      {{2, 60, 9, 7, 11}, {2, 30, 2, 2, 3}, {{1, 1, 2}, {1, 0, 2}, {2, 1, 1}, 2}},
      {{1, 1, 12000}, {1, 1, 9}, {1, "same", 3}},
      // Bundles, of which the last is short, summed in several parts.
      {{301, 2, 3, 3}, {4, 1, 2, 2}, {{1, 1}, {1, 1}, {1, 1}, 2}},
      // More tiles than one sum takes, and patches too large to fill a panel.
      {{70, 32, 33}, {32, 1, 1}, {1, 0, 1, 32}},
      {{1, 800, 120}, {1, 800, 50}, {}},
      // Nothing but padding.
      {{2, 1, 1}, {3, 1, 2}, {5, 3, 1}},
  };
  for (const Problem& problem : problems) {
    check_against_definition(problem, DType::float32, engine);
  }
}

TEST_CASE("convolution follows its definition with many channels, and depthwise") {
  std::mt19937_64 engine(14);
  for (int i = 0; i < 120; ++i) {
    Problem problem = random_problem(engine);
    const bool is_depthwise = i % 3 == 0;
    problem.x[0] = 1 + i % 2;
    problem.x[1] = is_depthwise ? 4 + i % 31 : i % 4 == 0 ? 24 + i % 9 : 2;
    problem.weight[0] = is_depthwise ? problem.x[1] : i % 5 == 0 ? 70 : 24 + i % 9;
    problem.weight[1] = is_depthwise ? 1 : problem.x[1];
    problem.options.groups = is_depthwise ? problem.x[1] : 1;
    check_against_definition(problem, i % 7 < 4 ? DType::float32 : DType::float64, engine);
  }
  for (const Problem& problem :
       std::vector<Problem>{{{19, 24, 15, 14}, {25, 24, 3, 3}, {{1, 1}, "same", {1, 1}}},
                            {{2, 30, 70}, {24, 30, 4}, {1, "same", 2}},
                            {{2, 30, 1500}, {40, 30, 1}, {}}}) {
    check_against_definition(problem, DType::float32, engine);
  }
}

TEST_CASE("convolution follows its definition where the upstream is mostly zeros") {
  std::mt19937_64 engine(13);
  for (int i = 0; i < 24; ++i) {
    Problem problem = random_problem(engine);
    const Index taps = detail::size_of({problem.weight.begin() + 2, problem.weight.end()});
    problem.x[0] = problem.x.size() == 3 ? 1 + i : 1;
    problem.x[1] = problem.weight[1] = 8 + 128 / taps + i % 3;
    problem.weight[0] = 16 + i % 3;
    problem.options.groups = 1;
    problem.sparseness = 8;
    check_against_definition(problem, i % 2 == 0 ? DType::float32 : DType::float64, engine);
  }
}

TEST_CASE("convolution gives the same bits on any number of threads") {
  const Index threads = get_threads();
  const std::vector<Problem> problems{
      {{37, 6, 14, 14}, {20, 3, 3, 3}, {{1, 1}, "same", {1, 1}, 2}},
      {{1, 24, 50, 50}, {70, 24, 3, 3}, {{1, 1}, {0, 0}, {1, 1}}},
      {{9, 32, 16, 16}, {32, 32, 3, 3}, {{1, 1}, "same", {1, 1}}},
      {{9, 40, 16, 16}, {40, 1, 3, 3}, {{1, 1}, "same", {1, 1}, 40}},
      {{500, 16, 9}, {16, 16, 3}, {}},
      {{37, 16, 8, 8}, {16, 16, 3, 3}, {{1, 1}, "same", {1, 1}}, 8},
  };
  for (const Problem& problem : problems) {
    INFO(problem);
    Context context(3);
    const Operands operands =
        operands_of(problem, [&](const Shape& shape) { return randn(shape, context); });
    set_threads(1);
    const Results alone = by_library(problem, operands);
    for (const Index count : {2, 5}) {
      set_threads(count);
      CHECK(by_library(problem, operands) == alone);
    }
  }
  set_threads(threads);
}

TEST_CASE("A float32 gradient keeps its digits over many positions") {
  const Parameter weight(ones({1, 1, 1}));
  const Tensor out = convolution(full({40000, 1, 50}, 0.1), weight);
  CHECK(backward(out, ones(out.shape()))[weight].item() == test::near(2e5, 2e-6));
}

TEST_CASE("Each option of a convolution layer passes the gradient check") {
  const auto check = [](const BayesianConvolution& layer, const Shape& shape) {
    Context context(5);
    const Parameter x(randn(shape, context, DType::float64));
    std::vector<Parameter> parameters = layer.parameters();
    parameters.push_back(x);
    const auto run = [&] {
      Context same_draws(6);
      return layer(x, same_draws);
    };
    const GradientCheck outcome = check_gradients(run, parameters);
    CHECK_MESSAGE(outcome, layer, ": ", outcome.message());
  };
  const auto check_options = [&]<class Layer>(const Shape& spatial) {
    const BayesianOptions wide{.dtype = DType::float64};
    Shape single = spatial;
    single.insert(single.begin(), 2);
    Shape batch = single;
    batch.insert(batch.begin(), 2);
    check(Layer(2, 3, 2, wide), single);
    check(Layer(2, 3, 2, wide), batch);
    check(Layer(2, 2, 2, 2, 0, 1, 1, true, wide), batch);
    check(Layer(2, 2, 2, 1, 1, 1, 1, true, wide), batch);
    check(Layer(2, 2, 2, 1, "same", 1, 1, true, wide), batch);
    check(Layer(2, 2, 2, 1, "valid", 2, 1, true, wide), batch);
    check(Layer(2, 4, 2, 1, 0, 1, 2, true, wide), batch);
    check(Layer(2, 2, 2, 1, 0, 1, 1, false, wide), batch);
    check(Layer(2, 2, 2, 3, 2, 2, 2, false, wide), single);
  };
  check_options.operator()<BayesianConv1d>({7});
  check_options.operator()<BayesianConv2d>({4, 5});
  check_options.operator()<BayesianConv3d>({3, 3, 4});
}

TEST_CASE("convolution takes mixed dtypes, constants and empty batches") {
  const Parameter weight(Tensor(Numbers{1, 10}, {1, 1, 2}));
  const Parameter bias(full({1}, 100, DType::float64));
  const Tensor x(Numbers{1, 2, 3}, {1, 3});
  const Tensor out = convolution(x, weight, bias);
  CHECK(out.dtype() == DType::float64);
  CHECK(out.shape() == Shape{1, 2});
  CHECK(out.values() == Numbers{121, 132});
  CHECK(backward(sum(out))[weight].values() == Numbers{3, 5});
  CHECK(backward(sum(convolution(x, weight.value().detach(), bias)))[bias].item() == 2);

  const Parameter none(zeros({0, 1, Index{1} << 33}));
  const Tensor empty = convolution(none, weight, bias);
  CHECK(empty.shape() == Shape{0, 1, (Index{1} << 33) - 1});
  const Gradients gradients = backward(empty, empty.detach());
  CHECK(gradients[none].shape() == none.value().shape());
  CHECK(gradients[weight].values() == Numbers{0, 0});
  CHECK(gradients[bias].item() == 0);

  const Index far = limits::tensor_elements;
  CHECK(convolution(x, weight, {}, {.stride = far, .padding = far, .dilation = far}).values() ==
        Numbers{10, 1});
}

TEST_CASE("An infinite input reaches only the outputs that meet it") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  const Tensor x(Numbers{1, 1, inf, 1, 1, 1}, {2, 1, 3});
  CHECK(convolution(x, ones({1, 1, 2}), {}, {.padding = 1}).values() ==
        Numbers{1, 2, inf, inf, 1, 2, 2, 1});
}

TEST_CASE("A convolution layer draws once for the batch, and counts in the divergence") {
  Sequential net;
  net.add<BayesianConv2d>(2, 3, Extents{3, 1}, 1, "same");
  Context context(1);
  const Tensor x = ones({2, 2, 4, 4});
  const Tensor out = net(x, context);
  CHECK(out.shape() == Shape{2, 3, 4, 4});
  CHECK(slice(out, 0, 0, 1).values() == slice(out, 0, 1, 2).values());
  CHECK(net(x, context).values() != out.values());
  net.sample(false);
  CHECK(net(x, context).values() == convolution(x, net.parameter("0.weight_mu"),
                                                net.parameter("0.bias_mu"), {.padding = "same"})
                                        .values());
  CHECK(backward(GaussianKullbackLeiblerDivergence()(net, context))
            .contains(net.parameter("0.weight_rho")));
}

TEST_CASE("A convolution layer prints the options that differ from their defaults") {
  struct Mine : BayesianConv1d {
    Mine() : BayesianConv1d(1, 1, 1) {}
  };
  CHECK(printed(BayesianConv2d(1, 16, 5, 1, "valid")) ==
        "BayesianConv2d(in_channels=1, out_channels=16, kernel_size=(5, 5))");
  CHECK(printed(BayesianConv2d(4, 2, {3, 2}, {2, 1}, {0, 1}, 3, 2, false)) ==
        "BayesianConv2d(in_channels=4, out_channels=2, kernel_size=(3, 2), stride=(2, 1), "
        "padding=(0, 1), dilation=(3, 3), groups=2, bias=false)");
  CHECK(printed(BayesianConv3d(1, 1, 2, 1, "same")) ==
        "BayesianConv3d(in_channels=1, out_channels=1, kernel_size=(2, 2, 2), padding=same)");
  CHECK(printed(BayesianConv1d(1, 2, 3, BayesianOptions{.prior_sigma = 1})) ==
        "BayesianConv1d(in_channels=1, out_channels=2, kernel_size=(3), prior_sigma=1)");
  CHECK(BayesianConv2d(1, 1, 3, Extents{2, 1}).stride() == Shape{2, 1});
  CHECK(Mine().class_name() == "Mine");
}

TEST_CASE("Convolutions refuse bad options and shapes") {
  const Index far = limits::tensor_elements;
  CHECK_REFUSES(BayesianConv2d(0, 1, 1), "BayesianConv2d: in_channels");
  CHECK_REFUSES(BayesianConv2d(1, -1, 1), "out_channels");
  CHECK_REFUSES(BayesianConv2d(1, 1, {3, 0}), "kernel_size");
  CHECK_REFUSES(BayesianConv2d(1, 1, {3, 3, 3}), "sizes in kernel_size must be 1 or 2");
  CHECK_REFUSES(BayesianConv1d(1, 1, 1, 0), "stride");
  CHECK_REFUSES(BayesianConv1d(1, 1, 1, 1, -1), "padding");
  CHECK_REFUSES(BayesianConv1d(1, 1, 1, 1, "full"), "unknown padding 'full'");
  CHECK_REFUSES(BayesianConv2d(1, 1, 1, {1, 2}, "same"), "stride must be 1 with the padding");
  CHECK_REFUSES(BayesianConv1d(1, 1, 1, 1, 0, 0), "dilation");
  CHECK_REFUSES(BayesianConv1d(1, 1, 3, 1, 0, far), "dilation * (kernel_size - 1)");
  CHECK_REFUSES(BayesianConv1d(2, 2, 1, 1, 0, 1, 0), "groups");
  CHECK_REFUSES(BayesianConv1d(3, 2, 1, 1, 0, 1, 2), "in_channels must be a multiple of groups");
  CHECK_REFUSES(BayesianConv1d(2, 3, 1, 1, 0, 1, 2), "out_channels must be a multiple of groups");
  CHECK_REFUSES(BayesianConv3d(far, far, far), "past the limit");

  Context context(0);
  const BayesianConv2d layer(2, 1, 3, 1, {0, 2}, 2);
  CHECK_REFUSES(layer(zeros({5, 5}), context),
                "BayesianConv2d cannot take an input of shape (5, 5)");
  CHECK_REFUSES(layer(zeros({1, 1, 2, 5, 5}), context), "it needs 3 axes, or 4 with a batch");
  CHECK_REFUSES(layer(zeros({1, 3, 5, 5}), context), "channels must be 2, but it is 3");
  CHECK_REFUSES(layer(zeros({2, 4, 5}), context),
                "the kernel spans 5 along an axis that is 4 long");
  CHECK_REFUSES(layer(zeros({2, 5, 0}), context), "a spatial axis is empty");
  CHECK(context.position() == 0);

  const Tensor x = zeros({1, 1, 1, 1});
  CHECK_REFUSES(convolution(x, zeros({1, 1})), "1 to 3 kernel axes");
  CHECK_REFUSES(convolution(x, zeros({1, 1, 0, 1})), "no length of 0");
  CHECK_REFUSES(convolution(x, x, zeros({2})), "a bias of shape (1), but it is (2)");
  CHECK_REFUSES(convolution(x, x, {}, {.groups = 2}), "a multiple of groups");
  CHECK_REFUSES(convolution(x, x, {}, {.padding = far}), "past the limit");
  CHECK_REFUSES(convolution(x, x, {}, {.padding = std::numeric_limits<Index>::max()}), "padding");
}

}  // namespace
}  // namespace relent::nn
