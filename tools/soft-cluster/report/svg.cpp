#include "report/svg.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>

#include "messages.hpp"

namespace tool {
namespace {

std::string pixels(double value) {
  return concat(std::round(10 * value) / 10);
}

}  // namespace

std::string escaped(std::string_view text, std::size_t longest) {
  std::string safe;
  for (const char c : printable(text, longest)) {
    const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    safe += is_markup ? concat("&#", int{c}, ';') : std::string(1, c);
  }
  return safe;
}

std::string rounded(double value, int digits) {
  const bool is_long = std::abs(value) >= std::pow(10, digits) - 0.5 && std::abs(value) < 1e6;
  return is_long ? concat(std::round(value)) : concat(std::setprecision(digits), value);
}

std::string svg(double width, double height, std::string_view title, const std::string& content) {
  return concat("<svg viewBox='0 0 ", width, ' ', height, "' width='", width,
                "' role='img' aria-label='", escaped(title), "'>", content, "</svg>\n");
}

std::string svg_text(Point at, std::string_view anchor, std::string_view text,
                     std::string_view attributes) {
  return concat("<text x='", pixels(at.x), "' y='", pixels(at.y), "' text-anchor='", anchor, "' ",
                attributes, '>', escaped(text), "</text>");
}

std::string svg_box(Point corner, Point size, std::string_view attributes,
                    const std::string& tooltip) {
  return concat("<rect x='", pixels(corner.x), "' y='", pixels(corner.y), "' width='",
                pixels(size.x), "' height='", pixels(size.y), "' ", attributes, "><title>",
                escaped(tooltip), "</title></rect>");
}

std::string_view cluster_colour(std::size_t k) {
  // The palette of Okabe and Ito, with its yellow darkened to show on white.
  constexpr std::array colours{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                               "#56b4e9", "#d55e00", "#222222", "#c9bb1e"};
  return colours[k % colours.size()];
}

std::string cluster_marker(std::size_t k, Point at, double radius, double opacity,
                           const std::string& tooltip) {
  constexpr std::array shapes{"M-1 0a1 1 0 102 0a1 1 0 10-2 0",
                              "M0-1.3 1.2.9h-2.4z",
                              "M-.9-.9h1.8v1.8h-1.8z",
                              "M0-1.3 1.2 0 0 1.3-1.2 0z",
                              "M0 1.3 1.2-.9h-2.4z",
                              "M-.4-1.2h.8v.8h.8v.8h-.8v.8h-.8v-.8h-.8v-.8h.8z",
                              "M1.3 0-.9 1.2v-2.4z"};
  return concat("<path transform='translate(", pixels(at.x), ' ', pixels(at.y), ")scale(", radius,
                ")' d='", shapes[k % shapes.size()], "' fill='", cluster_colour(k), "' opacity='",
                rounded(opacity, 2), "'><title>", escaped(tooltip), "</title></path>");
}

std::string cluster_key(std::size_t k, Point at) {
  return cluster_marker(k, {at.x + 8, at.y}, 5.5) +
         svg_text({at.x + 20, at.y}, "start", std::to_string(k));
}

double Axes::Scale::pixel(double value) const {
  return std::lerp(first_pixel, last_pixel, 0.5 + (value - middle) / reach / 2);
}

std::vector<double> Axes::Scale::ticks(double smallest_step) const {
  const double wanted = reach * std::min(110 / std::abs(last_pixel - first_pixel), 0.4);
  const double power = std::pow(10, std::floor(std::log10(wanted)));
  const double factor = wanted <= 2 * power ? 2 : wanted <= 5 * power ? 5 : 10;
  const double step = std::max(factor * power, smallest_step);
  std::vector<double> values;
  for (int i = 0; i < 20; ++i) {
    const double value = (std::ceil((middle - reach) / step) + i) * step;
    if (value <= middle + reach) values.push_back(value);
  }
  return values;
}

Axes::Axes(const std::vector<Point>& points, Point size, bool equal_units)
    : size_(size), x_{0, 1, std::min(64.0, size.x / 8), size.x - 16}, y_{0, 1, size.y - 44, 10} {
  for (const auto& [scale, coordinate] : {std::pair(&x_, &Point::x), std::pair(&y_, &Point::y)}) {
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (const Point& point : points) {
      low = std::min(low, point.*coordinate);
      high = std::max(high, point.*coordinate);
    }
    if (low > high) continue;
    scale->middle = low / 2 + high / 2;
    scale->reach = low < high ? 1.08 * (high / 2 - low / 2) : equal_units ? 0 : 1;
  }
  if (!equal_units) return;
  const double aspect = (x_.last_pixel - x_.first_pixel) / (y_.first_pixel - y_.last_pixel);
  y_.reach = x_.reach + y_.reach > 0 ? std::max(y_.reach, x_.reach / aspect) : 1;
  x_.reach = y_.reach * aspect;
}

Point Axes::clamped(Point pixel) const {
  return {std::clamp(pixel.x, x_.first_pixel, x_.last_pixel),
          std::clamp(pixel.y, y_.last_pixel, y_.first_pixel)};
}

double Axes::stretch(const Axes& other) const {
  return std::max(x_.reach / other.x_.reach, y_.reach / other.y_.reach);
}

std::string Axes::y_ticks() const {
  std::string grid, labels;
  for (const double y : y_.ticks(0)) {
    grid += concat('M', x_.first_pixel, ' ', pixels(y_.pixel(y)), 'H', x_.last_pixel);
    labels += svg_text({x_.first_pixel - 6, y_.pixel(y)}, "end", rounded(y, 5));
  }
  return concat("<path stroke='#e6e8eb' d='", grid, "'/>", labels);
}

std::string Axes::draw_bare(const std::string& content) const {
  const std::string frame =
      concat("<path fill='none' stroke='#e6e8eb' d='M", x_.first_pixel, ' ', y_.first_pixel, 'H',
             x_.last_pixel, 'V', y_.last_pixel, 'H', x_.first_pixel, "z'/>");
  return svg(size_.x, size_.y, "a map of the objects", frame + content);
}

std::string Axes::draw(std::string_view x_title, std::string_view y_title,
                       const std::string& content, bool whole_x) const {
  std::string grid, labels;
  for (const double x : x_.ticks(whole_x ? 1 : 0)) {
    grid += concat('M', pixels(x_.pixel(x)), ' ', y_.first_pixel, 'V', y_.last_pixel);
    labels += svg_text({x_.pixel(x), y_.first_pixel + 14}, "middle", rounded(x, 5));
  }
  const Point middle = pixel({x_.middle, y_.middle});
  labels += svg_text({middle.x, size_.y - 10}, "middle", printable(x_title));
  labels += svg_text({-middle.y, 9}, "middle", printable(y_title), "transform='rotate(-90)'");
  return svg(size_.x, size_.y, concat(y_title, " against ", x_title),
             concat("<path stroke='#e6e8eb' d='", grid, "'/>", y_ticks(), labels, content));
}

std::string Axes::draw_over_columns(const std::vector<std::string>& names, std::string_view title,
                                    const std::string& content) const {
  constexpr std::size_t longest_name = 12;
  constexpr double line_height = 12, letter_width = 6.5;
  const double top = y_.first_pixel + 4;
  const auto stride =
      static_cast<std::size_t>(std::ceil(line_height / (x_.pixel(2) - x_.pixel(1))));
  std::string labels;
  double bottom = top;
  for (std::size_t j = 0; j < names.size(); j += stride) {
    const std::string name = printable(names[j], longest_name);
    labels += svg_text({-top, x_.pixel(j + 1.0)}, "end", name, "transform='rotate(-90)'");
    bottom = std::max(bottom, top + letter_width * name.size());
  }
  labels += svg_text({x_.pixel(x_.middle), bottom + line_height}, "middle", title);
  return svg(size_.x, bottom + 2.5 * line_height, title, y_ticks() + labels + content);
}

}  // namespace tool
