#include "messages.hpp"

#include <algorithm>
#include <stdexcept>

namespace relent::cli::tables {

void refuse(const std::string& source, const std::string& cause) {
  throw std::invalid_argument(source + ": " + cause);
}

void refuse(const std::string& source, Index line, const std::string& cause) {
  refuse(source + ", line " + std::to_string(line), cause);
}

std::string counted(Index count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string listed(std::span<const std::string> items) {
  constexpr std::size_t most = 20;
  std::string text;
  for (const std::string& item : items.first(std::min(items.size(), most))) {
    text += (text.empty() ? "" : ", ") + item;
  }
  return items.size() > most ? text + " and " + std::to_string(items.size() - most) + " more"
                             : text;
}

}  // namespace relent::cli::tables
