#include "input.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "messages.hpp"

namespace relent::cli::tables {
namespace {

[[noreturn]] void refuse_unreadable(const std::string& source) {
  const int cause = errno;
  throw std::invalid_argument("cannot read " + source + ": " +
                              std::generic_category().message(cause));
}

void close_unless_standard(std::FILE* file) {
  if (file != stdin) {
    static_cast<void>(std::fclose(file));
  }
}

}  // namespace

Input::Input(std::string_view bytes, std::string source)
    : source_(std::move(source)), memory_(bytes) {}

Input Input::open(std::string_view path) {
  constexpr std::size_t longest_path = 1024;
  const std::string name(path);
  Input input({}, name == "-" ? "standard input" : detail::quote(name, longest_path));
  std::FILE* const file = name == "-" ? stdin : std::fopen(name.c_str(), "rb");
  if (file == nullptr) {
    refuse_unreadable(input.source_);
  }
  input.file_.reset(file, close_unless_standard);
  struct stat status {};
  if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
    input.offset_ = ftello(file);
    input.size_ = status.st_size;
  }
  return input;
}

std::optional<Index> Input::remaining() const {
  if (file_ && !size_) {
    return std::nullopt;
  }
  return std::ssize(window()) + (file_ ? std::max<Index>(*size_ - offset_, 0) : 0);
}

void Input::fill(std::size_t count) {
  constexpr std::size_t piece = std::size_t{1} << 18U;
  buffer_.erase(0, std::exchange(position_, 0));
  if (size_ && fseeko(file_.get(), offset_, SEEK_SET) != 0) {
    refuse_unreadable(source_);
  }
  while (file_ && buffer_.size() < count) {
    const std::size_t kept = buffer_.size();
    buffer_.resize(kept + piece);
    const std::size_t got = std::fread(&buffer_[kept], 1, piece, file_.get());
    if (std::ferror(file_.get()) != 0) {
      refuse_unreadable(source_);
    }
    buffer_.resize(kept + got);
    offset_ += static_cast<Index>(got);
    if (got < piece) {
      file_.reset();
    }
  }
}

}  // namespace relent::cli::tables
