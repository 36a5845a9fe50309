#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <relent/relent.hpp>

#include "nn/checkpoint/checkpoint.hpp"
#include "safetensors_file.hpp"
#include "support/checks.hpp"
#include "support/reference_table.hpp"
#include "support/scratch_folder.hpp"

namespace relent::test {
namespace {

nn::Sequential make_network(std::uint64_t seed, DType dtype = DType::float32, Index hidden = 3) {
  nn::Sequential network(seed);
  network.add<nn::BayesianLinear>(2, hidden, nn::BayesianOptions{.dtype = dtype});
  network.add<nn::Tanh>();
  network.add<nn::BayesianLinear>(hidden, 1, nn::BayesianOptions{.dtype = dtype});
  return network;
}

std::vector<double> values_of(const std::vector<Parameter>& parameters) {
  std::vector<double> all;
  for (const Parameter& parameter : parameters) {
    std::ranges::copy(parameter.value().values(), std::back_inserter(all));
  }
  return all;
}

/// Its buffers are a scalar of another dtype, and one that stays undefined.
class NormScaled final : public nn::Optimizer {
 public:
  explicit NormScaled(std::vector<Parameter> parameters) : Optimizer(std::move(parameters), 0.1) {}

 private:
  Tensor updated(const Tensor& value, const Tensor& gradient, State& state) const override {
    state.buffers.resize(2);
    Tensor& total = state.buffers[1];
    total = sum(square(gradient)) + (state.steps > 1 ? total : ones({}, DType::float64));
    return value - lr() * gradient / sqrt(total);
  }
};

std::unique_ptr<nn::Optimizer> make_optimizer(std::string_view kind,
                                              const std::vector<Parameter>& parameters) {
  if (kind == "SGD") {
    return std::make_unique<nn::SGD>(parameters, nn::SGDOptions{.momentum = 0.9, .dampening = 0.5});
  }
  if (kind == "Adam") {
    return std::make_unique<nn::Adam>(parameters);
  }
  if (kind == "AdamW") {
    return std::make_unique<nn::AdamW>(parameters);
  }
  return std::make_unique<NormScaled>(parameters);
}

/// A loop by hand, which also learns a parameter that is not the network's.
struct Loop {
  Loop(std::string_view kind, std::uint64_t seed, DType dtype = DType::float32)
      : network(make_network(seed, dtype)), context(seed) {
    std::vector<Parameter> parameters = network.parameters();
    parameters.insert(parameters.begin() + 1, gain);
    optimizer = make_optimizer(kind, parameters);
  }

  void run(int steps) {
    for (int step = 0; step < steps; ++step) {
      const Tensor y = gain * network(randn({4, 2}, context), context);
      optimizer->step(backward(nn::mse_loss(y, ones({4, 1}))));
      optimizer->set_lr(optimizer->lr() * 0.9);
    }
  }

  void save(const std::string& path) const {
    nn::save_checkpoint(path, network, *optimizer, context);
  }
  void load(const std::string& path) { nn::load_checkpoint(path, network, *optimizer, context); }
  [[nodiscard]] std::vector<double> values() const { return values_of(optimizer->parameters()); }

  nn::Sequential network;
  Parameter gain{ones({})};
  Context context;
  std::unique_ptr<nn::Optimizer> optimizer;
};

/// Its test data contradict its training data, so the best epoch comes early.
struct Training {
  Training(std::string_view kind, nn::TrainerOptions options)
      : network(make_network(options.seed)),
        optimizer(make_optimizer(kind, network.parameters())),
        trainer(network, *optimizer, std::move(options)) {}

  void run() {
    Context context(0);
    const Tensor x = randn({10, 2}, context);
    trainer.run({x, full({10, 1}, 0.5)}, nn::Dataset{x, full({10, 1}, -5)});
  }

  [[nodiscard]] std::vector<std::vector<double>> outcome() const {
    const nn::History& history = trainer.history();
    return {values_of(network.parameters()),
            trainer.noise().values(),
            {optimizer->lr()},
            history.train_loss,
            history.train_nll,
            history.train_divergence,
            history.test_nll};
  }

