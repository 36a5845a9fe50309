#pragma once

#include <string>
#include <string_view>

// For the library and its command line, and not part of the interface.
namespace relent::detail {
inline namespace core {

/// A regular file is written whole or not at all: the bytes go to a temporary file beside it, which
/// `commit` renames. Anything else, such as a pipe, a device or /dev/stdout, is written in place.
///
/// The constructors throw std::invalid_argument for a destination that cannot be written. A failed
/// write throws std::system_error.
class OutputFile {
 public:
  /// Is called with the temporary file's path before it is made, and with null once it is gone.
  using TemporaryCallback = void (*)(const char* path);

  explicit OutputFile(
      const std::string& path, TemporaryCallback on_temporary = [](const char*) {});
  /// Writes to a copy of an open descriptor, which messages call `label`.
  OutputFile(int descriptor, std::string label);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Writes are unbuffered, so they should be large.
  void write(std::string_view bytes);
  void commit();

 private:
  int open_path(const std::string& path);
  int open_temporary(const std::string& destination, unsigned permissions);
  void forget_temporary();
  void require_open() const;
  [[noreturn]] void fail() const;

  std::string label_;
  TemporaryCallback on_temporary_ = nullptr;
  std::string destination_;
  std::string temporary_;
  int descriptor_ = -1;
};

}  // namespace core
}  // namespace relent::detail
