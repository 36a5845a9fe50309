#include "nn/checkpoint/checkpoint.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <limits>
#include <set>
#include <system_error>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "nn/checkpoint/checkpoint_names.hpp"
#include "nn/checkpoint/safetensors.hpp"
#include "nn/training/trainer_state.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

using Names = std::set<std::string>;

/// The keys that start with `prefix`, without it.
template <class Map>
Names names_under(const Map& map, std::string_view prefix) {
  Names names;
  for (const auto& [key, value] : map) {
    if (key.starts_with(prefix)) {
      names.insert(key.substr(prefix.size()));
    }
  }
  return names;
}

/// "'a'" or "'a' and 2 more", or nothing if there are none.
std::string describe_absent(const Names& names, const Names& from) {
  std::vector<std::string> absent;
  std::ranges::set_difference(names, from, std::back_inserter(absent));
  if (absent.empty()) {
    return {};
  }
  return quote_name(absent[0]) +
         (absent.size() > 1 ? " and " + std::to_string(absent.size() - 1) + " more" : "");
}

void require_same_names(const std::string& what, const Names& wanted, const Names& found) {
  const std::string missing = describe_absent(wanted, found);
  const std::string extra = describe_absent(found, wanted);
  if (!missing.empty() || !extra.empty()) {
    refuse("for " + what + ", it " + (missing.empty() ? "" : "lacks " + missing) +
           (missing.empty() || extra.empty() ? "" : ", and ") +
           (extra.empty() ? "" : "has the unexpected " + extra));
  }
}

/// A path without the steps "network." that each FeedForwardNeuralNetwork adds.
std::string unwrapped(const std::string& path) {
  std::string bare;
  for (std::size_t start = 0; start < path.size();) {
    const std::size_t end = std::min(path.find('.', start), path.size() - 1) + 1;
    const std::string step = path.substr(start, end - start);
    bare += step == "network." ? "" : step;
    start = end;
  }
  return bare;
}

/// Each `read_` checks a part of the file and notes the changes, which only `apply` makes.
class CheckpointLoader {
 public:
  explicit CheckpointLoader(std::istream& stream) : file_(stream) {
    if (file_.metadata().contains(version_key)) {
      const Index version = count(version_key);
      if (version < 1 || version > format_version) {
        refuse("it is of format version " + std::to_string(version) +
               ", but this release of relent reads versions from 1 up to " +
               std::to_string(format_version));
      }
    }
  }

  void read_model(Module& model) {
    Names found = names_under(file_.entries(), "");
    std::erase_if(found, [](const std::string& name) { return name.starts_with('.'); });
    read_all("the model's parameters", model.named_parameters(), "", found);
    // UQpy's files have no buffers, so a normalizer then keeps its own.
    if (file_.metadata().contains(version_key)) {
      read_all("the model's buffers", model.named_buffers(), module_buffer_prefix,
               names_under(file_.entries(), module_buffer_prefix));
    }
  }