  nn::Sequential network;
  std::unique_ptr<nn::Optimizer> optimizer;
  nn::BBBTrainer trainer;
};

/// Returns the path of a changed copy.
std::string edited(ScratchFolder& folder, const std::string& name,
                   const std::function<void(Safetensors&)>& edit) {
  Safetensors contents = parse_safetensors(folder.read(name));
  edit(contents);
  return folder.write("edited", safetensors_bytes(contents));
}

TEST_CASE("a resumed loop has the bits of an unbroken one") {
  const ScratchFolder folder;
  for (const std::string kind : {"SGD", "Adam", "AdamW", "own"}) {
    for (const DType dtype : {DType::float32, DType::float64}) {
      for (const int steps_before : {0, 3}) {
        INFO(kind, " after ", steps_before);
        Loop unbroken(kind, UINT64_MAX, dtype);
        unbroken.run(steps_before);
        unbroken.save(folder.path("run"));
        unbroken.run(4);
        Loop resumed(kind, 2, dtype);
        resumed.run(1);
        resumed.load(folder.path("run"));
        CHECK((resumed.values() != unbroken.values()));
        resumed.run(4);
        CHECK((resumed.values() == unbroken.values()));
      }
    }
  }
}

TEST_CASE("a trainer resumed after any epoch has the bits of an unbroken one") {
  const ScratchFolder folder;
  for (const std::string kind : {"SGD", "Adam"}) {
    for (const std::optional<Index> patience : {std::optional<Index>(), std::optional<Index>(2)}) {
      nn::TrainerOptions options{.epochs = 12,
                                 .batch_size = 4,
                                 .schedule = nn::cosine_schedule(12),
                                 .warmup_epochs = 2,
                                 .patience = patience,
                                 .seed = 1};
      const auto save = [&](const nn::BBBTrainer& trainer) {
        nn::save_checkpoint(folder.path(std::to_string(trainer.history().test_nll.size())),
                            trainer);
        return true;
      };
      options.progress = save;
      Training unbroken(kind, options);
      save(unbroken.trainer);
      unbroken.run();
      CHECK(unbroken.trainer.stopped_early() == patience.has_value());
      options.progress = {};
      options.seed = 2;
      for (std::size_t epochs = 0; epochs <= unbroken.trainer.history().test_nll.size(); ++epochs) {
        INFO(kind, " after ", epochs);
        Training resumed(kind, options);
        nn::load_checkpoint(folder.path(std::to_string(epochs)), resumed.trainer);
        CHECK(resumed.trainer.history().test_nll.size() == epochs);
        resumed.run();
        CHECK((resumed.outcome() == unbroken.outcome()));
      }
    }
  }
}

TEST_CASE("state follows the names, whatever the optimizer's order and the model's dtype") {
  const ScratchFolder folder;
  Loop narrow("Adam", 1);
  narrow.run(3);
  narrow.save(folder.path("run"));
  Loop wide("Adam", 2, DType::float64);
  const std::vector<Parameter> parameters = wide.optimizer->parameters();
  wide.optimizer = make_optimizer("Adam", {parameters.rbegin(), parameters.rend()});
  wide.load(folder.path("run"));
  CHECK((values_of(parameters) == narrow.values()));
  // The two dtypes would draw different weights.
  narrow.network.sample(false);
  wide.network.sample(false);
  narrow.run(1);
  wide.run(1);
  CHECK(wide.network.parameter("2.bias_mu").value().dtype() == DType::float64);
  CHECK(wide.network.parameter("2.bias_mu").value().item() ==
        near(narrow.network.parameter("2.bias_mu").value().item(), 1e-5));
}

TEST_CASE("a model loads from a fuller checkpoint, but an optimizer not from a model's") {
  const ScratchFolder folder;
  Loop loop("Adam", 1);
  loop.run(2);
  loop.save(folder.path("run"));
  nn::Sequential network = make_network(2);
  nn::load_checkpoint(folder.path("run"), network);
  CHECK((values_of(network.parameters()) == values_of(loop.network.parameters())));
  nn::save_checkpoint(folder.path("model"), network);
  CHECK_REFUSES(loop.load(folder.path("model")), "saved without the state of an optimizer");
}

TEST_CASE("names stay text, and may look like the checkpoint's own") {
  const ScratchFolder folder;
  const auto make = [](std::uint64_t seed) {
    nn::Sequential network(seed);
    for (const std::string name : {"\"},\\\n", "σ重み", "optimizer", "extra"}) {
      network.add_named<nn::Linear>(name, 1, 1);
    }
    return network;
  };
  const nn::Sequential original = make(1);
  nn::Sequential copy = make(2);
  nn::Adam adam(copy.parameters());
  Context context(0);
  nn::save_checkpoint(folder.path("run"), original, nn::Adam(original.parameters()), context);
  nn::load_checkpoint(folder.path("run"), copy, adam, context);
  CHECK((values_of(copy.parameters()) == values_of(original.parameters())));
  CHECK(parse_safetensors(folder.read("run")).tensors.contains("σ重み.weight"));
}

TEST_CASE("a refused file is named with the cause, and nothing changes") {
  ScratchFolder folder;
  Loop source("Adam", 1);
  source.run(3);
  source.save(folder.path("good"));
  Loop target("Adam", 2);
  target.run(1);
  target.save(folder.path("before"));
  const auto check = [&](const std::string& path, const std::string& cause) {
    CHECK_REFUSES(target.load(path), ("cannot load the checkpoint '" + path + "': ").c_str());
    CHECK_REFUSES(target.load(path), cause.c_str());
    target.save(folder.path("after"));
    CHECK(folder.read("after") == folder.read("before"));
  };
  const auto with_text = [&](const std::string& key, const std::string& text) {
    return edited(folder, "good",
                  [&](Safetensors& file) { file.metadata["relent." + key] = text; });
  };
  const auto with_tensor = [&](const std::string& name, const Tensor& tensor) {
    return edited(folder, "good", [&](Safetensors& file) { file.tensors[name] = tensor; });
  };
  const auto without = [&](const std::string& name) {
    return edited(folder, "good", [&](Safetensors& file) {
      file.tensors.erase(name);
      file.metadata.erase("relent." + name);
    });
  };

  check(folder.path("absent"), "No such file");
  check(folder.path(), "it is a directory");
  REQUIRE(mkfifo(folder.path("pipe").c_str(), 0600) == 0);
  check(folder.path("pipe"), "not a regular file");
  const std::string good = folder.read("good");
  check(folder.write("cut", good.substr(0, good.size() - 1)), "truncated");

  check(with_text("version", "2"), "format version 2");
  check(with_text("version", "1.5"), "'relent.version' must be a whole number");
  check(without("version"), "saved without the state of an optimizer");

  check(without("2.bias_rho"), "it lacks '2.bias_rho'");
  check(with_tensor("3.weight", ones({})), "it has the unexpected '3.weight'");
  check(with_tensor("2.weight_mu", ones({3, 1})), "shape (1, 3), but it has (3, 1)");
  check(edited(folder, "good",
               [](Safetensors& file) {
                 file.tensors["0.wieght_mu"] = file.tensors.extract("0.weight_mu").mapped();
               }),
        "lacks '0.weight_mu', and has the unexpected '0.wieght_mu'");

  check(with_text("optimizer.class", "AdamW"), "is 'AdamW', but the one given is 'Adam'");
  for (const std::string lr : {"nan", "inf", "-1", "", "1x"}) {
    check(with_text("optimizer.lr", lr), "must be a finite number from 0 up");
  }
  check(without("optimizer.steps.2.bias_mu"), "optimizer's parameters, it lacks '2.bias_mu'");
  check(with_text("optimizer.steps.other", "1"), "unexpected 'other'");
  check(with_text("optimizer.steps.2.bias_mu", "9223372036854775807"), "from 0 to 2^62");
  check(with_text("optimizer.buffers.2.bias_mu", "1"), "needs 2 buffers");
  check(without(".optimizer.2.bias_mu.1"), "lacks the tensor '.optimizer.2.bias_mu.1'");
  check(with_tensor(".optimizer.2.bias_mu.2", ones({1})), "unexpected tensor");
  check(with_tensor(".optimizer.0.bias_mu.1", ones({1})), "must have the shape (3)");
  check(with_tensor(".extra.0", ones({2})), "must have the shape ()");
  check(with_text("context.seed", "-1"), "from 0 to 2^64 - 1");
  check(without("context.position"), "lacks 'relent.context.position'");
}

TEST_CASE("a refused file leaves a trainer as it was") {
  ScratchFolder folder;
  Training source("Adam", {.epochs = 3, .patience = 5, .seed = 1});
  source.run();
  nn::save_checkpoint(folder.path("good"), source.trainer);
  Training target("Adam", {.epochs = 1, .seed = 2});
  target.run();
  nn::save_checkpoint(folder.path("before"), target.trainer);
  const auto check = [&](const std::function<void(Safetensors&)>& edit, const char* cause) {
    CHECK_REFUSES(nn::load_checkpoint(edited(folder, "good", edit), target.trainer), cause);
    nn::save_checkpoint(folder.path("after"), target.trainer);
    CHECK(folder.read("after") == folder.read("before"));
  };
  check([](auto& file) { file.metadata.erase("relent.trainer.seed"); }, "state of a trainer");
  check([](auto& file) { file.metadata["relent.trainer.best_epoch"] = "3"; }, "an epoch of");
  check([](auto& file) { file.metadata["relent.trainer.best_epoch"] = "-1"; }, "unexpected");
  check([](auto& file) { file.tensors[".trainer.test_nll"] = ones({2}); }, "shape (3)");
  check([](auto& file) { file.tensors[".trainer.noise_variance"] = zeros({1}); }, "positive");
  check([](auto& file) { file.tensors.erase(".trainer.noise_variance"); }, "lacks");
  check([](auto& file) { file.tensors[".trainer.best.2.bias_mu"] = ones({}); }, "shape (1)");
  Context context(0);
  CHECK_REFUSES(
      nn::load_checkpoint(folder.path("good"), target.network, *target.optimizer, context),
      "saved without the state of a context");
}

TEST_CASE("a failed save leaves the old file and nothing else") {
  ScratchFolder folder;
  const std::string path = folder.write("model", "old");
  nn::Sequential misnamed;
  misnamed.add_named<nn::Linear>("\xff", 1, 1);
  CHECK_REFUSES(nn::save_checkpoint(path, misnamed), "UTF-8");
  CHECK_REFUSES(nn::save_checkpoint(folder.path("absent/model"), make_network(1)), "absent/model");
  CHECK_REFUSES(nn::save_checkpoint(folder.path(), make_network(1)), "Is a directory");

  // A limit on the size of files stands in for a disk that fills up.
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{2000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  std::error_code failure;
  try {
    nn::save_checkpoint(path, make_network(1, DType::float32, 1000));
  } catch (const std::system_error& error) {
    failure = error.code();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  static_cast<void>(std::signal(SIGXFSZ, handler));
  CHECK((failure == std::errc::file_too_large));
  CHECK(folder.read("model") == "old");
  CHECK(folder.count_files() == 1);
}

TEST_CASE("with any one byte changed, a checkpoint in memory loads or changes nothing") {
  const ScratchFolder folder;
  Training source("SGD", {.epochs = 1, .patience = 1, .seed = 1});
  source.run();
  nn::save_checkpoint(folder.path("good"), source.trainer);
  const std::string good = folder.read("good");
  Training target("SGD", {.epochs = 2, .seed = 2});
  target.run();
  Index refused = 0;
  for (std::size_t position = 0; position < good.size(); ++position) {
    std::string bytes = good;
    bytes[position] ^= 1;
    std::istringstream stream(bytes);
    const auto before = target.outcome();
    try {
      detail::read_checkpoint(stream, target.trainer);
    } catch (const std::invalid_argument&) {
      ++refused;
      CHECK((target.outcome() == before));
    }
  }
  CHECK(refused > std::ssize(good) / 2);
  CHECK(refused < std::ssize(good));
}

// The values are those that Python's safetensors reads from the same files.
TEST_CASE("a loop's file of version 1 loads") {
  Loop loop("Adam", 1);
  loop.load(fixture_path("loop-v1.safetensors"));
  CHECK(loop.network.parameter("2.bias_mu").value().item() == -0.1961526721715927);
  CHECK(loop.gain.value().item() == 0.9973268508911133);
  CHECK(loop.optimizer->lr() == 0.000729);
  const auto& of_gain = loop.optimizer->detail_states().at(1);
  CHECK(of_gain.steps == 3);
  CHECK(of_gain.buffers.at(0).item() == 0.13254280388355255);
  CHECK(of_gain.buffers.at(1).item() == 0.0007433919236063957);
  CHECK(loop.context.seed() == 7);
  CHECK(loop.context.position() == 15);
}

TEST_CASE("a trainer's file of version 1 loads, and an early stop puts back its best epoch") {
  Training training("SGD", {.epochs = 10, .patience = 3});
  nn::load_checkpoint(fixture_path("trainer-v1.safetensors"), training.trainer);
  const auto bias = [&] { return training.network.parameter("2.bias_mu").value().item(); };
  const nn::History& history = training.trainer.history();
  REQUIRE(history.train_loss.size() == 3);
  CHECK(history.train_loss[0] == 21.240941047668457);
  CHECK(history.train_nll[1] == 11.268316268920898);
  CHECK(history.train_divergence[2] == 9.634567260742188);
  CHECK(history.test_nll[2] == 125.81696319580078);
  CHECK(bias() == -0.18788135051727295);
  CHECK(square(training.trainer.noise()).item() == near(0.9769479054951159, 1e-14));
  training.run();
  CHECK(history.train_loss.size() == 4);
  CHECK(bias() == -0.19621703028678894);
  CHECK(square(training.trainer.noise()).item() == near(0.9915537006849632, 1e-14));
}

TEST_CASE("a file that Python wrote loads as weights") {
  for (const DType dtype : {DType::float32, DType::float64}) {
    nn::Sequential network;
    network.add<nn::BayesianLinear>(2, 2, nn::BayesianOptions{.dtype = dtype});
    nn::load_checkpoint(fixture_path("python.safetensors"), network);
    const auto values = [&](const std::string& path) {
      return network.parameter(path).value().values();
    };
    CHECK(
        (values("0.weight_mu") == Tensor(std::vector{0.1, -0.2, 0.3, 1e-30}, {4}, dtype).values()));
    CHECK((values("0.weight_rho") == std::vector<double>{-1.1F, -2.2F, -3.3F, -4.4F}));
    CHECK((values("0.bias_mu") == std::vector<double>{65504, -0x1p-24}));
    CHECK((values("0.bias_rho") == std::vector<double>{-3.140625, 0x1p100}));
  }
}

}  // namespace
}  // namespace relent::test
