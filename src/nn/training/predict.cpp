#include <algorithm>
#include <limits>

#include "core/checks.hpp"
#include "nn/training/datasets.hpp"
#include "relent/nn/prediction.hpp"
#include "relent/operations.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

/// The model's output for every input, under one draw of the weights at each call.
class Draws {
 public:
  Draws(std::string_view owner, const Module& model, const std::vector<Tensor>& inputs,
        Context& context, const PredictOptions& options)
      : owner_(owner),
        model_(model),
        inputs_(inputs),
        count_(count_examples(owner, "inputs", inputs)),
        batch_size_(require_count(owner, "batch_size", options.batch_size, 1, limits::samples)),
        seeds_(context.next_stream()) {
    require_count(owner, "n_samples", options.n_samples, 1, limits::samples);
  }

  Tensor next() {
    const std::uint64_t seed = seeds_();
    std::vector<Tensor> outputs;
    for (Index start = 0; start < count_; start += batch_size_) {
      Context context(seed);
      context.detail_first_example = start;
      const std::vector<Tensor> batch = slice_each(inputs_, start, start + batch_size_);
      const Tensor& output = outputs.emplace_back(model_(batch, context));
      if (output.ndim() == 0 || output.shape()[0] != batch[0].shape()[0]) {
        refuse(std::string(owner_) +
               ": the examples must stay on the first axis, but the model maps " +
               format_shape(batch[0].shape()) + " to " + format_shape(output.shape()));
      }
    }
    return concatenate(outputs).to(DType::float64);
  }

 private:
  NoGrad no_grad_;
  std::string_view owner_;
  const Module& model_;
  const std::vector<Tensor>& inputs_;
  Index count_;
  Index batch_size_;
  RandomStream seeds_;
};

Tensor entropy_of(const Tensor& probabilities) {
  // A probability of 0 adds nothing.
  const Tensor positive = clip(probabilities, std::numeric_limits<double>::min(), 1);
  return 0.0 - sum(probabilities * log(positive), -1);
}

}  // namespace

Prediction predict(const Module& model, const std::vector<Tensor>& inputs, const Tensor& noise,
                   Context& context, const PredictOptions& options) {
  Draws draws("predict", model, inputs, context, options);
  const Tensor output = draws.next();
  Shape shape = output.shape();
  shape.insert(shape.begin(), options.n_samples);
  const Tensor stacked = uninitialised(shape, DType::float64);
  for (Index draw = 0; draw < options.n_samples; ++draw) {
    const Tensor each = draw == 0 ? output : draws.next();
    if (each.shape() != output.shape()) {
      refuse("predict: the shape of the model's output changes between draws");
    }
    std::ranges::copy(each.data<double>(), writable<double>(stacked) + draw * each.size());
  }
  return {stacked, noise};
}

ClassPrediction predict_classes(const Module& model, const std::vector<Tensor>& inputs,
                                Context& context, const PredictOptions& options) {
  Draws draws("predict_classes", model, inputs, context, options);
  Tensor probabilities = zeros({});
  Tensor entropy = zeros({});
  for (Index draw = 0; draw < options.n_samples; ++draw) {
    const Tensor logits = draws.next();
    if (logits.ndim() < 2 || logits.shape().back() < 2) {
      refuse(
          "predict_classes: the output needs a last axis of two classes or more, but its shape "
          "is " +
          format_shape(logits.shape()));
    }
    const Tensor each = softmax(logits);
    probabilities += each;
    entropy += entropy_of(each);
  }
  const auto count = static_cast<double>(options.n_samples);
  return {probabilities / count, entropy / count};
}

Prediction predict(const Module& model, const Tensor& inputs, const Tensor& noise, Context& context,
                   const PredictOptions& options) {
  return predict(model, std::vector{inputs}, noise, context, options);
}

ClassPrediction predict_classes(const Module& model, const Tensor& inputs, Context& context,
                                const PredictOptions& options) {
  return predict_classes(model, std::vector{inputs}, context, options);
}

Tensor ClassPrediction::labels() const { return argmax(probabilities_); }

Tensor ClassPrediction::entropy() const { return entropy_of(probabilities_); }

// Rounding alone can take the difference below 0.
Tensor ClassPrediction::mutual_information() const { return relu(entropy() - mean_entropy_); }

}  // namespace relent::nn
