#include "nn/tabular/cross_validation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/cancellation.hpp"
#include "core/checks.hpp"
#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "math/constants.hpp"
#include "nn/training/datasets.hpp"
#include "relent/nn/losses.hpp"

namespace relent::detail::inline tabular {
namespace {

struct Recipe {
  const char* activation;
  /// Independent normal posteriors underfit at 1.
  double beta;
  double lr;
  /// A factor on the first layer's initial weights. A function that turns often needs a large one.
  double sharpness;
};

/// No one setting suits every table, so each fold has one member of each, from smooth to sharp.
constexpr std::array recipes{Recipe{"silu", 1, 0.03, 1},   Recipe{"silu", 0.15, 0.03, 1},
                             Recipe{"tanh", 0.3, 0.01, 1}, Recipe{"tanh", 0.5, 0.01, 4},
                             Recipe{"relu", 0.5, 0.02, 1}, Recipe{"relu", 0.05, 0.02, 1}};
constexpr Index most_folds = 5;
constexpr Index member_steps = 12'000;

/// The normal priors of a network's weights, with scales that maximise the evidence lower bound.
/// The weights of each input have a scale of their own, which lets an input that does not matter
/// drop out: automatic relevance determination (MacKay 1994).
class LearnedPrior {
 public:
  explicit LearnedPrior(const nn::Module& network) {
    for (const auto& [path, module] : network.named_modules()) {
      if (const auto* layer = dynamic_cast<const nn::NormalBayesianLayer*>(module)) {
        posteriors_.insert(posteriors_.end(), layer->posteriors().begin(),
                           layer->posteriors().end());
      }
    }
    scales_.assign(posteriors_.size(), ones({}));
  }

  [[nodiscard]] Tensor divergence() const {
    Tensor total = zeros({});
    for (std::size_t k = 0; k < scales_.size(); ++k) {
      total += gaussian_kullback_leibler_divergence(posteriors_[k].mu, softplus(posteriors_[k].rho),
                                                    centre_, scales_[k]);
    }
    return total;
  }

  /// Each scale is a root mean square, among whose terms is one more of a typical size.
  void update() {
    const NoGrad no_grad;
    for (std::size_t k = 0; k < scales_.size(); ++k) {
      const auto& [mu, rho] = posteriors_[k];
      const Tensor totals =
          sum(relent::square(mu) + relent::square(softplus(rho)), k == 0 ? Axes(0) : Axes());
      const Index count = mu.value().size() / totals.size();
      scales_[k] = sqrt((totals + 0.1) / static_cast<double>(count + 1));
    }
  }

