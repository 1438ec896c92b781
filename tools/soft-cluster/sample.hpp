// The demo's data.
#pragma once

#include <cmath>
#include <iomanip>
#include <numbers>
#include <random>
#include <sstream>
#include <string>

namespace tool {

inline constexpr std::string_view demo_introduction =
    "A built-in sample: a ring, its core and a spiral, with a bridge and a far point.\n"
    "EVCLUS follows any shape, and says what it does not know. C-means looks for round clusters.\n";

// The last rows of the sample show what soft clustering is for.
inline constexpr std::size_t n_telling_rows = 3;

// As CSV: the three groups; then a point of the ring, one between it and the spiral, and one far
// from all.
inline std::string demo_sample() {
  // The standard fixes this engine's numbers, but not those of its distributions.
  std::mt19937 engine(1);
  const auto noise = [&] {
    double sum = -6;
    for (int i = 0; i < 12; ++i) sum += engine() * 0x1p-32;
    return sum;
  };
  std::ostringstream csv;
  csv << "name,x,y,group\n" << std::fixed << std::setprecision(2);
  // `polar` gives the radius and the turns around (x, 0), for a share of the way from 0 to 1.
  const auto add_group = [&](const char* group, int count, double x, double blur, auto polar) {
    for (int i = 1; i <= count; ++i) {
      const auto [radius, turns] = polar(1.0 * i / count);
      const double angle = 2 * std::numbers::pi * turns;
      csv << group << ' ' << i << ',' << x + radius * std::cos(angle) + blur * noise() << ','
          << radius * std::sin(angle) + blur * noise() << ',' << group << '\n';
    }
  };
  add_group("ring", 300, 0, 0.17, [](double t) { return std::pair(3.0, t); });
  add_group("core", 100, 0, 0.45, [](double t) { return std::pair(0.0, t); });
  add_group("spiral", 360, 8.6, 0.14,
            [](double t) { return std::pair(3.9 * std::sqrt(t), 1.75 * std::sqrt(t) - 0.9); });
  csv << "left pier,3.7,0.05,NA\nright pier,4.8,0.05,NA\n";
  csv << "in the ring,-3,0.1,ring\nbridge,4.25,0,NA\nfar from all,3.9,4.9,NA\n";
  return csv.str();
}

}  // namespace tool
