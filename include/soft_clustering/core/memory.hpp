// How much memory this process may use.
#pragma once

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace soft_clustering::detail {

/// Finite, so that comparing with it works under -ffast-math.
inline constexpr double unlimited_memory = std::numeric_limits<double>::max();

/// The least number in the file `name` of the control group `mount + group` and those above it.
/// A container sees its own group at the mount point, whatever `group` says.
inline double least_limit(const std::string& mount, std::string group, const char* name) {
  double least = unlimited_memory;
  for (;; group.erase(group.rfind('/'))) {
    double bytes = 0;  // "max", for no limit, is not a number
    if (std::ifstream(mount + group + '/' + name) >> bytes) least = std::min(least, bytes);
    if (group.find('/') == std::string::npos) return least;
  }
}

/// The limit in bytes that Linux control groups, of version 1 or 2, set on this process.
/// `root` is the folder that holds proc and sys.
inline double control_group_limit(const std::string& root = "") {
  double least = unlimited_memory;
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string id, controllers, group;
  while (getline(groups, id, ':') && getline(groups, controllers, ':') && getline(groups, group)) {
    if (controllers.empty()) {
      least = std::min(least, least_limit(root + "/sys/fs/cgroup", group, "memory.max"));
    } else if (controllers == "memory") {
      least = std::min(least,
                       least_limit(root + "/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

inline double physical_memory() {
#ifdef _SC_PHYS_PAGES
  const auto pages = static_cast<double>(sysconf(_SC_PHYS_PAGES));
  if (pages > 0) return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
#endif
  return unlimited_memory;
}

/// In bytes: the machine's memory or the container's limit, whichever is less. It is read once.
inline double usable_memory() {
  static const double bytes = std::min(physical_memory(), control_group_limit());
  return bytes;
}

}  // namespace soft_clustering::detail
