#pragma once

#include <functional>
#include <memory>

#include "nn/tabular/ensemble.hpp"
#include "relent/nn/trainer.hpp"

namespace relent::detail::inline tabular {

/// Sets the mean and the deviation of each column. A constant column gets the deviation 1.
void set_standardisation(const Tensor& table, Parameter& offset, Parameter& scale);

/// An untrained ensemble for these inputs, with their standardisation.
std::shared_ptr<Ensemble> ensemble_for(const Tensor& x, Index target_rows,
                                       Architecture architecture);

/// Trains a network by Bayes by backprop, with a prior whose scales are learned too. `options`
/// gives the loss, beta and the seed.
void train_network(nn::Module& network, const nn::Dataset& data, nn::TrainerOptions options,
                   double lr, Index steps);

/// Trains each member without its fold's rows, and gives a fold's members the weights under which
/// the mean for those rows has the least `cost`. Returns the moments for the held-out rows.
DrawMoments cross_validate(Ensemble& ensemble, const nn::Dataset& data,
                           const std::function<double(const Tensor& mean)>& cost);

}  // namespace relent::detail::inline tabular
