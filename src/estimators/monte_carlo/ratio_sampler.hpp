#pragma once

#include <functional>
#include <span>

#include "engine/task.hpp"

namespace relent::detail::inline monte_carlo {

/// Writes at most a batch of independent draws of log(source / other side).
using RatioSampler = std::function<void(RandomStream& stream, std::span<double> out)>;

/// A sampler that needs no points, for a pair of normals or a discrete source with few outcomes. It
/// is null for other pairs, and where the task is too short to pay for building it.
RatioSampler ratio_sampler(const Task& task, Source source);

}  // namespace relent::detail::inline monte_carlo
