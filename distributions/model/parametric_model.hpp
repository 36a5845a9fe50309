#pragma once

#include <string>
#include <utility>

#include "distributions/model/family.hpp"
#include "distributions/model/model.hpp"

namespace relent::detail::inline fit {
class FixedParameters;
struct Observations;
}  // namespace relent::detail::inline fit

namespace relent::detail::inline model {

/// A member of a built-in family, which remembers the arguments that it was made from.
class ParametricModel : public Model {
 public:
  [[nodiscard]] const Family& family() const { return *family_; }
  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  [[nodiscard]] std::string spec() const final { return format_spec(*family_, arguments_); }

  /// The member of greatest likelihood among those that share this one's held parameters. The data
  /// are finite, not empty, and of this dimension. Throws, with the reason, if there is none.
  [[nodiscard]] virtual AnyDistribution fitted(const Observations& data,
                                               const FixedParameters& held) const;

 protected:
  ParametricModel(const Family& family, Arguments arguments)
      : family_(&family), arguments_(std::move(arguments)) {}

 private:
  const Family* family_;
  Arguments arguments_;
};

/// Throws for a user's own class, saying that it has no `what`.
const ParametricModel& member_of(const Distribution& distribution, std::string_view what);

}  // namespace relent::detail::inline model
