#include "output/output_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "input/cells.hpp"
#include "messages.hpp"

namespace tool {
namespace {

namespace fs = std::filesystem;

// For the signal handler, which may neither lock nor allocate.
std::array<std::atomic<const char*>, 8> drafts;

void replace_draft(const char* before, const char* after) {
  for (auto& draft : drafts) {
    if (draft != before) continue;
    draft = after;
    return;
  }
}

extern "C" void remove_drafts_and_stop(int number) {
  for (const auto& draft : drafts) {
    if (const char* path = draft) unlink(path);
  }
  if (number == SIGINT && isatty(STDERR_FILENO)) {
    constexpr std::string_view message = "\r\x1B[KStopped.\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

bool is_descriptor_folder(const fs::path& folder) {
  std::error_code absent;
  return fs::equivalent(folder, "/dev/fd", absent);
}

// Through links, even dangling ones, so that a link stays one. It ends at /dev/fd/N, where
// /dev/stderr leads: the file behind that is already open, perhaps to be appended to.
std::string resolved(const std::string& path) {
  constexpr int most_links = 40;
  fs::path place = fs::absolute(path == "-" ? "/dev/fd/1" : path);
  for (int links = 0; links < most_links; ++links) {
    if (path == "-" || is_descriptor_folder(place.parent_path())) {
      return "/dev/fd" / place.filename();
    }
    if (!fs::is_symlink(place)) return fs::weakly_canonical(place);
    place = place.parent_path() / fs::read_symlink(place);
  }
  throw InputError("cannot write ", path, ": ", std::strerror(ELOOP));
}

std::optional<int> descriptor_of(const fs::path& place) {
  if (place.parent_path() != "/dev/fd") return {};
  return static_cast<int>(
      std::min<std::size_t>(read_count(place.filename().native()).value_or(INT_MAX), INT_MAX));
}

// The owner, group and permissions of the file that it replaces, as far as we may give them.
void inherit(int draft, const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    const mode_t mask = umask(0);
    umask(mask);
    status.st_mode = 0666 & ~mask;
  } else if (fchown(draft, status.st_uid, status.st_gid) != 0 &&
             fchown(draft, static_cast<uid_t>(-1), status.st_gid) != 0) {
    status.st_mode &= ~S_IRWXG | (status.st_mode & S_IRWXO) << 3;  // our group gains nothing
  }
  fchmod(draft, status.st_mode & 0777);  // some file systems have no permissions
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : path_(resolved(path)) {
  if (const auto descriptor = descriptor_of(path_)) {
    file_.reset(fdopen(dup(*descriptor), "wb"));
  } else if (fs::is_other(path_)) {
    file_.reset(std::fopen(path_.c_str(), "wb"));
  } else {
    if (fs::is_directory(path_)) throw InputError("cannot write ", path, ": it is a folder");
    require(!fs::exists(path_) || access(path_.c_str(), W_OK) == 0);
    draft_ = fs::path(path_).replace_filename(".soft-cluster-XXXXXX").string();
    const int draft = mkstemp(draft_.data());
    require(draft >= 0);
    replace_draft(nullptr, draft_.c_str());
    inherit(draft, path_);
    file_.reset(fdopen(draft, "wb"));
  }
  require(file_ != nullptr);
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
  replace_draft(draft_.c_str(), nullptr);
}

void OutputFile::require(bool succeeded) const {
  if (!succeeded) throw InputError("cannot write ", path_, ": ", std::strerror(errno));
}

void OutputFile::write(std::string_view bytes) {
  require(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

OutputFile* OutputFiles::open(const std::string& path) {
  if (path.empty()) return nullptr;
  for (const std::string& input : inputs_) {
    const fs::path source = input == "-" ? "/dev/stdin" : input;
    if (!fs::is_regular_file(resolved(path)) || !fs::is_regular_file(source)) continue;
    if (fs::equivalent(resolved(path), source))
      throw InputError("will not write over the input ", path);
  }
  for (const OutputFile& file : files_) {
    if (file.path_ == resolved(path)) throw InputError("two outputs would go to ", path);
  }
  return &files_.emplace_back(path);
}

bool OutputFiles::take_standard_output() const {
  return std::any_of(files_.begin(), files_.end(), [](const OutputFile& file) {
    return descriptor_of(file.path_) == STDOUT_FILENO;
  });
}

void OutputFiles::commit() {
  for (const OutputFile& file : files_) {
    file.require(std::fflush(file.file_.get()) == 0);
    file.require(file.draft_.empty() || fsync(fileno(file.file_.get())) == 0);
  }
  for (OutputFile& file : files_) {
    if (file.draft_.empty()) continue;
    file.require(std::rename(file.draft_.c_str(), file.path_.c_str()) == 0);
    replace_draft(file.draft_.c_str(), nullptr);
    file.draft_.clear();
  }
}

void occupy_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // The wrong way round, so that using it still fails.
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void remove_drafts_on_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGBUS}) {
    // What the caller ignores stays ignored, as under nohup.
    if (std::signal(number, remove_drafts_and_stop) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace tool
