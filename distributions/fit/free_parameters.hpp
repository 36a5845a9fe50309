#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "distributions/fit/fit.hpp"

namespace relent::detail::inline fit {

/// The numbers that a fit may change, as one vector, however deep in a distribution they lie.
class FreeParameters {
 public:
  using Numbers = std::vector<double>;
  using Builder = std::function<AnyDistribution(const Parameters&)>;

  FreeParameters(const AnyDistribution& start, const FixedParameters& fixed);
  /// For a user's class, which `build` makes from all its parameters.
  FreeParameters(Builder build, const Parameters& start, const FixedParameters& fixed);

  [[nodiscard]] const Numbers& start() const { return start_; }
  /// The last part of the path of the parameter that a number belongs to.
  [[nodiscard]] std::string_view name(std::size_t number) const;
  /// Whether it is a count or a bound, which no smooth search can move.
  [[nodiscard]] bool is_rigid(std::size_t number) const { return owner(number).is_rigid; }

  /// The distribution with these numbers, or nothing if they are not valid. Parts whose numbers are
  /// those of the last call are reused, with their tables.
  [[nodiscard]] std::optional<AnyDistribution> build(const Numbers& numbers);

  /// The parameters by path, each in its own shape.
  [[nodiscard]] Parameters values(const Numbers& numbers) const;
  /// The same for standard errors, from the covariance of the numbers, which is NaN where there is
  /// none.
  [[nodiscard]] Parameters std_errors(const Matrix& covariance) const;

 private:
  /// A parameter has a number for each entry, less those that the others decide: the upper triangle
  /// of a matrix, a correlation's diagonal, and the largest of some probabilities.
  struct Slot {
    std::string path;
    ParameterValue given;
    std::size_t first = 0;
    std::size_t count = 0;
    bool is_rigid = false;
    std::optional<std::size_t> remainder{};  ///< The probability that is 1 less the others.
    bool has_unit_diagonal = false;

    [[nodiscard]] ParameterValue filled(const double* numbers, double implied) const;
  };

  void add(const std::string& path, const ParameterValue& value, bool is_built_in, bool is_rigid);
  void add_all(const Model& model, const std::string& prefix, const FixedParameters& fixed);
  [[nodiscard]] const Slot& owner(std::size_t number) const;
  [[nodiscard]] AnyDistribution rebuilt(const AnyDistribution& old, const std::string& prefix,
                                        const Parameters& changes) const;

  std::vector<Slot> slots_;
  Numbers start_;
  Numbers last_numbers_;
  std::optional<AnyDistribution> last_;
  Builder builder_;
  Parameters given_;
};

}  // namespace relent::detail::inline fit
