// A separable critic, trained by noise-contrastive estimation (Gutmann and Hyvärinen, 2010).
#include <algorithm>
#include <array>
#include <cmath>

#include "estimators/information/critics.hpp"
#include "estimators/samples/rows.hpp"
#include "math/constants.hpp"
#include "relent/nn/optimizers.hpp"
#include "relent/operations.hpp"

namespace relent::detail::inline information {
namespace {

/// The weight of the false pairs over that of the true. More is closer to maximum likelihood.
constexpr double noise_weight = 8;

class TwoTowers {
 public:
  TwoTowers(Index x_width, Index y_width, std::uint64_t seed) : x_width_(x_width) {
    constexpr Index hidden = 64;
    Context context(seed);
    for (const Index width : {x_width, y_width}) {
      const std::array<Index, layers + 1> sizes{width, hidden, hidden, 16};
      for (Index k = 0; k < layers; ++k) {
        const double range = 2 / std::sqrt(static_cast<double>(sizes[k]));
        for (const Shape& shape : {Shape{sizes[k + 1], sizes[k]}, Shape{sizes[k + 1]}}) {
          parameters_.emplace_back(range * (rand(shape, context, DType::float32) - 0.5));
        }
      }
    }
  }

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }

  [[nodiscard]] std::pair<Tensor, Tensor> embed(const Tensor& rows) const {
    return {through_tower(0, slice(rows, 1, 0, x_width_)),
            through_tower(1, slice(rows, 1, x_width_))};
  }

  [[nodiscard]] Tensor loss(const Tensor& rows, const Tensor& weights) const {
    const auto [f, g] = embed(rows);
    const Tensor own = sum(f * g, 1) - std::log(noise_weight);
    const Tensor all = linear(f, g, full({weights.size()}, -std::log(noise_weight)));
    const double total = sum(weights).item();
    const double false_pairs = total * total - sum(square(weights)).item();
    const Tensor of_false =
        sum(matmul(weights, softplus(all)) * weights) - sum(square(weights) * softplus(own));
    return sum(weights * softplus(-own)) / total +
           of_false * (noise_weight / std::max(false_pairs, 1e-3 * total * total));
  }

 private:
  static constexpr Index layers = 3;

  [[nodiscard]] Tensor through_tower(Index tower, Tensor x) const {
    for (Index k = 0; k < layers; ++k) {
      const Index weight = 2 * (tower * layers + k);
      x = linear(k > 0 ? gelu(x) : x, parameters_[weight], parameters_[weight + 1]);
    }
    return x;
  }

  Index x_width_;
  std::vector<Parameter> parameters_;  ///< The weight and the bias of each layer, by tower.
};

/// Trains on all but the first rows, and keeps the parameters that did best on those.
void train(const TwoTowers& towers, const Sample& sample, RandomStream stream) {
  constexpr Index batch = 128;
  const Tensor rows(sample.values(), {sample.size(), sample.dimension()});
  const Tensor given(sample.weights(), {sample.size()});
  const Tensor weights = given / mean(given);
  const auto loss_of = [&](const std::vector<Index>& order, Index start, Index count) {
    const std::vector<Index> chosen(order.begin() + start, order.begin() + start + count);
    return towers.loss(take(rows, chosen), take(weights, chosen));
  };
  const Index held = std::min<Index>(sample.size() / 8, 768);
  const Index count = std::min(batch, sample.size() - held);
  const std::vector<Index> shuffled = random_order(sample.size(), stream.child(0));
  const std::vector<Index> training(shuffled.begin() + held, shuffled.end());
  std::vector<Index> order;
  Index next = 0;

  nn::Adam optimizer(towers.parameters(), {.lr = 6e-3});
  std::vector<Tensor> best;
  double least = infinity;
  for (int round = 0, setbacks = 0; round < 24 && setbacks < 4; ++round) {
    for (Index step = 0; step < std::min<Index>(4 * sample.size() / count, 160); ++step) {
      if (next + count > std::ssize(order)) {
        order = random_order(std::ssize(training), stream.child(stream()));
        std::ranges::for_each(order, [&](Index& i) { i = training[i]; });
        next = 0;
      }
      optimizer.step(backward(loss_of(order, std::exchange(next, next + count), count)));
    }
    const NoGrad guard;
    const double loss = loss_of(shuffled, 0, held).item();
    if (!(loss < least - 1e-3)) {
      ++setbacks;
      optimizer.set_lr(optimizer.lr() / 3);
    }
    if (loss < least) {
      least = loss;
      best.assign(optimizer.parameters().begin(), optimizer.parameters().end());
    }
  }
  for (std::size_t i = 0; i < best.size(); ++i) {
    Parameter(optimizer.parameters()[i]).set(best[i].detach());
  }
}

class NetworkCritic final : public LogRatioEstimator {
 public:
  explicit NetworkCritic(Index x_width) : x_width_(x_width) {}

 private:
  [[nodiscard]] LogRatio fit(const Sample& p, const Sample& /*q*/,
                             std::uint64_t seed) const override {
    if (p.size() < 200) {
      return {};
    }
    const auto towers = std::make_shared<TwoTowers>(x_width_, p.dimension() - x_width_, seed);
    train(*towers, p, RandomStream(seed));
    return [towers, width = p.dimension()](Values rows) {
      const NoGrad guard;
      const auto [f, g] = towers->embed(Tensor(rows, {std::ssize(rows) / width, width}));
      return sum(f * g, 1).values();
    };
  }

  Index x_width_;
};

}  // namespace

SharedEstimator network_critic(Index x_width) { return std::make_shared<NetworkCritic>(x_width); }

}  // namespace relent::detail::inline information
