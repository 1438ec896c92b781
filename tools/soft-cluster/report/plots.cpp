#include "report/plots.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "input/standardize.hpp"
#include "messages.hpp"
#include "report/svg.hpp"

namespace tool {
namespace {

constexpr std::size_t most_clusters = 40, most_features = 20;
constexpr double row_height = 24, key_width = 46;
constexpr Point half_page{500, 340};

// The indices of the `count` largest scores, in their own order.
template <class Score>
std::vector<std::size_t> largest(const std::vector<Score>& scores, std::size_t count) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return scores[a] > scores[b]; });
  order.resize(std::min(count, order.size()));
  std::sort(order.begin(), order.end());
  return order;
}

// NaN until it has a value.
struct Mean {
  double value = std::nan("");
  double count = 0;

  void add(double x) {
    if (std::isnan(x)) return;
    value = ++count == 1 ? x : value + (x - value) / count;
  }
};

// A cluster's marker and number, at the start of a row.
std::string cluster_key(std::size_t k, double top) {
  const double y = top + row_height / 2;
  return cluster_marker(k, {8, y}, 5.5) + svg_text({20, y}, "start", std::to_string(k));
}

struct ProfileColumn {
  std::string title;
  std::vector<Mean> means;  // of each cluster
  double usual = 0;
  double spread = 1;  // the difference from `usual` that gets half of the full shade
};

std::string profile_plot(const std::vector<ProfileColumn>& columns, const Clustering& result) {
  std::size_t longest = 0;
  for (const ProfileColumn& column : columns) longest = std::max(longest, column.title.size());
  constexpr double cell_width = 50;
  const bool is_slanted = longest > 7;
  const double head = is_slanted ? 20 + 4.5 * std::min<std::size_t>(longest, 27) : 22;
  const std::vector<std::size_t> clusters = shown_clusters(result);
  std::string content;
  for (std::size_t r = 0; r < clusters.size(); ++r) {
    content += cluster_key(clusters[r], head + r * row_height);
  }
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const ProfileColumn& column = columns[c];
    const double left = key_width + c * cell_width, middle = left + cell_width / 2;
    const std::string slant = concat("transform='rotate(-40 ", middle, ' ', head - 10, ")'");
    content += svg_text({middle, head - 10}, is_slanted ? "start" : "middle",
                        printable(column.title, 24), is_slanted ? slant : "");
    for (std::size_t r = 0; r < clusters.size(); ++r) {
      const double mean = column.means[clusters[r]].value, top = head + r * row_height;
      if (std::isnan(mean)) continue;
      const double shade = std::min(std::abs(mean - column.usual) / column.spread / 2, 1.0);
      const std::string fill = concat("fill='", mean < column.usual ? "#4393c3" : "#e08214",
                                      "' opacity='", rounded(0.05 + 0.85 * shade, 2), '\'');
      content += svg_box({left, top}, {cell_width - 1, row_height - 1}, fill, column.title);
      content += svg_text({middle, top + row_height / 2}, "middle", rounded(mean), "class='cell'");
    }
  }
  return svg(key_width + columns.size() * cell_width + (is_slanted ? head : 0),
             head + clusters.size() * row_height, "cluster profiles", content);
}

}  // namespace

std::vector<std::size_t> shown_clusters(const Clustering& result) {
  return largest(result.sizes(), most_clusters);
}

