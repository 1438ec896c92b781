#include "report/plots.hpp"

#include <span>

#include "messages.hpp"
#include "report/svg.hpp"

namespace tool {
namespace {

constexpr Point half_page{500, 340};

// The points that the frame must hold: all, unless outliers would leave the rest a small corner.
std::vector<Point> framed_points(const Clustering& result, const Projection& map) {
  constexpr double most_stretch = 2;
  std::vector<Point> inliers;
  for (std::size_t s = 0; s < map.sample.size(); ++s) {
    if (!result.is_outlier(map.sample[s])) inliers.push_back(map.points[s]);
  }
  const Axes all(map.points, half_page), some(inliers, half_page);
  return !inliers.empty() && all.stretch(some) > most_stretch ? inliers : map.points;
}

// Each cluster's number where most of its objects are, which for a ring is not the middle.
std::string cluster_tags(const Clustering& result, const Projection& map, const Axes& axes) {
  constexpr double reach = 40, tag_size = 14;  // pixels
  std::string tags;
  for (const std::size_t k : shown_clusters(result)) {
    std::vector<Point> members;
    for (std::size_t s = 0; s < map.sample.size(); ++s) {
      const Point at = axes.pixel(map.points[s]);
      const std::size_t i = map.sample[s];
      if (result.labels[i] != static_cast<int>(k) || result.is_outlier(i) ||
          !std::isfinite(at.x + at.y))
        continue;
      members.push_back(at);
    }
    if (members.empty()) continue;
    std::vector<double> crowds;
    for (const Point a : members) {
      double& crowd = crowds.emplace_back();
      for (const Point b : members)
        crowd += std::max(0.0, reach * reach - std::pow(a.x - b.x, 2) - std::pow(a.y - b.y, 2));
    }
    Point at = members[largest(crowds, 1)[0]];
    const auto is_hidden = [&](Point p) { return std::hypot(p.x - at.x, p.y - at.y) < tag_size; };
    if (2 * std::count_if(members.begin(), members.end(), is_hidden) > std::ssize(members))
      at.y -= tag_size;
    tags += svg_text(at, "middle", std::to_string(k), "class='tag'");
  }
  return tags;
}

// From pale yellow for 0 through red to dark violet for 1, so that lightness alone tells.
std::string membership_colour(double u) {
  return concat("hsl(", std::round(55 - 135 * u), ",80%,", std::round(78 - 52 * u), "%)");
}

std::string membership_key() {
  constexpr int steps = 20;
  std::string content = svg_text({0, 8}, "start", "membership 0");
  for (int s = 0; s <= steps; ++s) {
    const double u = 1.0 * s / steps;
    content += svg_box({90 + 7.0 * s, 2}, {7.5, 12}, concat("fill='", membership_colour(u), '\''),
                       rounded(u));
  }
  return svg(1000, 20, "the colours", content + svg_text({243, 8}, "start", "1"));
}

std::string curve(const Axes& axes, std::span<const double> heights, std::size_t stride,
                  std::string_view attributes) {
  std::string points;
  for (std::size_t j = 0; j < heights.size(); j += stride) {
    const Point at = axes.pixel({j + 1.0, heights[j]});
    if (!std::isnan(at.y)) points += concat(std::round(at.x), ',', std::round(at.y), ' ');
  }
  return concat("<polyline ", attributes, " points='", points, "'/>");
}

// The names of the columns as they were clustered, where more than two categories have one each.
std::vector<std::string> prepared_names(const Dataset& data) {
  const ModelColumns columns{.categories = data.categories};
  std::vector<std::string> names;
  for (std::size_t j = 0; j < data.columns.size(); ++j) {
    const std::size_t count = columns.n_prepared(j);
    for (std::size_t c = 0; c < count; ++c) {
      names.push_back(count == 1 ? data.columns[j] : data.categories[j][c]);
    }
  }
  return names;
}

}  // namespace

std::vector<std::size_t> shown_clusters(const Clustering& result) {
  constexpr std::size_t most_clusters = 40;
  return largest(result.sizes(), most_clusters);
}

std::string map_plot(const Dataset& data, const Clustering& result, const Projection& map) {
  constexpr std::size_t most_named = 5;
  constexpr Point size{660, 470};
  const Axes axes(framed_points(result, map), size, map.kind != Projection::features);
  const double radius = map.sample.size() > 1500 ? 2.2 : map.sample.size() > 300 ? 3 : 4;
  std::string content, rings;
  for (std::size_t s = 0; s < map.sample.size(); ++s) {
    const std::size_t i = map.sample[s], k = result.labels[i];
    const Point at = axes.clamped(axes.pixel(map.points[s]));
    if (!std::isfinite(at.x + at.y)) continue;
    const std::string name = printable(data.name(i), 40);
    content += cluster_marker(k, at, radius, 0.15 + 0.85 * result.certainty(i),
                              concat(name, ": ", rounded(result.top_membership(i), 2), " in ", k));
    if (!result.is_outlier(i)) continue;
    rings +=
        concat("<circle class='ring' cx='", at.x, "' cy='", at.y, "' r='", radius + 3.5, "'/>");
    if (result.outliers.size() > most_named) continue;
    const char* anchor = at.x < 0.25 * size.x ? "start" : at.x > 0.85 * size.x ? "end" : "middle";
    rings += svg_text({at.x, at.y + (at.y < size.y / 4 ? 17 : -17)}, anchor, name, "class='name'");
  }
  content += rings + cluster_tags(result, map, axes);
  return map.kind == Projection::neighbours ? axes.draw_bare(content)
                                            : axes.draw(map.x_title, map.y_title, content);
}

std::string profile_plots(const ReportInput& input) {
  constexpr std::size_t most_points = 50'000, most_curves = 3000, most_columns = 100;
  constexpr Point size{266, 200};
  const Clustering& result = input.result;
  const std::size_t d = input.clustered.columns, stride = (d - 1) / most_columns + 1;
  std::vector<std::size_t> sample =
      sample_objects(result, std::min(most_points * stride / d, most_curves));
  std::stable_sort(sample.begin(), sample.end(), [&](auto a, auto b) {  // the surest on top
    return result.top_membership(a) < result.top_membership(b);
  });
  const Numbers profiles = profiles_of(input.clustered, sample);
  std::vector<Point> corners;
  for (std::size_t s = 0; s < sample.size(); ++s) {
    for (std::size_t j = 0; j < d; ++j) corners.push_back({j + 1.0, profiles(s, j)});
  }
  const Axes axes(corners, size);
  const std::vector<std::uint64_t> sizes = result.sizes();
  const std::vector<std::string> names = prepared_names(input.data);
  std::string html = membership_key();
  for (const std::size_t k : shown_clusters(result)) {
    std::string curves;
    std::vector<double> heights(d);
    std::vector<Mean> means(d);
    for (std::size_t s = 0; s < sample.size(); ++s) {
      if (result.labels[sample[s]] != static_cast<int>(k)) continue;
      for (std::size_t j = 0; j < d; ++j) means[j].add(heights[j] = profiles(s, j));
      curves +=
          curve(axes, heights, stride,
                concat("stroke='", membership_colour(result.top_membership(sample[s])), '\''));
    }
    for (std::size_t j = 0; j < d; ++j) heights[j] = means[j].value;
    curves += curve(axes, heights, stride, "stroke='#fff' stroke-width='4'") +
              curve(axes, heights, stride, "stroke='#000' stroke-width='2'");
    html += axes.draw_over_columns(names, concat("cluster ", k, ": ", counted(sizes[k], "row")),
                                   "<g fill='none' stroke-width='.8'>" + curves + "</g>");
  }
  return html;
}

std::string shepard_plot(const Clustering& result) {
  const Axes axes({{0, 0}, {1, 1}}, half_page);
  std::string dots;
  for (const Point& pair : result.shepard) {
    const Point at = axes.pixel(pair);
    dots += concat("<circle cx='", std::round(at.x), "' cy='", std::round(at.y), "' r='1.6'/>");
  }
  const Point from = axes.pixel({0, 0}), to = axes.pixel({1, 1});
  return axes.draw(
      "scaled dissimilarity", "conflict",
      concat("<g fill='#0072b2' fill-opacity='.3'>", dots, "</g><path stroke='#222' d='M", from.x,
             ' ', from.y, 'L', to.x, ' ', to.y, "'/>"));
}

std::string scan_plot(const Clustering& result) {
  std::vector<Point> scores;
  for (const auto& row : result.scan.rows) {
    if (!std::isnan(row[1])) scores.push_back({row[0], row[1]});
  }
  const Axes axes(scores, half_page);
  std::string line, dots;
  for (const Point& score : scores) {
    const Point at = axes.pixel(score);
    const bool is_chosen = score.x == static_cast<double>(result.n_clusters());
    const auto& others = result.scan.runners_up;
    const bool is_runner_up = std::count(others.begin(), others.end(), std::llround(score.x)) > 0;
    line += concat(at.x, ',', at.y, ' ');
    dots += cluster_marker(is_chosen ? 5 : 0, at, is_chosen || is_runner_up ? 8 : 4, 1,
                           concat("K = ", score.x, ": ", rounded(score.y)));
  }
  return axes.draw("number of clusters", result.scan.header[1],
                   concat("<polyline fill='none' stroke='#0072b2' points='", line, "'/>", dots),
                   true);
}

}  // namespace tool
