#include "relent/detail/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <random>
#include <system_error>
#include <utility>

#include "core/checks.hpp"

namespace relent::detail::inline core {
namespace {

namespace fs = std::filesystem;

/// Returns N if the path is /dev/fd/N, or the same by another name such as /proc/self/fd/N.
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

/// Makes a rename outlast a power cut. Failure is ignored, since some file systems cannot do this.
void sync_folder_of(const std::string& file) {
  const int folder = open(fs::path(file).replace_filename(".").c_str(), O_RDONLY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

int copy_of(int descriptor) { return fcntl(descriptor, F_DUPFD_CLOEXEC, 0); }

}  // namespace

OutputFile::OutputFile(const std::string& path, TemporaryCallback on_temporary)
    : label_("'" + path + "'"), on_temporary_(on_temporary) {
  descriptor_ = open_path(follow_links(path));
  require_open();
}

OutputFile::OutputFile(int descriptor, std::string label)
    : label_(std::move(label)), descriptor_(copy_of(descriptor)) {
  require_open();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
  if (!temporary_.empty()) {
    unlink(temporary_.c_str());
    forget_temporary();
  }
}

int OutputFile::open_path(const std::string& path) {
  if (const std::optional<int> descriptor = named_descriptor(path)) {
    return copy_of(*descriptor);
  }
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    return errno == ENOENT && !path.empty() ? open_temporary(path, 0666U) : -1;
  }
  if (!S_ISREG(status.st_mode)) {
    return open(path.c_str(), O_WRONLY | O_CLOEXEC);
  }
  // A rename would replace even a read-only file.
  if (access(path.c_str(), W_OK) != 0) {
    return -1;
  }
  const mode_t permissions = status.st_mode & 0777U;
  const int descriptor = open_temporary(path, permissions);
  if (descriptor >= 0) {
    // Undoes the umask. Some file systems have no permissions, which is no reason to fail.
    fchmod(descriptor, permissions);
  }
  return descriptor;
}

// mkstemp would leave the umask to be applied by hand, and reading it changes it for every thread.
int OutputFile::open_temporary(const std::string& destination, unsigned permissions) {
  destination_ = destination;
  std::random_device entropy;
  const std::string name = ".relent-" + std::to_string(entropy()) + std::to_string(entropy());
  temporary_ = fs::path(destination).replace_filename(name);
  on_temporary_(temporary_.c_str());
  const int descriptor =
      open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
  if (descriptor < 0) {
    forget_temporary();
  }
  return descriptor;
}

void OutputFile::forget_temporary() {
  on_temporary_(nullptr);
  temporary_.clear();
}

void OutputFile::require_open() const {
  if (descriptor_ >= 0) {
    return;
  }
  if (errno == ENOSPC || errno == EDQUOT || errno == EIO || errno == EMFILE) {
    fail();
  }
  const std::string cause = std::generic_category().message(errno);
  refuse("cannot write to " + label_ + ": " + cause);
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void OutputFile::commit() {
  if (temporary_.empty()) {
    return;
  }
  if (fsync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0 ||
      std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
    fail();
  }
  forget_temporary();
  sync_folder_of(destination_);
}

void OutputFile::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot write to " + label_);
}

}  // namespace relent::detail::inline core
