#include <cstdio>
#include <exception>
#include <map>

#include "sections.hpp"

int main(int argc, char** argv) try {
  using namespace benchmarks;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const std::map<std::string, void (*)()> sections{{"kernels", kernels},
                                                   {"quality", quality},
                                                   {"scan", scan},
                                                   {"table2", table2},
                                                   {"landmarks", landmarks},
                                                   {"blocks", blocks},
                                                   {"many-clusters", many_clusters},
                                                   {"dense-memory", dense_memory},
                                                   {"c-means-memory", c_means_memory}};
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "features" && argc == 3) {
    features(argv[2]);
  } else if (sections.contains(name)) {
    sections.at(name)();
  } else {
    std::fputs("usage: benchmark SECTION, which is one of\n", stderr);
    for (const auto& section : sections) std::fprintf(stderr, "  %s\n", section.first.c_str());
    return 2;
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchmark: %s\n", error.what());
  return 1;
}
