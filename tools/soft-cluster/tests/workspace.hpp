// A temporary folder in which tests run the real program.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include "input/readers.hpp"
#include "support/catch.hpp"

inline double number_in(const std::string& json, const std::string& key) {
  const std::size_t at = json.find('"' + key + "\":");
  REQUIRE(at != std::string::npos);
  return std::stod(json.substr(at + key.size() + 3));
}

class Workspace {
 public:
  struct Run {
    int status;
    std::string out;
    std::string err;
  };

  Workspace() {
    std::string pattern = (std::filesystem::temp_directory_path() / "soft-cluster-XXXXXX").string();
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    folder_ = pattern;
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ / name; }

  void write(const std::string& name, const std::string& content) const {
    std::ofstream(folder_ / name, std::ios::binary) << content;
  }

  std::string read(const std::string& name) const {
    std::ostringstream content;
    content << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
    return content.str();
  }

  tool::Dataset table(const std::string& name, std::vector<std::string> columns) const {
    return tool::read_dataset(tool::load_file(folder_ / name),
                              {.footer = 0, .drop_rows = {"none"}, .columns = std::move(columns)});
  }

  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
      if (entry.path().extension() != ".log") names.insert(entry.path().filename());
    }
    return names;
  }

  // A shell command, with the program on the path.
  Run run(const std::string& command) const {
    const std::string line = "cd '" + folder_.string() + "' && PATH='" TOOL_FOLDER "':$PATH && (" +
                             command + ") >out.log 2>err.log";
    const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor): as a user
    return {WEXITSTATUS(status), read("out.log"), read("err.log")};
  }

  // The output of soft-cluster with these arguments, which must succeed.
  std::string succeeds(const std::string& arguments) const {
    const Run result = run("soft-cluster " + arguments);
    CAPTURE(arguments, result.err);
    REQUIRE(result.status == 0);
    return result.out;
  }

  void fails(const std::string& arguments, const std::string& cause) const {
    const Run result = run("soft-cluster " + arguments);
    CAPTURE(arguments);
    CHECK((result.status == 1 || result.status == 2));
    CHECK_THAT(result.err, says(cause));
  }

 private:
  std::filesystem::path folder_;
};
