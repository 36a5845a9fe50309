// The divergences on tensors, with their gradients, for relent.torch.
#include <optional>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "core/checks.hpp"
#include "job.hpp"
#include "nn/losses/sampling_plan.hpp"
#include "nn/losses/weight_sums.hpp"
#include "relent/nn/divergences.hpp"
#include "tensor/node.hpp"

namespace relent::python {
namespace {

/// Of floats or doubles.
using RealArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

Tensor tensor_over(const RealArray& array) {
  const bool is_double = array.dtype() == nb::dtype<double>();
  if (!is_double && array.dtype() != nb::dtype<float>()) {
    throw nb::type_error("a tensor must be of float32 or float64");
  }
  return detail::borrow(array.data(), {array.shape_ptr(), array.shape_ptr() + array.ndim()},
                        is_double ? DType::float64 : DType::float32);
}

/// Shares the tensor's memory unless something else does, since the array may be written to.
nb::object array_of(Tensor tensor) {
  return detail::with_dtype(tensor.dtype(), [&]<class T>(T) -> nb::object {
    const bool is_shared =
        !detail::is_sole_owner(tensor) || detail::node_of(tensor).storage->is_shared();
    auto* const held = new Tensor(is_shared ? detail::uninitialised_like(tensor) : tensor);
    const nb::capsule owner(held, [](void* kept) noexcept { delete static_cast<Tensor*>(kept); });
    if (is_shared) {
      std::ranges::copy(tensor.data<T>(), detail::writable<T>(*held));
    }
    const std::vector<std::size_t> shape(tensor.shape().begin(), tensor.shape().end());
    return nb::ndarray<nb::numpy, T>(detail::writable<T>(*held), shape.size(), shape.data(), owner)
        .cast();
  });
}

/// One operation on borrowed arrays, kept for its backward pass.
class Graph {
 public:
  Graph(std::vector<RealArray> arrays, const std::vector<bool>& wanted)
      : arrays_(std::move(arrays)), parameters_(arrays_.size()) {
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      const Tensor input = tensor_over(arrays_[i]);
      inputs_.push_back(wanted.at(i) ? parameters_[i].emplace(input).value() : input);
    }
  }

  nb::object between_normals(std::optional<double> alpha, std::string_view reduction_name) {
    const Reduction reduction = parse_reduction(reduction_name);
    const std::vector<Tensor>& x = inputs_;
    return run([&] {
      return alpha ? geometric_jensen_shannon_divergence(x.at(0), x.at(1), x.at(2), x.at(3), *alpha,
                                                         reduction)
                   : gaussian_kullback_leibler_divergence(x.at(0), x.at(1), x.at(2), x.at(3),
                                                          reduction);
    });
  }

  nb::object closed_form_sum(double prior_mu, double prior_sigma, double alpha) {
    return run([&] { return detail::closed_form_sum(weights(prior_mu, prior_sigma), alpha); });
  }

  nb::object sampled_sum(double prior_mu, double prior_sigma, const detail::SamplingPlan& plan,
                         std::uint64_t seed) {
    return run([&] {
      return detail::sampled_sum(weights(prior_mu, prior_sigma), plan, RandomStream(seed));
    });
  }

  [[nodiscard]] nb::list gradients(const RealArray& upstream) const {
    const Tensor factor = tensor_over(upstream);
    std::vector<Tensor> tensors = as_job([&] {
      const Gradients all = backward(output_, factor);
      std::vector<Tensor> each;
      for (const std::optional<Parameter>& parameter : parameters_) {
        each.push_back(parameter ? all[*parameter] : Tensor());
      }
      return each;
    });
    nb::list arrays;
    for (Tensor& tensor : tensors) {
      arrays.append(tensor.defined() ? array_of(std::move(tensor)) : nb::none());
    }
    return arrays;
  }

 private:
  template <class Operation>
  nb::object run(const Operation& operation) {
    output_ = as_job(operation);
    return array_of(output_.requires_grad() ? output_ : std::move(output_));
  }

  [[nodiscard]] detail::WeightsAndPrior weights(double prior_mu, double prior_sigma) const {
    const Tensor& mu = inputs_.at(0);
    const Tensor& rho = inputs_.at(1);
    if (mu.shape() != rho.shape() || mu.dtype() != rho.dtype()) {
      detail::refuse("a layer's mu and rho must have one shape and one dtype");
    }
    return {mu, rho, detail::require_finite("a layer", "prior_mu", prior_mu),
            detail::require_positive("a layer", "prior_sigma", prior_sigma)};
  }

  std::vector<RealArray> arrays_;
  std::vector<std::optional<Parameter>> parameters_;  ///< Set for the inputs that get a gradient.
  std::vector<Tensor> inputs_;
  Tensor output_;
};

}  // namespace

void bind_tensors(nb::module_& core) {
  nb::class_<detail::SamplingPlan>(core, "SamplingPlan")
      .def(nb::init<std::string, const AnyDistribution&, const AnyDistribution&, Index, double>());
  nb::class_<Graph>(core, "Graph")
      .def(nb::init<std::vector<RealArray>, const std::vector<bool>&>())
      .def("between_normals", &Graph::between_normals, nb::arg().none(), nb::arg())
      .def("closed_form_sum", &Graph::closed_form_sum)
      .def("sampled_sum", &Graph::sampled_sum)
      .def("gradients", &Graph::gradients);
}

}  // namespace relent::python
