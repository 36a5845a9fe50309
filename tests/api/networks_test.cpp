#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <relent/relent.hpp>
#include <sstream>
#include <utility>

#include "support/scratch_folder.hpp"

namespace {

using namespace relent;
using doctest::Approx;
using Numbers = std::vector<double>;

class Scale : public nn::Module {
 public:
  Scale() : Module(5), factor_(register_parameter("factor", ones({1}))) {}
  Tensor forward(const Tensor& x, Context& /*context*/) const override { return x * factor_; }
  std::string extra_repr() const override { return "by one number"; }
  std::string class_name() const override { return "Times"; }
  void reset_parameters(Context& /*context*/) override { factor_.set(full({1}, 2)); }

 private:
  Parameter factor_;
};

class SumOfMeans : public nn::DivergenceLoss {
 public:
  SumOfMeans() : DivergenceLoss(Reduction::sum) {}

 private:
  Tensor sum_over(const nn::WeightPosterior& weights, const nn::NormalBayesianLayer& /*layer*/,
                  Context& /*context*/) const override {
    return sum(weights.mu).to(DType::float64);
  }
};

class Decaying : public nn::Optimizer {
 public:
  explicit Decaying(std::vector<Parameter> parameters) : Optimizer(std::move(parameters), 1) {}

 private:
  Tensor updated(const Tensor& value, const Tensor& gradient, State& state) const override {
    state.buffers = {gradient};
    return value - lr() * gradient / static_cast<double>(state.steps);
  }
};

/// Each weight's posterior is Normal(1, log 2), and its prior Normal(-1, log 2).
nn::BayesianOptions known_weights() {
  return {.sampling = false,
          .prior_mu = -1,
          .prior_sigma = std::numbers::ln2,
          .posterior_mu_initial = {1, 0},
          .posterior_rho_initial = {0, 0},
          .dtype = nn::DTypes(DType::float64),
          .seed = 3};
}

double output_at(double x, const nn::Module& module) {
  Context context(0);
  return module(full({1}, x), context).item();
}

TEST_CASE("a tree of modules, and its hooks") {
  nn::Sequential net(3);
  net.add<Scale>();
  net.add_named<nn::ReLU>("last");
  CHECK(net.child_count() == 2);
  CHECK(net.child_name(1) == "last");
  CHECK(net.child(1).class_name() == "ReLU");
  CHECK(net.named_modules().at(2).second == &std::as_const(net).child(1));
  CHECK(net.named_parameters().at(0).first == "0.factor");
  CHECK(net.parameter("0.factor") == net.parameters().at(0));
  std::ostringstream text;
  text << net;
  CHECK(text.str() == "Sequential(\n  (0): Times(by one number)\n  (last): ReLU()\n)");

  const nn::Module::ForwardPreHook before = [](const nn::Module&, const Tensor& x) {
    return x + 1;
  };
  const nn::Module::ForwardHook after = [](const nn::Module&, const Tensor& x, const Tensor& y) {
    return x * y;
  };
  const Index id = net.register_forward_pre_hook(before);
  CHECK(output_at(3, net) == 8);
  net.remove_hook(id);
  net.register_forward_hook(after);
  CHECK(output_at(3, net) == 18);
}

TEST_CASE("activations") {
  CHECK(output_at(-1, nn::LeakyReLU(0.5)) == -0.5);
  CHECK(nn::LeakyReLU().negative_slope() == 0.01);
  CHECK(output_at(-1, nn::ELU(2)) == Approx(2 * std::expm1(-1)));
  CHECK(nn::ELU().alpha() == 1);
  CHECK(output_at(1, nn::GELU()) == Approx(Normal().cdf(1)));
  CHECK(output_at(2, nn::SiLU()) == Approx(2 * Logistic().cdf(2)));
  CHECK(output_at(0, nn::Sigmoid()) == Approx(0.5));
  CHECK(output_at(1, nn::Tanh()) == Approx(std::tanh(1)));
  CHECK(output_at(0, nn::Softplus()) == Approx(std::numbers::ln2));
}

TEST_CASE("linear layers") {
  const nn::Linear plain(3, 2, false, nn::LinearOptions{.dtype = DType::float64, .seed = 4});
  CHECK(Shape{plain.in_features(), plain.out_features()} == Shape{3, 2});
  CHECK(plain.options().seed == 4);
  CHECK_FALSE(plain.has_bias());
  CHECK(nn::Linear(3, 2).has_bias());

  nn::BayesianLinear layer(3, 2, false, known_weights());
  CHECK(Shape{layer.in_features(), layer.out_features()} == Shape{3, 2});
  CHECK_FALSE(layer.has_bias());
  CHECK(layer.parameter_shapes() == nn::ParameterShapes{{"weight", Shape{2, 3}}, {"bias", {}}});
  CHECK(layer.prior_mu() == -1);
  CHECK(layer.prior_sigma() == layer.options().prior_sigma);
  CHECK(layer.posteriors().at(0).rho == layer.parameter("weight_rho"));
  Context context(1);
  layer.reset_parameters(context);
  CHECK(sum(layer.get_bayesian_weights(context).at(0)).item() == 6);
  CHECK(layer(ones({3}), context).values() == Numbers{3, 3});
  layer.sample();
  CHECK(layer.sampling());
  CHECK(layer.set_local_reparameterization().local_reparameterization());
}

TEST_CASE("convolutions and pooling") {
  const Tensor x({1, 2, 3, 4}, {1, 4});
  const nn::ConvolutionOptions options{.stride = 2, .padding = 1, .dilation = 2, .groups = 1};
  CHECK(nn::convolution(x, ones({1, 1, 2}), ones({1}), options).values() == Numbers{3, 7});
  CHECK(nn::Padding("same").is_same());
  CHECK(nn::Padding({1, 2}).sizes() == nn::Extents{1, 2});

  const nn::BayesianConv2d conv(4, 6, {3, 5}, 2, 1, 3, 2, false, known_weights());
  const nn::BayesianConvolution& base = conv;
  CHECK(Shape{base.in_channels(), base.out_channels(), base.kernel_size()[1], base.stride()[0],
              base.padding().sizes()[0], base.dilation()[0],
              base.groups()} == Shape{4, 6, 5, 2, 1, 3, 2});
  CHECK_FALSE(base.has_bias());
  Context context(1);
  CHECK(nn::BayesianConv1d(1, 1, 4, known_weights())(x, context).item() == 11);
  static_assert(std::same_as<nn::BayesianConv3d, nn::BayesianConv<3>>);

  CHECK(nn::MaxPool1d(2)(x, context).values() == Numbers{2, 4});
  CHECK(nn::AvgPool1d(2, 2, 1)(x, context).values() == Numbers{0.5, 2.5, 2});
  const nn::Pooling& pool = nn::MaxPool2d({4, 5}, 3, 2);
  CHECK(Shape{pool.kernel_size()[1], pool.stride()[0], pool.padding()[0]} == Shape{5, 3, 2});
  CHECK(nn::AvgPool2d(2).class_name() == "AvgPool2d");
  static_assert(std::same_as<nn::MaxPool3d, nn::MaxPool<3>>);
  static_assert(std::same_as<nn::AvgPool3d, nn::AvgPool<3>>);
  CHECK(nn::Flatten(0, 1)(x, context).shape() == Shape{4});
  CHECK(Shape{nn::Flatten().start_axis(), nn::Flatten().end_axis()} == Shape{1, -1});
}

TEST_CASE("losses") {
  CHECK(nn::mse_loss(full({2}, 3), ones({2})).item() == 4);
  CHECK(nn::gaussian_nll_loss(full({2}, 3), ones({2}), full({}, 4)).item() ==
        Approx(-Normal(3, 2).log_pdf(1)));
  CHECK(nn::cross_entropy(zeros({2, 3}), ones({2}), Reduction::sum).item() == Approx(std::log(9)));

  const nn::BayesianLinear net(3, 1, known_weights());
  const Normal posterior(1, std::numbers::ln2);
  const Normal prior(-1, std::numbers::ln2);
  const double kl = kl_divergence(posterior, prior).value();
  Context context(1);
  CHECK(SumOfMeans()(net, context).item() == 4);
  const nn::GaussianKullbackLeiblerDivergence exact(
      nn::GaussianKullbackLeiblerLossOptions{.reduction = Reduction::mean});
  CHECK(exact.reduction() == Reduction::mean);
  CHECK(exact(net, context).item() == Approx(kl));
  const nn::GeometricJensenShannonDivergence geometric(
      nn::GeometricJensenShannonLossOptions{.alpha = 0, .reduction = Reduction::sum});
  CHECK(geometric.options().alpha == 0);
  CHECK(geometric(net, context).item() == Approx(4 * kl));
  const nn::MCKullbackLeiblerDivergence mc(
      nn::MCKullbackLeiblerLossOptions{.posterior_distribution = Normal(),
                                       .prior_distribution = Normal(),
                                       .n_samples = 10'000,
                                       .reduction = Reduction::mean});
  CHECK(mc.options().n_samples == 10'000);
  CHECK(std::abs(mc(net, context).item() - kl) < 0.1);
  const nn::GeneralizedJensenShannonDivergence js(
      nn::GeneralizedJensenShannonLossOptions{.posterior_distribution = Normal(),
                                              .prior_distribution = Normal(),
                                              .n_samples = 10'000,
                                              .alpha = 0.3,
                                              .reduction = Reduction::mean});
  CHECK(std::abs(js(net, context).item() -
                 estimate(Divergence::js(js.options().alpha), posterior, prior).value()) < 0.03);
}

TEST_CASE("optimizers") {
  Parameter w(ones({1}));
  const auto after_a_step = [&](nn::Optimizer&& optimizer) {
    w.set(ones({1}));
    optimizer.step(backward(2 * optimizer.parameters().at(0)));
    return w.value().item();
  };
  const nn::SGDOptions sgd{
      .lr = 0.1, .momentum = 0.5, .dampening = 0, .weight_decay = 1, .nesterov = true};
  CHECK(after_a_step(nn::SGD({w}, sgd)) == Approx(0.55));
  const nn::AdamOptions adam{.lr = 0.1, .betas = {0.5, 0.9}, .eps = 1, .weight_decay = 1};
  CHECK(after_a_step(nn::Adam({w}, adam)) == Approx(0.925));
  const nn::AdamWOptions adam_w{.lr = 0.1, .betas = {0.5, 0.9}, .eps = 2, .weight_decay = 1};
  CHECK(after_a_step(nn::AdamW({w}, adam_w)) == Approx(0.85));
  Decaying own({w});
  own.set_lr(3);
  CHECK(own.class_name() == "Decaying");
  CHECK(after_a_step(std::move(own)) == -5);
}

TEST_CASE("training, saving and resuming") {
  CHECK(nn::cosine_schedule(10)(5) == Approx(0.5));
  const nn::Schedule schedule = nn::step_schedule(2, 0.5);
  CHECK(schedule(4) == 0.25);

  nn::BayesianLinear net(1, 1);
  nn::Adam adam(net.parameters());
  std::ostringstream bar;
  const nn::TrainerOptions options{.epochs = 2,
                                   .batch_size = 4,
                                   .n_samples = 2,
                                   .beta = 0.5,
                                   .loss = {},
                                   .noise = 0.25,
                                   .divergence = nn::GeometricJensenShannonDivergence(),
                                   .schedule = schedule,
                                   .warmup_epochs = 0,
                                   .patience = 10,
                                   .shuffle = false,
                                   .seed = 1,
                                   .progress = nn::TrainerCallback(nn::progress_bar(bar))};
  nn::BBBTrainer trainer(net, adam, options);
  const Tensor x = reshape(linspace(0, 1, 8), {8, 1});
  const nn::Dataset data{.inputs = x, .targets = 2 * x};
  const nn::History history = trainer.run(data, data);
  CHECK(history.train_loss.at(1) ==
        Approx(history.train_nll.at(1) + history.train_divergence.at(1) / 2));
  CHECK(history.test_nll.size() == 2);
  CHECK(trainer.noise().item() == Approx(0.25));
  CHECK_FALSE(trainer.stopped_early());
  CHECK_FALSE(bar.str().empty());
  CHECK(&trainer.model() == &net);
  CHECK(&trainer.optimizer() == &adam);

  const test::ScratchFolder folder;
  const std::string path = folder.path("saved.safetensors");
  nn::BayesianLinear other(1, 1);
  nn::Adam other_adam(other.parameters());
  nn::BBBTrainer resumed(other, other_adam, trainer.options());
  nn::save_checkpoint(path, trainer);
  nn::load_checkpoint(path, resumed);
  const nn::History saved{.train_loss = history.train_loss,
                          .train_nll = history.train_nll,
                          .train_divergence = history.train_divergence,
                          .test_nll = history.test_nll};
  CHECK(resumed.history().train_loss == saved.train_loss);
  resumed.set_epochs(3);
  CHECK(resumed.run(data, data).train_loss.size() == 3);

  nn::save_checkpoint(path, net);
  nn::load_checkpoint(path, other);
  CHECK(output_at(1, other) == output_at(1, net));
  Context context(0);
  nn::save_checkpoint(path, net, adam, Context(8, 9));
  nn::load_checkpoint(path, other, other_adam, context);
  CHECK(context.position() == 9);
}

TEST_CASE("predictions") {
  const nn::Prediction spread_out(Tensor({-3, 3}, {2, 1}), full({}, 4));
  CHECK(spread_out.weight_spread().item() == Approx(3));
  CHECK(spread_out.noise_spread().item() == 4);
  CHECK(spread_out.spread().item() == Approx(5));

  const nn::PredictOptions options{.n_samples = 5, .batch_size = 2};
  const Tensor x = ones({1, 1});
  Context context(1);
  const nn::Prediction prediction =
      nn::predict(nn::BayesianLinear(1, 1, known_weights()), x, ones({}), context, options);
  CHECK(prediction.draws().shape() == Shape{5, 1, 1});
  CHECK(prediction.mean().item() == Approx(2));
  CHECK(prediction.interval().second.item() == Approx(Normal(2).icdf(0.975)));
  CHECK(prediction.interval(0.5).first.item() == Approx(Normal(2).icdf(0.25)));
  CHECK(prediction.log_pdf(x).item() == Approx(Normal(2).log_pdf(1)));
  CHECK(nn::to_svg(prediction, x, {x, x}).find("</svg>") != std::string::npos);

  const nn::ClassPrediction classes =
      nn::predict_classes(nn::ReLU(), log(Tensor({1, 3}, {1, 2})), context);
  CHECK(classes.probabilities().values()[1] == Approx(0.75));
  CHECK(classes.labels().item() == 1);
  CHECK(classes.entropy().item() == Approx(Categorical({0.25, 0.75}).entropy()));
  CHECK(classes.mutual_information().item() == Approx(0));
}

}  // namespace
