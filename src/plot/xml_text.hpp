#pragma once

#include <string>
#include <string_view>

namespace relent::detail::inline plot {

/// `text` as XML character data, cut with an ellipsis if it has more than `most_characters`. What
/// XML cannot hold (control characters, bytes that are not UTF-8) becomes U+FFFD.
std::string xml_text(std::string_view text, std::size_t most_characters);

}  // namespace relent::detail::inline plot
