#pragma once

#include "engine/task.hpp"
#include "estimators/samples/task.hpp"

namespace relent::detail::inline api {

/// Whether a method needs p or q to be a sample. Throws for a value that cannot be asked for.
bool is_for_samples(Method method);

/// How a pair of distributions is to be estimated.
struct Request {
  Method method = Method::automatic;
  bool must_sample = false;  ///< Leaves closed forms and quadrature out of the automatic choice.
  bool cross_checks = true;  ///< Whether a sampled result is checked by other methods.
  bool is_summed = false;    ///< Whether only a sum or mean over several pairs is reported.
};

/// The divergence of two distributions by the method asked for, or else by the best.
PairEstimate estimate_pair(Task task, const Request& request);

/// The divergence when p or q is a sample, by the method that `method_for_samples` gave.
PairEstimate estimate_pair(const SampleTask& task, Method method, const Request& request);

}  // namespace relent::detail::inline api
