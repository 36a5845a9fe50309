#pragma once

#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "nn/checkpoint/safetensors.hpp"
#include "relent/nn/layers.hpp"
#include "relent/nn/tabular.hpp"

namespace relent::detail::inline tabular {

/// All that a file must tell for an Ensemble to be rebuilt.
struct Architecture {
  nn::TabularOptions options{};
  bool is_classifier = false;
  Index inputs = 0;
  Index outputs = 0;     ///< Targets, or classes.
  bool is_flat = false;  ///< Whether the targets had one axis.
  Index folds = 0;
  /// One for each member of a fold: "relu", "silu" or "tanh".
  std::vector<std::string> activations{};
};

/// The mean and the mean square of outputs, or of class probabilities, over draws of the weights.
struct DrawMoments {
  Tensor mean{};
  Tensor mean_square{};
};

/// A few networks for each fold of a cross-validation, with what scales and calibrates them.
class Ensemble final : public nn::Module {
 public:
  explicit Ensemble(const Architecture& architecture);
  /// Gives the text that `contents` was given in `notes`.
  static std::shared_ptr<Ensemble> read(std::istream& stream, bool is_classifier,
                                        std::string& notes);
  /// `notes` is for what a caller keeps with the model, such as the names of its classes.
  [[nodiscard]] Safetensors contents(const std::string& notes) const;

  /// Standardises the inputs, after checking them.
  Tensor forward(const Tensor& x, Context& context) const override;
  [[nodiscard]] Tensor standardised(const Tensor& x) const;

  [[nodiscard]] const Architecture& architecture() const { return architecture_; }
  [[nodiscard]] Index fold_size() const { return std::ssize(architecture_.activations); }
  [[nodiscard]] Module& member(Index fold, Index k) { return child(fold * fold_size() + k); }
  /// A regressor's map from standardised inputs and means to the log variance of the noise.
  [[nodiscard]] Module& noise_network() { return child(child_count() - 1); }
  [[nodiscard]] Tensor noise_variance(const Tensor& z, const Tensor& mean) const;

  /// For standardised inputs. The draws are the same in every call.
  [[nodiscard]] DrawMoments moments(Index fold, Index k, const Tensor& z) const;
  /// The mean over folds of the members' weighted mean, and of their variance about that.
  [[nodiscard]] std::pair<Tensor, Tensor> mean_and_variance(const Tensor& z) const;

  Parameter input_offset;
  Parameter input_scale;
  Parameter target_offset;
  Parameter target_scale;
  Parameter member_weights;  ///< Of each fold's members. They sum to 1.
  /// A classifier has its inverse temperature in the first element. For each target, a regressor
  /// has a factor on the deviation, and the scale and degrees of freedom of the errors' Student t.
  Parameter calibration;

 private:
  Architecture architecture_;
};

/// The weighted mean of some members' moments.
DrawMoments blended(const std::vector<DrawMoments>& members, const std::vector<double>& weights);

/// Throws unless the inputs are a finite table.
void check_table(const Tensor& x);

}  // namespace relent::detail::inline tabular
