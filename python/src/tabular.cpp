// The regressor and the classifier, for relent.nn.
#include "relent/nn/tabular.hpp"

#include <sstream>

#include "bindings.hpp"
#include "job.hpp"
#include "nn/checkpoint/checkpoint.hpp"
#include "nn/tabular/ensemble.hpp"

namespace relent::python {
namespace {

Tensor tensor_of(const InArray& array) {
  return Tensor(values_of(array), {array.shape_ptr(), array.shape_ptr() + array.ndim()},
                DType::float64);
}

template <class Predict>
std::pair<OutArray, OutArray> predicted(const InArray& x, const Predict& predict) {
  const auto [first, second] = as_job([&] { return predict(tensor_of(x)); });
  return {to_array(first.values()), to_array(second.values())};
}

template <class Fitted>
nb::class_<Fitted> bind_model(nb::module_& core, const char* name) {
  const auto read = [](std::istream& stream) {
    std::pair<Fitted, std::string> loaded;
    loaded.first.detail_set(detail::Ensemble::read(
        stream, std::is_same_v<Fitted, nn::BayesianClassifier>, loaded.second));
    return loaded;
  };
  return nb::class_<Fitted>(core, name)
      .def_static(
          "fit",
          [](const InArray& x, const InArray& y, std::vector<Index> hidden, std::uint64_t seed) {
            return as_job([&] {
              return Fitted({std::move(hidden), seed}).fit(tensor_of(x), tensor_of(y));
            });
          })
      .def_static("load",
                  [=](const std::string& path) {
                    std::pair<Fitted, std::string> loaded;
                    detail::read_file(path, [&](std::istream& stream) { loaded = read(stream); });
                    return loaded;
                  })
      .def_static("from_bytes",
                  [=](const nb::bytes& bytes) {
                    std::istringstream stream({bytes.c_str(), bytes.size()});
                    return read(stream).first;
                  })
      .def("save",
           [](const Fitted& model, const std::string& path, const std::string& notes) {
             detail::save_safetensors(path, model.detail_ensemble().contents(notes));
           })
      .def("to_bytes",
           [](const Fitted& model) {
             std::string all;
             detail::write_safetensors(model.detail_ensemble().contents(""),
                                       [&](std::string_view bytes) { all += bytes; });
             return nb::bytes(all.data(), all.size());
           })
      .def("architecture", [](const Fitted& model) {
        const detail::Architecture& shape = model.detail_ensemble().architecture();
        return std::tuple(shape.options.hidden, shape.options.seed, shape.inputs, shape.outputs,
                          shape.is_flat);
      });
}

}  // namespace

void bind_tabular(nb::module_& core) {
  bind_model<nn::BayesianRegressor>(core, "Regressor")
      .def("with_std",
           [](const nn::BayesianRegressor& model, const InArray& x) {
             return predicted(x,
                              [&](const Tensor& inputs) { return model.predict_with_std(inputs); });
           })
      .def("interval", [](const nn::BayesianRegressor& model, const InArray& x, double level) {
        return predicted(
            x, [&](const Tensor& inputs) { return model.predict_interval(inputs, level); });
      });
  bind_model<nn::BayesianClassifier>(core, "Classifier")
      .def("probabilities", [](const nn::BayesianClassifier& model, const InArray& x) {
        return to_array(as_job([&] { return model.predict_proba(tensor_of(x)).values(); }));
      });
}

}  // namespace relent::python
