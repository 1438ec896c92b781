#include "output/output_files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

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

bool is_stream(const std::string& path) {
  return path == "-" || fs::is_other(path);
}

// Through links, so that a link stays one.
std::string resolved(const std::string& path) {
  return is_stream(path) ? path : fs::weakly_canonical(fs::absolute(path)).string();
}

mode_t permissions_for(const std::string& path) {
  if (struct stat status{}; stat(path.c_str(), &status) == 0) return status.st_mode & 0777;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : path_(resolved(path)) {
  if (is_stream(path)) {
    file_.reset(path == "-" ? fdopen(dup(STDOUT_FILENO), "wb") : std::fopen(path.c_str(), "wb"));
  } else {
    if (fs::is_directory(path_)) throw InputError("cannot write ", path, ": it is a folder");
    require(!fs::exists(path_) || access(path_.c_str(), W_OK) == 0);
    draft_ = fs::path(path_).replace_filename(".soft-cluster-XXXXXX").string();
    const int descriptor = mkstemp(draft_.data());
    require(descriptor >= 0);
    replace_draft(nullptr, draft_.c_str());
    fchmod(descriptor, permissions_for(path_));  // some file systems have no permissions
    file_.reset(fdopen(descriptor, "wb"));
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
  if (path == "/dev/stdout")
    return open("-");  // which may lead to a file that is being appended to
  if (path.empty()) return nullptr;
  for (const std::string& input : inputs_) {
    const fs::path source = input == "-" ? "/dev/stdin" : input;
    if (is_stream(path) || !fs::exists(path) || !fs::is_regular_file(source)) continue;
    if (fs::equivalent(path, source)) throw InputError("will not write over the input ", path);
  }
  for (const OutputFile& file : files_) {
    if (file.path_ == resolved(path)) throw InputError("two outputs would go to ", path);
  }
  return &files_.emplace_back(path);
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

void remove_drafts_on_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGBUS}) {
    // What the caller ignores stays ignored, as under nohup.
    if (std::signal(number, remove_drafts_and_stop) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace tool
