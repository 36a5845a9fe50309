#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "relent/autodiff.hpp"

namespace relent::nn {

/// A part of a network. It owns its parameters and its children, and can be moved but not copied.
/// Several threads may call one at once, each with its own Context, while none changes it.
class Module {
 public:
  /// Each may return a tensor to use in place of the input or the output, or an undefined one.
  using ForwardPreHook = std::function<Tensor(const Module&, const Tensor& input)>;
  using ForwardHook =
      std::function<Tensor(const Module&, const Tensor& input, const Tensor& output)>;

  virtual ~Module();

  /// Runs `forward` between the hooks.
  Tensor operator()(const Tensor& x, Context& context) const;
  virtual Tensor forward(const Tensor& x, Context& context) const = 0;
  /// The same for a list of inputs, of which hooks get the first. By default a module takes one.
  Tensor operator()(const std::vector<Tensor>& inputs, Context& context) const;
  virtual Tensor forward_inputs(const std::vector<Tensor>& inputs, Context& context) const;

  /// A module prints as `class_name(extra_repr)`, and then its children. The name is by default the
  /// class's own, without namespaces.
  [[nodiscard]] virtual std::string extra_repr() const;
  [[nodiscard]] virtual std::string class_name() const;

  /// Builds a child in place, named by its position. The child and its descendants get new seeds
  /// from this module's seed and that position, and `reset_parameters` is called on each.
  template <std::derived_from<Module> T, class... Arguments>
  T& add(Arguments&&... arguments) {
    return add_named<T>(std::to_string(children_.size()), std::forward<Arguments>(arguments)...);
  }
  /// The same with a name, which is not empty, has no dot and is not taken.
  template <std::derived_from<Module> T, class... Arguments>
  T& add_named(const std::string& name, Arguments&&... arguments) {
    return static_cast<T&>(adopt(name, std::make_unique<T>(std::forward<Arguments>(arguments)...)));
  }

  [[nodiscard]] Index child_count() const { return std::ssize(children_); }
  [[nodiscard]] const Module& child(Index position) const;
  [[nodiscard]] Module& child(Index position);
  [[nodiscard]] const std::string& child_name(Index position) const;
  /// This module and then every descendant, under paths such as "encoder.0".
  [[nodiscard]] std::vector<std::pair<std::string, const Module*>> named_modules() const;

  /// Its own and then its descendants', under paths such as "0.weight_mu".
  [[nodiscard]] std::vector<std::pair<std::string, Parameter>> named_parameters() const;
  [[nodiscard]] std::vector<Parameter> parameters() const;
  /// Throws with the nearest path if there is none of this one.
  [[nodiscard]] Parameter parameter(const std::string& path) const;
  /// The number of elements in all the parameters.
  [[nodiscard]] Index count_parameters() const;
  /// What a checkpoint keeps beside the parameters, such as a normalizer's "0.offset".
  [[nodiscard]] std::vector<std::pair<std::string, Parameter>> named_buffers() const;

  /// Draws fresh initial values. By default it asks each child in turn, so a module with parameters
  /// of its own overrides it, and calls this too if it has children.
  virtual void reset_parameters(Context& context);

  /// Sets `sampling` in every Bayesian layer from here down.
  virtual void sample(bool mode = true);
  /// Sets `dropping` in every dropout layer from here down.
  virtual void drop(bool mode = true);
  /// Whether no layer from here down samples or drops.
  [[nodiscard]] virtual bool is_deterministic() const;
  /// Turns both off, or with `false` on.
  void set_deterministic(bool mode = true);

  /// Hooks run in the order of registration. The number that is returned removes one again,
  /// also from within a hook.
  Index register_forward_pre_hook(ForwardPreHook hook);
  Index register_forward_hook(ForwardHook hook);
  void remove_hook(Index id);

 protected:
  explicit Module(std::uint64_t seed = 0);
  Module(Module&&) noexcept;
  Module& operator=(Module&&) noexcept;

  /// The name follows the rules of a child's.
  Parameter register_parameter(std::string name, const Tensor& initial);
  /// A tensor that is saved but not trained. Use its `value().detach()`.
  Parameter register_buffer(std::string name, const Tensor& initial);
  /// Takes a child as it is, with the values that it has.
  Module& attach(const std::string& name, std::unique_ptr<Module> child);

 private:
  using NamedParameters = std::vector<std::pair<std::string, Parameter>>;

  [[nodiscard]] NamedParameters collect(NamedParameters Module::*list) const;
  Module& adopt(const std::string& name, std::unique_ptr<Module> child);
  void reseed(std::uint64_t seed);
  void require_free_name(const std::string& name) const;

  std::uint64_t seed_;
  NamedParameters parameters_;
  NamedParameters buffers_;
  std::vector<std::pair<std::string, std::unique_ptr<Module>>> children_;
  std::vector<std::pair<Index, std::shared_ptr<ForwardPreHook>>> pre_hooks_;
  std::vector<std::pair<Index, std::shared_ptr<ForwardHook>>> hooks_;
  Index next_hook_id_ = 0;
};

/// The tree, a module to a line.
std::ostream& operator<<(std::ostream& out, const Module& module);

/// The base of a module that takes several inputs.
class MultiInputModule : public Module {
 public:
  Tensor forward(const Tensor& x, Context& context) const final {
    return forward_inputs({x}, context);
  }
  Tensor forward_inputs(const std::vector<Tensor>& inputs, Context& context) const override = 0;

 protected:
  explicit MultiInputModule(std::uint64_t seed = 0) : Module(seed) {}
};

/// Passes its input through each child in turn. Several inputs all go to the first.
class Sequential : public Module {
 public:
  /// `seed` determines the children's initial values.
  explicit Sequential(std::uint64_t seed = 0) : Module(seed) {}
  Tensor forward(const Tensor& x, Context& context) const override;
  Tensor forward_inputs(const std::vector<Tensor>& inputs, Context& context) const override;
};

}  // namespace relent::nn
