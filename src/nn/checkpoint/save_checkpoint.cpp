#include "core/checks.hpp"
#include "core/text.hpp"
#include "nn/checkpoint/checkpoint.hpp"
#include "nn/checkpoint/checkpoint_names.hpp"
#include "nn/checkpoint/safetensors.hpp"
#include "nn/training/trainer_state.hpp"
#include "relent/detail/output_file.hpp"

namespace relent::nn {

using namespace detail;

namespace {

class CheckpointWriter {
 public:
  explicit CheckpointWriter(const Module& model) : file_(checkpoint_of(model)) {}

  void add_optimizer(const Module& model, const Optimizer& optimizer) {
    file_.metadata[class_key] = optimizer.class_name();
    file_.metadata[lr_key] = format_number(optimizer.lr());
    const std::vector<std::string> names = parameter_names(model, optimizer);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i].starts_with(extra_prefix)) {
        file_.tensors[names[i]] = optimizer.parameters()[i].value();
      }
      add_state(names[i], optimizer.detail_states()[i]);
    }
  }

  void add_context(const Context& context) {
    file_.metadata[seed_key] = std::to_string(context.seed());
    file_.metadata[position_key] = std::to_string(context.position());
  }

  void add_trainer(const BBBTrainer& trainer) {
    const TrainerState& state = trainer.detail_state();
    file_.metadata[trainer_seed_key] = std::to_string(state.seed);
    file_.metadata[best_epoch_key] = std::to_string(state.best_epoch);
    for (const auto& [name, member] : history_lists) {
      const std::vector<double>& list = state.history.*member;
      file_.tensors[name] = Tensor(list, {std::ssize(list)}, DType::float64);
    }
    add_optional(noise_name, state.noise_variance);
    add_optional(best_noise_name, state.best_noise_variance);
    const auto parameters = trainer.model().named_parameters();
    for (std::size_t i = 0; i < state.best_parameters.size(); ++i) {
      file_.tensors[best_prefix + parameters.at(i).first] = state.best_parameters[i];
    }
  }

  void write(const std::string& path) const { save_safetensors(path, file_); }

 private:
  void add_state(const std::string& name, const Optimizer::DetailState& state) {
    file_.metadata[steps_prefix + name] = std::to_string(state.steps);
    file_.metadata[buffers_prefix + name] = std::to_string(state.buffers.size());
    for (Index i = 0; i < std::ssize(state.buffers); ++i) {
      add_optional(buffer_name(name, i), state.buffers[i]);
    }
  }

  /// An undefined tensor leaves a mark, so that a lost one is noticed.
  void add_optional(const std::string& name, const Tensor& tensor) {
    if (tensor.defined()) {
      file_.tensors[name] = tensor;
    } else {
      file_.metadata[undefined_prefix + name] = "";
    }
  }

  Safetensors file_;
};

}  // namespace

void save_checkpoint(const std::string& path, const Module& model) {
  save_safetensors(path, checkpoint_of(model));
}

void save_checkpoint(const std::string& path, const Module& model, const Optimizer& optimizer,
                     const Context& context) {
  CheckpointWriter writer(model);
  writer.add_optimizer(model, optimizer);
  writer.add_context(context);
  writer.write(path);
}

void save_checkpoint(const std::string& path, const BBBTrainer& trainer) {
  CheckpointWriter writer(trainer.model());
  writer.add_optimizer(trainer.model(), trainer.optimizer());
  writer.add_trainer(trainer);
  writer.write(path);
}

void save_checkpoint(const std::string& path, const Trainer& trainer) {
  save_checkpoint(path, trainer.detail_engine());
}

}  // namespace relent::nn

namespace relent::detail::inline checkpoint {

Safetensors checkpoint_of(const nn::Module& model) {
  Safetensors file{.metadata = {{version_key, std::to_string(format_version)}}};
  for (const auto& [path, parameter] : model.named_parameters()) {
    file.tensors[path] = parameter.value();
  }
  for (const auto& [path, buffer] : model.named_buffers()) {
    file.tensors[module_buffer_prefix + path] = buffer.value();
  }
  return file;
}

void save_safetensors(const std::string& path, const Safetensors& contents) {
  OutputFile output(path);
  write_safetensors(contents, [&](std::string_view bytes) { output.write(bytes); });
  output.commit();
}

}  // namespace relent::detail::inline checkpoint
