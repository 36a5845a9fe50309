#pragma once

#include <string>

namespace relent::detail {

class CopulaModel {
 public:
  virtual ~CopulaModel() = default;
  [[nodiscard]] virtual std::string spec() const = 0;
};

}  // namespace relent::detail
