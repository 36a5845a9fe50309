#include "api/between_normals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline api {
namespace {

/// One of the four arrays of a closed form. A single element stands for all.
class Argument {
 public:
  Argument(std::string_view name, Values values, bool positive)
      : name_(name), values_(values), positive_(positive) {
    if (values.size() == 1) {
      repeated_.assign(batch_size, values[0]);
    }
  }

  [[nodiscard]] Index size() const { return std::ssize(values_); }
  [[nodiscard]] const double* from(Index start) const {
    return repeated_.empty() ? values_.data() + start : repeated_.data();
  }

  void require_size(std::string_view owner, Index count) const {
    if (size() == 0) {
      refuse(std::string(owner) + ": " + std::string(name_) + " is empty");
    }
    if (size() != 1 && size() != count) {
      refuse(std::string(owner) + ": " + std::string(name_) + " must have 1 or " +
             std::to_string(count) + " elements, but it has " + std::to_string(size()));
    }
  }

  void require_valid(std::string_view owner, Index i) const {
    const std::string name = std::string(name_) + (size() > 1 ? "[" + std::to_string(i) + "]" : "");
    (positive_ ? require_positive : require_finite)(owner, name, *from(i));
  }

 private:
  std::string_view name_;
  Values values_;
  bool positive_;
  std::vector<double> repeated_;
};

}  // namespace

EstimateData between_normals(std::string_view owner, const GaussianPair<Values>& arrays,
                             double alpha, Reduction reduction, Index threads) {
  const std::array arguments{Argument("posterior_mu", arrays.p_mu, false),
                             Argument("posterior_sigma", arrays.p_sigma, true),
                             Argument("prior_mu", arrays.q_mu, false),
                             Argument("prior_sigma", arrays.q_sigma, true)};
  Index count = 0;
  for (const Argument& argument : arguments) {
    count = std::max(count, argument.size());
  }
  for (const Argument& argument : arguments) {
    argument.require_size(owner, count);
  }

  EstimateData data{.reduction = checked(reduction)};
  const bool keeps_each = reduction == Reduction::none;
  const double weight = reduction == Reduction::mean ? 1 / static_cast<double>(count) : 1;
  data.values.resize(keeps_each ? count : 1);
  // Tiles of a fixed size, so that the order of the sum does not depend on the threads.
  constexpr Index tile = 64 * batch_size;
  constexpr double seconds_per_element = 3e-9;
  std::vector<CompensatedSum> tile_sums(divide_up(count, tile));
  threads = threads_worth_waking(threads, seconds_per_element * static_cast<double>(count));
  parallel_for(std::ssize(tile_sums), threads, [&](Index t) {
    CompensatedSum tile_sum;
    for_each_piece(std::min(tile, count - t * tile), batch_size, [&](Index offset, Index n) {
      const Index start = t * tile + offset;
      Batch scratch;
      double* out = keeps_each ? data.values.data() + start : scratch;
      gaussian_geometric_js_each(n,
                                 {arguments[0].from(start), arguments[1].from(start),
                                  arguments[2].from(start), arguments[3].from(start)},
                                 alpha, out);
      const double sum = weighted_sum(n, out, weight);
      for (Index i = 0; i < n && std::isnan(sum); ++i) {
        for (const Argument& argument : arguments) {
          argument.require_valid(owner, start + i);
        }
      }
      tile_sum.add(sum);
    });
    tile_sums[t] = tile_sum;
  });
  if (!keeps_each) {
    CompensatedSum total;
    for (const CompensatedSum& sum : tile_sums) {
      total.add(sum.value());
    }
    data.values[0] = total.value();
  }
  return data;
}

}  // namespace relent::detail::inline api