  void read_optimizer(const Module& model, Optimizer& optimizer) {
    require_part(class_key, "an optimizer");
    if (text(class_key) != optimizer.class_name()) {
      refuse("its optimizer is " + quote_name(text(class_key)) + ", but the one given is " +
             quote_name(optimizer.class_name()));
    }
    const auto lr =
        number<double>(lr_key, "a finite number from 0 up", 0, std::numeric_limits<double>::max());
    const std::vector<std::string> names = parameter_names(model, optimizer);
    require_same_names("the optimizer's parameters", {names.begin(), names.end()},
                       names_under(file_.metadata(), steps_prefix));
    std::vector<Optimizer::DetailState> states;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Parameter& parameter = optimizer.parameters()[i];
      if (names[i].starts_with(extra_prefix)) {
        read_parameter(names[i], parameter);
      }
      states.push_back(state(names[i], parameter, optimizer.detail_buffer_count()));
    }
    require_all_read(optimizer_prefix);
    require_all_read(extra_prefix);
    changes_.emplace_back([&optimizer, lr] { optimizer.set_lr(lr); });
    assign_later(optimizer.detail_states(), std::move(states));
  }

  void read_context(Context& context) {
    require_part(seed_key, "a context");
    assign_later(context, Context(uint64(seed_key), uint64(position_key)));
  }

  void read_trainer(BBBTrainer& trainer) {
    require_part(trainer_seed_key, "a trainer");
    TrainerState state{.seed = uint64(trainer_seed_key),
                       .history = history(),
                       .noise_variance = variance(noise_name),
                       .best_noise_variance = variance(best_noise_name)};
    state.best_epoch = number<Index>(best_epoch_key, "-1 or an epoch of the history", -1,
                                     std::ssize(state.history.train_loss) - 1);
    if (state.best_epoch >= 0) {
      for (const auto& [path, parameter] : trainer.model().named_parameters()) {
        state.best_parameters.push_back(tensor_like(best_prefix + path, parameter));
      }
    }
    require_all_read(trainer_prefix);
    assign_later(trainer.detail_state(), std::move(state));
  }

  void apply() {
    for (const auto& change : changes_) {
      change();
    }
  }

 private:
  template <class T>
  void assign_later(T& target, T value) {
    changes_.emplace_back(
        [&target, pending = std::move(value)]() mutable { target = std::move(pending); });
  }

  void read_all(const std::string& what, const std::vector<std::pair<std::string, Parameter>>& all,
                const std::string& prefix, const Names& found) {
    const Names wanted = names_under(all, "");
    std::map<std::string, std::string> stored;
    for (const std::string& name : found) {
      stored[unwrapped(name)] = name;
    }
    Names bare;
    std::ranges::transform(wanted, std::inserter(bare, bare.end()), unwrapped);
    const bool differ_by_wrappers = wanted != found && bare == names_under(stored, "") &&
                                    bare.size() == wanted.size() && bare.size() == found.size();
    if (!differ_by_wrappers) {
      require_same_names(what, wanted, found);
    }
    for (const auto& [path, parameter] : all) {
      read_parameter(prefix + (differ_by_wrappers ? stored[unwrapped(path)] : path), parameter);
    }
  }

  void read_parameter(const std::string& name, Parameter parameter) {
    changes_.emplace_back(
        [parameter, value = tensor_like(name, parameter)]() mutable { parameter.set(value); });
  }

  Optimizer::DetailState state(const std::string& name, const Tensor& parameter,
                               std::optional<Index> fixed_buffers) {
    Optimizer::DetailState state{.steps = count(steps_prefix + name)};
    const Index buffers = count(buffers_prefix + name);
    if (fixed_buffers && state.steps > 0 && buffers != *fixed_buffers) {
      refuse("the optimizer needs " + std::to_string(*fixed_buffers) + " buffers for " +
             quote_name(name) + ", but there are " + std::to_string(buffers));
    }
    for (Index i = 0; i < buffers; ++i) {
      const std::string buffer = buffer_name(name, i);
      state.buffers.push_back(fixed_buffers ? tensor_like(buffer, parameter)
                                            : optional_tensor(buffer));
    }
    return state;
  }

  History history() {
    const Index epochs = size_of(file_.entry(history_lists[0].first).shape);
    History history;
    for (const auto& [name, member] : history_lists) {
      history.*member = shaped_tensor(name, {epochs}).values();
    }
    return history;
  }

  Tensor variance(const std::string& name) {
    Tensor stored = optional_tensor(name);
    if (!stored.defined()) {
      return stored;
    }
    for (const double value : stored.values()) {
      require_positive(quote_name(name), "each element", value);
    }
    return stored.to(DType::float64);
  }

  Tensor optional_tensor(const std::string& name) {
    return file_.metadata().contains(undefined_prefix + name) ? Tensor() : tensor(name);
  }

  Tensor tensor(const std::string& name) {
    read_names_.insert(name);
    return file_.read(name);
  }

  Tensor tensor_like(const std::string& name, const Tensor& like) {
    return shaped_tensor(name, like.shape()).to(like.dtype());
  }

  Tensor shaped_tensor(const std::string& name, const Shape& wanted) {
    if (const Shape& shape = file_.entry(name).shape; shape != wanted) {
      refuse("the tensor " + quote_name(name) + " must have the shape " + format_shape(wanted) +
             ", but it has " + format_shape(shape));
    }
    return tensor(name);
  }

  void require_all_read(std::string_view prefix) const {
    for (const auto& [name, entry] : file_.entries()) {
      if (name.starts_with(prefix) && !read_names_.contains(name)) {
        refuse("it has the unexpected tensor " + quote_name(name));
      }
    }
  }

  void require_part(const std::string& key, const std::string& part) const {
    if (!file_.metadata().contains(version_key) || !file_.metadata().contains(key)) {
      refuse("it was saved without the state of " + part);
    }
  }

  [[nodiscard]] const std::string& text(const std::string& key) const {
    const auto found = file_.metadata().find(key);
    if (found == file_.metadata().end()) {
      refuse("its metadata lacks " + quote_name(key));
    }
    return found->second;
  }

  template <class T>
  [[nodiscard]] T number(const std::string& key, const std::string& requirement, T least,
                         T most) const {
    const std::string& digits = text(key);
    const char* const last = digits.data() + digits.size();
    T value{};
    const auto [end, error] = std::from_chars(digits.data(), last, value);
    if (error != std::errc{} || end != last || !(value >= least && value <= most)) {
      refuse(quote_name(key) + " must be " + requirement + ", but it is " + quote_name(digits));
    }
    return value;
  }

  [[nodiscard]] Index count(const std::string& key) const {
    return number<Index>(key, "a whole number from 0 to 2^62", 0, largest_count);
  }

  [[nodiscard]] std::uint64_t uint64(const std::string& key) const {
    return number<std::uint64_t>(key, "a whole number from 0 to 2^64 - 1", 0, UINT64_MAX);
  }

  SafetensorsReader file_;
  Names read_names_;
  std::vector<std::function<void()>> changes_;
};

