#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

// Each target is one source file, which includes this header and defines `run`. A reader may refuse
// its input with std::invalid_argument. Any other exception is a finding.
namespace relent::fuzz {

void run(std::string_view bytes);

inline void require(bool holds, const char* promise) {
  if (!holds) {
    static_cast<void>(std::fprintf(stderr, "broken promise: %s\n", promise));
    std::abort();
  }
}

template <class Read>
bool accepts(const Read& read) {
  try {
    read();
    return true;
  } catch (const std::invalid_argument& error) {
    require(*error.what() != '\0', "a refusal gives its cause");
    return false;
  }
}

}  // namespace relent::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers,readability-identifier-naming): libFuzzer's entry.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  relent::fuzz::run({reinterpret_cast<const char*>(data), size});
  return 0;
}
