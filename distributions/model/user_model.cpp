// Presents an object of a user's own class as a Model.
#include <memory>
#include <utility>

#include "core/checks.hpp"
#include "distributions/model/forwarding.hpp"
#include "relent/side.hpp"

namespace relent {
namespace detail::inline model {
namespace {

class UserModel final : public ForwardingModel {
 public:
  explicit UserModel(std::shared_ptr<const Distribution> user) : ForwardingModel(std::move(user)) {
    require_count("distribution", "dimension", target().dimension(), 1, limits::dimension);
  }

  [[nodiscard]] const Distribution& as_given() const override { return target(); }
  [[nodiscard]] std::string spec() const override { return target().spec(); }
};

}  // namespace

SharedModel adopt(std::shared_ptr<const Distribution> distribution) {
  SharedModel model = Access::built_in_model(*distribution);
  return model ? model : std::make_shared<const UserModel>(std::move(distribution));
}

}  // namespace detail::inline model

// A shared pointer with no owner borrows.
Side::Side(const Distribution& lone)
    : distributions_{detail::Access::wrap(detail::adopt({std::shared_ptr<void>(), &lone}))},
      is_list_(false) {}

}  // namespace relent