std::ifstream open_regular_file(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) {
    refuse(error.message());
  }
  // Opening a pipe could wait for ever.
  if (!fs::is_regular_file(status)) {
    refuse(fs::is_directory(status) ? "it is a directory" : "it is not a regular file");
  }
  std::ifstream stream(path, std::ios::binary);
  if (!stream) {
    refuse(std::generic_category().message(errno));
  }
  return stream;
}

template <class... Targets>
void load(const std::string& path, Targets&... targets) {
  read_file(path, [&](std::istream& stream) { read_checkpoint(stream, targets...); });
}

}  // namespace

void load_checkpoint(const std::string& path, Module& model) { load(path, model); }

void load_checkpoint(const std::string& path, Module& model, Optimizer& optimizer,
                     Context& context) {
  load(path, model, optimizer, context);
}

void load_checkpoint(const std::string& path, BBBTrainer& trainer) { load(path, trainer); }

void load_checkpoint(const std::string& path, Trainer& trainer) {
  load(path, trainer.detail_engine());
}

}  // namespace relent::nn

namespace relent::detail::inline checkpoint {

void read_file(const std::string& path, const std::function<void(std::istream&)>& read) {
  try {
    std::ifstream stream = nn::open_regular_file(path);
    read(stream);
  } catch (const std::invalid_argument& error) {
    refuse("cannot load the checkpoint '" + path + "': " + error.what());
  }
}

void read_checkpoint(std::istream& stream, nn::Module& model) {
  nn::CheckpointLoader loader(stream);
  loader.read_model(model);
  loader.apply();
}

void read_checkpoint(std::istream& stream, nn::Module& model, nn::Optimizer& optimizer,
                     Context& context) {
  nn::CheckpointLoader loader(stream);
  loader.read_model(model);
  loader.read_optimizer(model, optimizer);
  loader.read_context(context);
  loader.apply();
}

void read_checkpoint(std::istream& stream, nn::BBBTrainer& trainer) {
  nn::CheckpointLoader loader(stream);
  loader.read_model(trainer.model());
  loader.read_optimizer(trainer.model(), trainer.optimizer());
  loader.read_trainer(trainer);
  loader.apply();
}

}  // namespace relent::detail::inline checkpoint
