#pragma once

#include <cstddef>
#include <memory>

namespace relent::detail {

/// Uninitialised memory, aligned for any vector. Large blocks are kept for reuse, up to a bound, as
/// a training step asks for the same sizes each time and fresh pages cost more than the arithmetic.
std::shared_ptr<void> allocate_storage(std::size_t bytes);

}  // namespace relent::detail
