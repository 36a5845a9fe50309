#include "relent/nn/module.hpp"

#include <algorithm>
#include <string_view>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "nn/layers/seeds.hpp"

namespace relent::nn {

using namespace detail;

namespace {

std::string joined(const std::string& path, const std::string& name) {
  return path.empty() ? name : path + "." + name;
}

Tensor replaced(Tensor original, Tensor replacement) {
  return replacement.defined() ? std::move(replacement) : std::move(original);
}

template <class Hook>
std::shared_ptr<Hook> checked_hook(Hook hook) {
  if (!hook) {
    refuse("a hook cannot be an empty function");
  }
  return std::make_shared<Hook>(std::move(hook));
}

std::size_t checked_position(const Module& parent, Index position) {
  if (position < 0 || position >= parent.child_count()) {
    refuse(parent.class_name() + " has no child at position " + std::to_string(position) +
           ", since it has " + std::to_string(parent.child_count()));
  }
  return static_cast<std::size_t>(position);
}

}  // namespace

Module::Module(std::uint64_t seed) : seed_(seed) {}
Module::Module(Module&&) noexcept = default;
Module& Module::operator=(Module&&) noexcept = default;
Module::~Module() = default;

Tensor Module::operator()(const Tensor& x, Context& context) const {
  return pre_hooks_.empty() && hooks_.empty() ? forward(x, context)
                                              : (*this)(std::vector{x}, context);
}

Tensor Module::operator()(const std::vector<Tensor>& inputs, Context& context) const {
  require_count("a module", "the number of inputs", std::ssize(inputs), 1, limits::samples);
  // The loops run over copies of the lists, since a hook may remove itself.
  std::vector<Tensor> all = inputs;
  for (const auto& [id, hook] : std::vector(pre_hooks_)) {
    all[0] = replaced(all[0], (*hook)(*this, all[0]));
  }
  Tensor output = all.size() == 1 ? forward(all[0], context) : forward_inputs(all, context);
  for (const auto& [id, hook] : std::vector(hooks_)) {
    output = replaced(output, (*hook)(*this, all[0], output));
  }
  return output;
}

Tensor Module::forward_inputs(const std::vector<Tensor>& inputs, Context& context) const {
  if (inputs.size() != 1) {
    refuse_value(class_name(), "the number of inputs", "1", static_cast<double>(inputs.size()));
  }
  return forward(inputs[0], context);
}

const Module& Module::child(Index position) const {
  return *children_[checked_position(*this, position)].second;
}

Module& Module::child(Index position) {
  return *children_[checked_position(*this, position)].second;
}

const std::string& Module::child_name(Index position) const {
  return children_[checked_position(*this, position)].first;
}

std::vector<std::pair<std::string, const Module*>> Module::named_modules() const {
  std::vector<std::pair<std::string, const Module*>> found;
  const auto visit = [&](const auto& self, const std::string& path, const Module& module) -> void {
    found.emplace_back(path, &module);
    for (const auto& [name, child] : module.children_) {
      self(self, joined(path, name), *child);
    }
  };
  visit(visit, "", *this);
  return found;
}

Module::NamedParameters Module::collect(NamedParameters Module::*list) const {
  NamedParameters found;
  for (const auto& [path, module] : named_modules()) {
    for (const auto& [name, own] : module->*list) {
      found.emplace_back(joined(path, name), own);
    }
  }
  return found;
}

Module::NamedParameters Module::named_parameters() const { return collect(&Module::parameters_); }

Module::NamedParameters Module::named_buffers() const { return collect(&Module::buffers_); }

Index Module::count_parameters() const {
  Index count = 0;
  for (const Parameter& each : parameters()) {
    count += each.value().size();
  }
  return count;
}

std::vector<Parameter> Module::parameters() const {
  std::vector<Parameter> found;
  for (auto& [path, each] : named_parameters()) {
    found.push_back(std::move(each));
  }
  return found;
}

Parameter Module::parameter(const std::string& path) const {
  const auto all = named_parameters();
  if (all.empty()) {
    refuse("unknown parameter '" + path + "'; " + class_name() + " has none");
  }
  std::vector<std::string_view> known;
  for (const auto& [name, each] : all) {
    if (name == path) {
      return each;
    }
    known.emplace_back(name);
  }
  refuse(unknown_name_message("parameter", path, known));
}

void Module::reset_parameters(Context& context) {
  for (const auto& [name, each] : children_) {
    each->reset_parameters(context);
  }
}

void Module::sample(bool mode) {
  for (const auto& [name, each] : children_) {
    each->sample(mode);
  }
}

void Module::drop(bool mode) {
  for (const auto& [name, each] : children_) {
    each->drop(mode);
  }
}

bool Module::is_deterministic() const {
  return std::ranges::all_of(children_,
                             [](const auto& each) { return each.second->is_deterministic(); });
}

void Module::set_deterministic(bool mode) {
  sample(!mode);
  drop(!mode);
}

Index Module::register_forward_pre_hook(ForwardPreHook hook) {
  pre_hooks_.emplace_back(next_hook_id_, checked_hook(std::move(hook)));
  return next_hook_id_++;
}

Index Module::register_forward_hook(ForwardHook hook) {
  hooks_.emplace_back(next_hook_id_, checked_hook(std::move(hook)));
  return next_hook_id_++;
}

void Module::remove_hook(Index id) {
  const auto has_id = [id](const auto& entry) { return entry.first == id; };
  if (std::erase_if(pre_hooks_, has_id) + std::erase_if(hooks_, has_id) == 0) {
    refuse(class_name() + " has no hook with the number " + std::to_string(id));
  }
}

Parameter Module::register_parameter(std::string name, const Tensor& initial) {
  require_free_name(name);
  return parameters_.emplace_back(std::move(name), Parameter(initial)).second;
}

Parameter Module::register_buffer(std::string name, const Tensor& initial) {
  require_free_name(name);
  return buffers_.emplace_back(std::move(name), Parameter(initial)).second;
}

Module& Module::attach(const std::string& name, std::unique_ptr<Module> child) {
  require_free_name(name);
  if (!child) {
    refuse("the child '" + name + "' is null");
  }
  return *children_.emplace_back(name, std::move(child)).second;
}

Module& Module::adopt(const std::string& name, std::unique_ptr<Module> child) {
  child->reseed(seed_of_child(seed_, children_.size()));
  return attach(name, std::move(child));
}

// The children go first and by themselves: an override of `reset_parameters` may forget them, and
// one that sets their values must have the last word.
void Module::reseed(std::uint64_t seed) {
  seed_ = seed;
  for (std::size_t i = 0; i < children_.size(); ++i) {
    children_[i].second->reseed(seed_of_child(seed, i));
  }
  Context context = initial_context(seed);
  reset_parameters(context);
}

void Module::require_free_name(const std::string& name) const {
  if (name.empty() || name.find('.') != std::string::npos) {
    refuse("the name of a parameter or a child cannot be empty or have a dot, but it is '" + name +
           "'");
  }
  const auto has_name = [&](const auto& entry) { return entry.first == name; };
  if (std::ranges::any_of(parameters_, has_name) || std::ranges::any_of(buffers_, has_name) ||
      std::ranges::any_of(children_, has_name)) {
    refuse("the module already has a parameter or a child named '" + name + "'");
  }
}

Tensor Sequential::forward(const Tensor& x, Context& context) const {
  Tensor result = x;
  for (Index i = 0; i < child_count(); ++i) {
    result = child(i)(result, context);
  }
  return result;
}

Tensor Sequential::forward_inputs(const std::vector<Tensor>& inputs, Context& context) const {
  Tensor result = child(0)(inputs, context);
  for (Index i = 1; i < child_count(); ++i) {
    result = child(i)(result, context);
  }
  return result;
}

}  // namespace relent::nn
