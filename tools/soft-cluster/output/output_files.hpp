// Files that appear whole or not at all: each is written beside its place and then renamed.
#pragma once

#include <cstdio>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tool {

class OutputFile {
 public:
  // "-" is standard output. That, any open descriptor, a pipe or a device is written directly.
  explicit OutputFile(const std::string& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);

 private:
  friend class OutputFiles;
  void require(bool succeeded) const;

  std::string path_;
  std::string draft_;  // empty if written directly, or once renamed
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

// The outputs of one command. Without commit(), none of them changes.
class OutputFiles {
 public:
  explicit OutputFiles(std::vector<std::string> inputs) : inputs_(std::move(inputs)) {}

  // Null for an empty path. Throws for an input, another output, or a place that is not writable.
  OutputFile* open(const std::string& path);
  bool take_standard_output() const;
  void commit();

 private:
  std::vector<std::string> inputs_;
  std::deque<OutputFile> files_;
};

// Keeps the numbers of closed standard streams from going to files that we open.
void occupy_standard_streams();

// From now on Ctrl-C and its kin remove all drafts, and then end the program as usual.
void remove_drafts_on_signals();

}  // namespace tool
