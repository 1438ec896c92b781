// From the classes of --known-labels to clusters.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "fit/fit.hpp"
#include "input/cells.hpp"

namespace tool {

// Classes that are numbers below K are those clusters, and others follow in their sorted order. -1
// is no class. Without -k there are as many clusters as classes.
inline void add_known_classes(Problem& problem, bool has_k) {
  const Factor& known = problem.data.known;
  std::vector<std::string> classes = known.levels;
  std::erase(classes, "-1");
  if (classes.empty()) throw InputError("no object has a known class");
  if (!has_k && classes.size() == 1) throw InputError("only one class is known, so give -k");
  if (!has_k) problem.k_max = problem.k_min = std::ssize(classes);
  if (problem.scans()) throw InputError("with known classes, -k must be one number");
  const auto k = static_cast<std::size_t>(problem.k_min);
  if (classes.size() > k)
    throw InputError("-k is ", k, ", but ", classes.size(), " classes are known");
  const auto number = [k](const std::string& name) { return read_count(name).value_or(k); };
  const bool are_clusters =
      std::all_of(classes.begin(), classes.end(), [&](auto& name) { return number(name) < k; });
  std::vector<int> cluster_of_level;
  cluster_of_level.reserve(known.levels.size());
  int next = 0;
  for (const std::string& name : known.levels)
    cluster_of_level.push_back(name == "-1"   ? -1
                               : are_clusters ? static_cast<int>(number(name))
                                              : next++);
  for (const int code : known.codes)
    problem.known.push_back(code == Factor::missing ? -1 : cluster_of_level[code]);
}

// For each cluster.
inline std::vector<std::string> class_names(const Problem& problem) {
  const Factor& known = problem.data.known;
  std::vector<std::string> names(problem.k_min, "(discovered)");
  for (std::size_t i = 0; i < problem.known.size(); ++i) {
    if (problem.known[i] >= 0) names[problem.known[i]] = known.levels[known.codes[i]];
  }
  return names;
}

}  // namespace tool
