#pragma once

#include <string_view>

namespace relent {

/// The version of the linked library, as MAJOR.MINOR.PATCH.
std::string_view version();

}  // namespace relent