 private:
  std::vector<nn::WeightPosterior> posteriors_;
  std::vector<Tensor> scales_;
  Tensor centre_ = zeros({});
};

void set_local_reparameterization(nn::Module& network, bool on) {
  for (Index i = 0; i < network.child_count(); ++i) {
    if (auto* layer = dynamic_cast<nn::BayesianLinear*>(&network.child(i))) {
      layer->set_local_reparameterization(on);
    }
  }
}

/// The weights in eighths that have the least cost.
std::vector<double> best_weights(Index count,
                                 const std::function<double(const std::vector<double>&)>& cost) {
  constexpr int parts = 8;
  std::vector<double> weights(count);
  std::vector<double> best(count, 1 / static_cast<double>(count));
  double least = cost(best);
  const auto visit = [&](const auto& self, Index k, int left) -> void {
    for (int share = k + 1 == count ? left : 0; share <= left; ++share) {
      weights[k] = static_cast<double>(share) / parts;
      if (k + 1 < count) {
        self(self, k + 1, left - share);
      } else if (const double value = cost(weights); value < least) {
        least = value;
        best = weights;
      }
    }
  };
  visit(visit, 0, parts);
  return best;
}

}  // namespace

void set_standardisation(const Tensor& table, Parameter& offset, Parameter& scale) {
  // In units of the largest size, the squares neither overflow nor vanish.
  const Tensor unit = clip(max(abs(table.to(DType::float64)), 0), 1e-300, infinity);
  const Tensor scaled = table / unit;
  std::vector<double> deviations = sqrt(var(scaled, 0)).values();
  const std::vector<double> units = unit.values();
  std::ranges::transform(deviations, units, deviations.begin(), [](double each, double size) {
    return each > 1e-15 ? each * size : size > 1e-300 ? size : 1;
  });
  offset.set(mean(scaled, 0) * unit);
  scale.set(Tensor(deviations, unit.shape(), DType::float64));
}

std::shared_ptr<Ensemble> ensemble_for(const Tensor& x, Index target_rows,
                                       Architecture architecture) {
  check_table(x);
  const Index rows = x.shape()[0];
  if (rows != target_rows || rows < 2) {
    refuse(rows == target_rows ? "fit needs at least 2 rows, but there is 1 sample"
                               : "there are " + std::to_string(rows) + " rows of inputs, but " +
                                     std::to_string(target_rows) + " targets");
  }
  architecture.inputs = x.shape()[1];
  architecture.folds = std::min<Index>(rows, most_folds);
  for (const Recipe& recipe : recipes) {
    architecture.activations.emplace_back(recipe.activation);
  }
  auto ensemble = std::make_shared<Ensemble>(architecture);
  set_standardisation(x, ensemble->input_offset, ensemble->input_scale);
  return ensemble;
}

void train_network(nn::Module& network, const nn::Dataset& data, nn::TrainerOptions options,
                   double lr, Index steps) {
  constexpr Index most_epochs = 1000;
  const Index rows = data.inputs.shape()[0];
  options.batch_size = std::clamp<Index>(rows / 64, 64, 512);
  options.epochs = std::clamp<Index>(steps / divide_up(rows, options.batch_size), 5, most_epochs);
  options.schedule = nn::cosine_schedule(options.epochs);
  options.warmup_epochs = options.epochs * 2 / 5;
  LearnedPrior prior(network);
  options.divergence = [&](const nn::Module&, Context&) { return prior.divergence(); };
  options.progress = [&](const nn::BBBTrainer& trainer) {
    cancellation_point();
    if (std::ssize(trainer.history().train_loss) >= trainer.options().warmup_epochs) {
      prior.update();
    }
    return true;
  };
  nn::Adam adam(network.parameters(), {.lr = lr});
  set_local_reparameterization(network, true);
  nn::BBBTrainer(network, adam, options)
      .run(nn::Dataset{data.inputs.to(DType::float32), data.targets.to(DType::float32)});
  set_local_reparameterization(network, false);
}

DrawMoments cross_validate(Ensemble& ensemble, const nn::Dataset& data,
                           const std::function<double(const Tensor& mean)>& cost) {
  const Architecture& shape = ensemble.architecture();
  const Index rows = data.inputs.shape()[0];
  const RandomStream stream(shape.options.seed);
  std::vector<Index> order = example_order(rows, stream.child(0));
  if (shape.is_classifier) {
    // Each fold gets its share of every class.
    std::ranges::stable_sort(
        order, {}, [labels = data.targets.data<double>()](Index row) { return labels[row]; });
  }
  const Index size = ensemble.fold_size();
  std::vector<DrawMoments> held_out(shape.folds * size);
  const auto rows_of = [&](Index fold, bool is_held_out) {
    std::vector<Index> chosen;
    for (Index i = 0; i < rows; ++i) {
      if ((i % shape.folds == fold) == is_held_out) {
        chosen.push_back(order[i]);
      }
    }
    return chosen;
  };
  parallel_for(shape.folds * size, thread_count({}), [&](Index i) {
    const Index fold = i / size;
    const Recipe recipe = recipes[i % size];
    nn::TrainerOptions options{.beta = recipe.beta, .seed = stream.child(1 + i)()};
    if (shape.is_classifier) {
      options.loss = nn::cross_entropy;
    }
    for (const char* name : {"0.weight_mu", "0.bias_mu"}) {
      Parameter first = ensemble.member(fold, i % size).parameter(name);
      first.set(recipe.sharpness * first.value().detach());
    }
    const std::vector<Index> kept = rows_of(fold, false);
    train_network(ensemble.member(fold, i % size),
                  {take(data.inputs, kept), take(data.targets, kept)}, options, recipe.lr,
                  member_steps);
    held_out[i] = ensemble.moments(fold, i % size, take(data.inputs, rows_of(fold, true)));
  });

  std::vector<Index> positions(rows);
  for (Index fold = 0, next = 0; fold < shape.folds; ++fold) {
    for (const Index row : rows_of(fold, true)) {
      positions[row] = next++;
    }
  }
  std::vector<DrawMoments> members(size);
  for (Index k = 0; k < size; ++k) {
    for (const auto moment : {&DrawMoments::mean, &DrawMoments::mean_square}) {
      std::vector<Tensor> parts(shape.folds);
      for (Index fold = 0; fold < shape.folds; ++fold) {
        parts[fold] = held_out[fold * size + k].*moment;
      }
      members[k].*moment = take(concatenate(parts), positions);
    }
  }
  const std::vector<double> weights = best_weights(
      size, [&](const std::vector<double>& each) { return cost(blended(members, each).mean); });
  ensemble.member_weights.set(Tensor(weights, {size}, DType::float64));
  return blended(members, weights);
}

}  // namespace relent::detail::inline tabular
