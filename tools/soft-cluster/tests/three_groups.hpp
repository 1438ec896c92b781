// A table on which both methods agree.
#pragma once

#include <array>
#include <iomanip>
#include <random>
#include <sstream>
#include <string>

namespace tool {

// As CSV: three groups of 60 points; then one point inside a group, one between two, and one
// between all three.
inline std::string three_groups() {
  struct Group {
    const char* name;
    double x, y;
  };
  constexpr std::array<Group, 3> groups{{{"west", 0, 0}, {"east", 6, 0}, {"north", 3, 5}}};
  // The standard fixes this engine's numbers, but not those of its distributions.
  std::mt19937 engine(1);
  const auto noise = [&] {
    double sum = -6;
    for (int i = 0; i < 12; ++i) sum += engine() * 0x1p-32;
    return 0.7 * sum;
  };
  std::ostringstream csv;
  csv << "name,x,y,group\n" << std::fixed << std::setprecision(2);
  for (const Group& group : groups) {
    for (int i = 1; i <= 60; ++i) {
      csv << group.name << ' ' << i << ',' << group.x + noise() << ',' << group.y + noise() << ','
          << group.name << '\n';
    }
  }
  csv << "inside west,0.1,0,west\nbetween two,3,-0.3,NA\nbetween all,3,1.7,NA\n";
  return csv.str();
}

}  // namespace tool
