#include "engine/block_loop.hpp"

#include <algorithm>

#include "core/divide_up.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline engine {

Index BlockLoop::run_until(Index n_samples) {
  const auto grow = [&](Index /*index*/, SumTree& branch, Index end) {
    PointBuffer buffer(task_.pair.p.dimension());
    for (Index block = branch.end(); block < end; ++block) {
      RandomStream stream = task_.stream.child(block);
      Sums sums;
      for_each_piece(std::min(block_size, n_samples - block * block_size), buffer.capacity(),
                     [&](Index /*start*/, Index n) { add_batch_(stream, buffer.first(n), sums); });
      branch.add_block(sums);
    }
  };
  loop_.run_until(divide_up(n_samples, block_size), 1, grow);
  return std::min(n_samples, loop_.blocks_done() * block_size);
}

}  // namespace relent::detail::inline engine
