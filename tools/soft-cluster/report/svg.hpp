// The little of SVG that the report needs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clustering.hpp"

namespace tool {

// The user's text as text, inside an element or an attribute.
std::string escaped(std::string_view text, std::size_t longest = 200);

std::string rounded(double value, int digits = 3);

std::string svg(double width, double height, std::string_view title, const std::string& content);
std::string svg_text(Point at, std::string_view anchor, std::string_view text,
                     std::string_view attributes = "");
std::string svg_box(Point corner, Point size, std::string_view attributes,
                    const std::string& tooltip);

// Clusters differ in colour and in shape, and no two of the first 56 agree in both.
std::string_view cluster_colour(std::size_t k);
std::string cluster_marker(std::size_t k, Point at, double radius, double opacity = 1,
                           const std::string& tooltip = "");
// A cluster's marker and number, to the right of `at`.
std::string cluster_key(std::size_t k, Point at);

// A frame with ticks that holds the given points, and maps data to pixels.
class Axes {
 public:
  Axes(const std::vector<Point>& points, Point size, bool equal_units = false);

  Point pixel(Point data) const { return {x_.pixel(data.x), y_.pixel(data.y)}; }
  // The nearest pixel inside the frame.
  Point clamped(Point pixel) const;
  // How many times longer than those of `other` the axes are, at most.
  double stretch(const Axes& other) const;

  // Without ticks and titles.
  std::string draw_bare(const std::string& content) const;
  std::string draw(std::string_view x_title, std::string_view y_title, const std::string& content,
                   bool whole_x = false) const;
  // With the names of the columns, which lie at x = 1, 2, ..., in place of that axis's ticks.
  std::string draw_over_columns(const std::vector<std::string>& names, std::string_view title,
                                const std::string& content) const;

 private:
  struct Scale {
    double middle = 0;
    double reach = 1;  // half of the range
    double first_pixel = 0;
    double last_pixel = 0;

    double pixel(double value) const;
    std::vector<double> ticks(double smallest_step) const;
  };

  // The grid lines and numbers of the y axis.
  std::string y_ticks() const;

  Point size_;
  Scale x_, y_;
};

}  // namespace tool
