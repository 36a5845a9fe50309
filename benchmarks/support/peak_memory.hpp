#pragma once

#include <fstream>
#include <relent/types.hpp>
#include <stdexcept>
#include <string>

// getrusage would count the memory of the Python process that this one was forked from.
inline relent::Index peak_kibibytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> word) {
      return std::stoll(word);
    }
  }
  throw std::runtime_error("/proc/self/status does not give the peak memory");
}