std::string map_plot(const Dataset& data, const Clustering& result,
                     const std::vector<std::size_t>& sample, const Projection& map) {
  const bool is_projected = data.form != Form::features || data.values.columns > 2;
  const Axes axes(map.points, {660, 470}, is_projected);
  const double radius = sample.size() > 1500 ? 2.2 : sample.size() > 300 ? 3 : 4;
  std::vector<Mean> x(result.n_clusters()), y = x;
  std::string content;
  for (std::size_t s = 0; s < sample.size(); ++s) {
    const std::size_t i = sample[s], k = result.labels[i];
    const Point at = axes.pixel(map.points[s]);
    if (!std::isfinite(at.x + at.y)) continue;
    const std::string tooltip =
        concat(printable(data.name(i), 40), ": ", rounded(result.memberships(i, k), 2), " in ", k);
    content += cluster_marker(k, at, radius, 0.15 + 0.85 * result.certainty(i), tooltip);
    x[k].add(at.x);
    y[k].add(at.y);
  }
  for (const std::size_t k : shown_clusters(result)) {
    if (x[k].count == 0) continue;
    content += svg_text({x[k].value, y[k].value}, "middle", std::to_string(k), "class='tag'");
  }
  return axes.draw(map.x_title, map.y_title, content);
}

std::string sizes_plot(const Clustering& result) {
  const std::vector<std::uint64_t> sizes = result.sizes();
  const double unit = 200.0 / *std::max_element(sizes.begin(), sizes.end());
  std::string content;
  double top = 0;
  for (const std::size_t k : shown_clusters(result)) {
    const std::string share = rounded(100.0 * sizes[k] / result.labels.size(), 3);
    const std::string text = concat(sizes[k], " (", share, "%)");
    content += cluster_key(k, top);
    content += svg_box({key_width, top + 4}, {unit * sizes[k], row_height - 8},
                       concat("fill='", cluster_colour(k), '\''), text);
    content += svg_text({key_width + unit * sizes[k] + 6, top + row_height / 2}, "start", text);
    top += row_height;
  }
  return svg(360, top, "cluster sizes", content);
}

std::string feature_profiles(const Dataset& data, const Clustering& result) {
  const Moments moments(data.values);
  const std::vector<double> scale = moments.scale();
  std::vector<ProfileColumn> columns;
  for (std::size_t j = 0; j < scale.size(); ++j) {
    columns.push_back(
        {data.columns[j], std::vector<Mean>(result.n_clusters()), moments.mean[j], scale[j]});
  }
  for (std::size_t i = 0; i < data.n_objects; ++i) {
    for (std::size_t j = 0; j < scale.size(); ++j) {
      columns[j].means[result.labels[i]].add(data.values(i, j));
    }
  }
  std::vector<double> contrast(columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j) {
    for (const Mean& mean : columns[j].means) {
      if (mean.count == 0) continue;
      contrast[j] += mean.count * std::pow((mean.value - moments.mean[j]) / scale[j], 2);
    }
  }
  std::vector<ProfileColumn> shown;
  for (const std::size_t j : largest(contrast, most_features)) shown.push_back(columns[j]);
  return profile_plot(shown, result);
}

std::string dissimilarity_profiles(const Dataset& data, const Clustering& result,
                                   const std::vector<std::size_t>& sample) {
  std::vector<ProfileColumn> columns;
  Mean overall;
  for (const std::size_t k : shown_clusters(result)) {
    ProfileColumn column{std::to_string(k), std::vector<Mean>(result.n_clusters())};
    for (const std::size_t i : sample) {
      if (result.labels[i] != static_cast<int>(k)) continue;
      for (const std::size_t j : sample) {
        const double d = i == j ? std::nan("") : data.dissimilarity(i, j);
        column.means[result.labels[j]].add(d);
        overall.add(d);
      }
    }
    columns.push_back(std::move(column));
  }
  for (ProfileColumn& column : columns) {
    column.usual = overall.value;
    if (overall.value > 0) column.spread = overall.value / 3;
  }
  return profile_plot(columns, result);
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
    line += concat(at.x, ',', at.y, ' ');
    dots += cluster_marker(is_chosen ? 5 : 0, at, is_chosen ? 8 : 4, 1,
                           concat("K = ", score.x, ": ", rounded(score.y)));
  }
  return axes.draw("number of clusters", result.scan.header[1],
                   concat("<polyline fill='none' stroke='#0072b2' points='", line, "'/>", dots),
                   true);
}

}  // namespace tool
