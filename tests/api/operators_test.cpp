#include <doctest/doctest.h>

#include <relent/relent.hpp>

#include "support/scratch_folder.hpp"

namespace {

using namespace relent;

TEST_CASE("Fourier layers, dropout and normalizers") {
  Context context(1);
  const Tensor x = randn({2, 1, 4}, context);
  nn::Sequential net;
  nn::Normalizer& normalizer = net.add<nn::GaussianNormalizer>(x, true, 1e-8, Axes{0, 2});
  net.add<nn::RangeNormalizer>(x, true, 0, 1, Axes());
  const nn::FourierLayer& plain =
      net.add<nn::Fourier1d>(1, 2, true, nn::LinearOptions{.device = "cpu"}, true);
  const nn::BayesianFourierLayer& bayesian =
      net.add<nn::BayesianFourier1d>(1, 2, nn::BayesianOptions{.device = "cpu"}, true);
  const nn::ProbabilisticDropout& dropout = net.add<nn::ProbabilisticDropout1d>(0.5, false, true);
  net.add<nn::Permutation>(std::vector<Index>{0, 2, 1});
  CHECK(net(x, context).shape() == Shape{2, 4, 1});
  CHECK(2 * plain.count_parameters() == bayesian.count_parameters());
  CHECK(net.named_buffers().size() == 4);
  net.drop(false);
  CHECK((dropout.p() == 0.5 && !dropout.dropping()));
  net.set_deterministic(true);
  CHECK(net.is_deterministic());
  normalizer.encode(true);
  normalizer.decode(true);
  CHECK_FALSE(normalizer.encoding());

  const Tensor image = ones({1, 1, 2, 2});
  const Tensor volume = ones({1, 1, 2, 2, 2});
  const nn::Fourier<2> layer = nn::Fourier2d(1, 1);
  const nn::BayesianFourier<3> other = nn::BayesianFourier3d(1, {1, 1, 1}, false);
  const nn::ProbabilisticChannelDropout<2> channels = nn::ProbabilisticDropout2d();
  CHECK(channels(layer(nn::BayesianFourier2d(1, 1)(image, context), context), context).size() == 4);
  CHECK(nn::ProbabilisticDropout3d()(other(nn::Fourier3d(1, 1)(volume, context), context), context)
            .size() == 8);
  CHECK(nn::spectral_conv1d(x, ones({1, 3, 2}), 3, 2, ones({1, 3, 2})).size() == 24);
  CHECK(nn::spectral_conv2d(image, ones({2, 1, 1, 1, 1}), 1, 1).values()[0] == 1);
  CHECK(nn::spectral_conv3d(volume, ones({4, 1, 1, 1, 1, 1}), 1, 1).values()[0] == 1);
}

class ScaledSum : public nn::MultiInputModule {
 public:
  ScaledSum() : scale_(register_buffer("scale", ones({}))) {
    attach("inner", std::make_unique<nn::FeedForwardNeuralNetwork>(nn::Linear(2, 2)));
  }
  Tensor forward_inputs(const std::vector<Tensor>& inputs, Context& context) const override {
    return child(0)(inputs[0] + inputs[1], context) * scale_.value().detach();
  }

 private:
  Parameter scale_;
};

TEST_CASE("modules of several inputs, and the plain trainer") {
  const Tensor x = ones({4, 2});
  const nn::MultiInputDataset data{.inputs = {x, x}, .targets = x};
  ScaledSum net;
  nn::Adam adam(net.parameters());
  nn::Trainer trainer(
      net, adam,
      nn::PlainTrainerOptions{.epochs = 1,
                              .batch_size = 2,
                              .loss = nn::LpLoss(2, 1, Reduction::mean),
                              .schedule = {},
                              .tolerance = 0,
                              .patience = 5,
                              .shuffle = true,
                              .seed = 1,
                              .progress = [](const nn::PlainHistory&) { return true; }});
  trainer.set_epochs(2);
  const nn::PlainHistory history = trainer.run(data, data);
  CHECK(history.test_loss[1] < history.train_loss[0]);
  Context context(1);
  CHECK(nn::predict(net, {x, x}, zeros({}), context).mean().size() == 8);
  CHECK(nn::predict_classes(net, {x, x}, context).labels().size() == 4);
  CHECK(nn::DeepOperatorNetwork(nn::Linear(2, 6), nn::Linear(2, 6), 3)({x, x}, context).size() ==
        12);
}

TEST_CASE("a regressor and a classifier for tables") {
  const test::ScratchFolder folder;
  const Tensor x = Tensor(std::vector<double>{0, 1, 2, 3}, {4, 1});
  const Tensor y = Tensor(std::vector<double>{0, 0, 1, 1}, {4});
  nn::BayesianRegressor regressor(nn::TabularOptions{.hidden = {2}, .seed = 1});
  const nn::TabularModel& model = regressor.fit(x, y);
  model.save(folder.path("model"));
  CHECK(nn::BayesianRegressor::load(folder.path("model")).options().hidden ==
        std::vector<Index>{2});
  CHECK(regressor.predict(x).values() == regressor.predict_with_std(x).first.values());
  CHECK(regressor.predict_interval(x, 0.9).second.size() == 4);
  nn::BayesianClassifier(model.options()).fit(x, y).save(folder.path("model"));
  const nn::BayesianClassifier classifier = nn::BayesianClassifier::load(folder.path("model"));
  CHECK(classifier.predict(x).values() == argmax(classifier.predict_proba(x)).values());
}

}  // namespace
