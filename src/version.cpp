#include "relent/version.hpp"

namespace relent {

std::string_view version() { return RELENT_VERSION; }

}  // namespace relent
