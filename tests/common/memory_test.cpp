#include "soft_clustering/core/memory.hpp"

#include <filesystem>
#include <fstream>

#include "support/helpers.hpp"

TEST_CASE("a container's memory limit is read", "[contract]") {
  const std::filesystem::path root = "control_groups";
  std::filesystem::remove_all(root);
  const auto write = [&](const char* name, const char* text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  };
  const auto limit = [&] { return sc::detail::control_group_limit(root.string()); };
  CHECK(limit() == sc::detail::unlimited_memory);

  SECTION("version 2, where a group above has the lower limit") {
    write("proc/self/cgroup", "0::/pods/one");
    write("sys/fs/cgroup/pods/one/memory.max", "max");
    CHECK(limit() == sc::detail::unlimited_memory);
    write("sys/fs/cgroup/pods/memory.max", "8589934592");
    CHECK(limit() == 8589934592.0);
  }
  SECTION("version 1, where the container's own group is at the mount point") {
    write("proc/self/cgroup", "5:cpu,cpuacct:/docker/one\n4:memory:/docker/one");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1048576");
    CHECK(limit() == 1048576);
  }
  std::filesystem::remove_all(root);
}
