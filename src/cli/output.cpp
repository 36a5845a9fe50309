#include "output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "process.hpp"

namespace relent::cli {
namespace {

namespace fs = std::filesystem;

/// N, if the path is /dev/fd/N by any name.
std::optional<int> named_descriptor(const fs::path& path) {
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), "/dev/fd", ignored)) {
    return std::nullopt;
  }
  const std::string name = path.filename();
  int descriptor = -1;
  std::from_chars(name.data(), name.data() + name.size(), descriptor);
  return descriptor;
}

/// Unlike fs::canonical, it allows a link to a file that does not exist yet, and stops at an open
/// descriptor. A loop is left for the system to refuse.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && !named_descriptor(path); ++links) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) {
      break;
    }
    path = path.parent_path() / target;
  }
  return path;
}

/// Those of the file that is replaced, or those that a new file would get.
mode_t permissions_for(const std::string& destination) {
  struct stat existing {};
  if (stat(destination.c_str(), &existing) == 0) {
    return existing.st_mode & 0777U;
  }
  const mode_t mask = umask(0);
  umask(mask);
  return 0666U & ~mask;
}

}  // namespace

Output::Output(std::string_view path)
    : label_(path == "-" ? "standard output" : "'" + std::string(path) + "'") {
  descriptor_ = path == "-" ? dup(STDOUT_FILENO) : open_path(follow_links(path));
  if (descriptor_ >= 0) {
    return;
  }
  if (errno == ENOSPC || errno == EDQUOT || errno == EIO || errno == EMFILE) {
    fail();
  }
  const std::string cause = std::generic_category().message(errno);
  throw std::invalid_argument("cannot write to " + label_ + ": " + cause);
}

Output::~Output() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
  if (!temporary_.empty()) {
    unlink(temporary_.c_str());
    remove_on_signal(nullptr);
  }
}

int Output::open_path(const std::string& path) {
  if (const std::optional<int> descriptor = named_descriptor(path)) {
    return dup(*descriptor);
  }
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    return errno == ENOENT && !path.empty() ? open_temporary(path) : -1;
  }
  if (!S_ISREG(status.st_mode)) {
    return open(path.c_str(), O_WRONLY);
  }
  // A rename would replace even a read-only file.
  return access(path.c_str(), W_OK) == 0 ? open_temporary(path) : -1;
}

int Output::open_temporary(const std::string& destination) {
  destination_ = destination;
  temporary_ = fs::path(destination).replace_filename(".relent-XXXXXX");
  remove_on_signal(temporary_.c_str());
  const int descriptor = mkstemp(temporary_.data());
  if (descriptor < 0) {
    remove_on_signal(nullptr);
  }
  return descriptor;
}

void Output::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void Output::commit() {
  if (temporary_.empty()) {
    return;
  }
  // Some file systems have no permissions to set, which is no reason to lose the data.
  fchmod(descriptor_, permissions_for(destination_));
  if (fsync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0 ||
      std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
    fail();
  }
  remove_on_signal(nullptr);
  temporary_.clear();
}

void Output::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot write to " + label_);
}

void print(std::string_view text) { Output("-").write(text); }

void report(std::string_view message) {
  static_cast<void>(
      std::fprintf(stderr, "relent: %.*s\n", static_cast<int>(message.size()), message.data()));
}

}  // namespace relent::cli
