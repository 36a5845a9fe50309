#include "sample_file.hpp"

namespace relent::fuzz {

void run(std::string_view bytes) {
  // Anything else goes to the reader of text, which has its own target.
  if (bytes.starts_with("\x93NUMPY")) {
    read_sample(bytes);
  }
}

}  // namespace relent::fuzz
