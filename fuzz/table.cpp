#include "sample_file.hpp"

namespace relent::fuzz {

void run(std::string_view bytes) { read_sample(bytes); }

}  // namespace relent::fuzz
