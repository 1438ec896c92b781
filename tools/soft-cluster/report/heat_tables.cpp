#include "report/heat_tables.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "messages.hpp"
#include "report/plots.hpp"
#include "report/svg.hpp"

namespace tool {
namespace {

constexpr std::size_t columns_across = 19;  // fit the page's width

struct HeatCell {
  std::string text{};  // none leaves the cell out
  double shade = 0;    // from -1, blue, to 1, orange
};

struct HeatColumn {
  std::string title;
  std::vector<HeatCell> cells{};  // of each cluster
  bool starts_group = false;
};

std::string heat_table(std::span<const HeatColumn> columns, const Clustering& result) {
  constexpr std::size_t longest_level = 7, longest_slanted = 24;
  constexpr double cell_width = 48, row_height = 24, key_width = 46, gap = 6, rise = 4.5;
  std::size_t longest = 0;
  for (const HeatColumn& column : columns) longest = std::max(longest, column.title.size());
  const bool is_slanted = longest > longest_level;
  const double head = 22 + (is_slanted ? rise * std::min(longest, longest_slanted + 3) : 0);
  const std::vector<std::size_t> clusters = shown_clusters(result);
  std::string content;
  for (std::size_t r = 0; r < clusters.size(); ++r) {
    content += cluster_key(clusters[r], {0, head + (r + 0.5) * row_height});
  }
  double left = key_width;
  for (const HeatColumn& column : columns) {
    if (column.starts_group && &column != columns.data()) left += gap;
    const double middle = left + cell_width / 2;
    const std::string slant = concat("transform='rotate(-40 ", middle, ' ', head - 10, ")'");
    content += svg_text({middle, head - 10}, is_slanted ? "start" : "middle",
                        printable(column.title, longest_slanted), is_slanted ? slant : "");
    for (std::size_t r = 0; r < clusters.size(); ++r) {
      const auto& [text, shade] = column.cells[clusters[r]];
      if (text.empty()) continue;
      const double top = head + r * row_height, strength = std::min(1.0, std::abs(shade));
      const std::string fill = concat("fill='", shade < 0 ? "#4393c3" : "#e08214", "' opacity='",
                                      rounded(0.05 + 0.85 * strength, 2), '\'');
      content += svg_box({left, top}, {cell_width - 1, row_height - 1}, fill, column.title);
      content += svg_text({middle, top + row_height / 2}, "middle", text, "class='cell'");
    }
    left += cell_width;
  }
  return svg(left + (is_slanted ? head - 30 : 0), head + clusters.size() * row_height,
             "a table of the clusters", content);
}

// As many tables as the columns need, one below the other.
std::string heat_tables(std::span<const HeatColumn> columns, const Clustering& result) {
  std::string html;
  for (std::size_t first = 0; first < columns.size(); first += columns_across) {
    html += heat_table(columns.subspan(first, std::min(columns_across, columns.size() - first)),
                       result);
  }
  return html;
}

// `spread` is the difference from `usual` that gets half of the full shade.
HeatColumn column_of_means(std::string title, const std::vector<Mean>& means, double usual,
                           double spread) {
  HeatColumn column{std::move(title)};
  // A tenth of the spread is the least difference worth a digit.
  const double step = std::pow(10, std::floor(std::log10(spread / 10)));
  for (const Mean& mean : means) {
    const double value = step > 0 ? std::round(mean.value / step) * step + 0.0 : mean.value;
    column.cells.push_back({mean.count > 0 ? rounded(value, 6) : "",
                            step > 0 ? (mean.value - usual) / spread / 2 : 0});
  }
  return column;
}

// The objects of each level in each cluster.
struct CrossTable {
  std::vector<std::vector<double>> counts;  // [level][cluster]
  std::vector<double> of_level, of_cluster;

  CrossTable(const Factor& factor, const Clustering& result, std::size_t most_levels)
      : counts(factor.levels.size()),
        of_level(factor.levels.size()),
        of_cluster(result.n_clusters()) {
    for (const int code : factor.codes) {
      if (code != Factor::missing) ++of_level[code];
    }
    for (const std::size_t level : largest(of_level, most_levels))
      counts[level].resize(result.n_clusters());
    for (std::size_t i = 0; i < factor.codes.size(); ++i) {
      const int code = factor.codes[i], k = result.labels[i];
      if (code == Factor::missing || k == Clustering::no_cluster) continue;
      ++of_cluster[k];
      if (!counts[code].empty()) ++counts[code][k];
    }
  }
};

}  // namespace

std::string feature_means(const Dataset& data, const Clustering& result) {
  std::vector<HeatColumn> columns;
  std::vector<double> contrasts;
  for (std::size_t j = 0; j < data.values.columns; ++j) {
    if (data.is_categorical(j)) continue;
    std::vector<Mean> means(result.n_clusters());
    Mean overall;
    const auto counts = [&](std::size_t i) {
      return result.labels[i] != Clustering::no_cluster && !result.is_outlier(i);
    };
    for (std::size_t i = 0; i < data.n_objects; ++i) {
      if (!counts(i)) continue;
      means[result.labels[i]].add(data.values(i, j));
      overall.add(data.values(i, j));
    }
    long double squares = 0;
    for (std::size_t i = 0; i < data.n_objects; ++i) {
      const long double step = data.values(i, j) - overall.value;
      if (counts(i) && !std::isnan(step)) squares += step * step;
    }
    const auto deviation = static_cast<double>(std::sqrt(squares / overall.count));
    columns.push_back(column_of_means(data.columns[j], means, overall.value, deviation));
    double& contrast = contrasts.emplace_back();
    for (std::size_t k = 0; k < means.size(); ++k) {
      if (means[k].count > 0) contrast += means[k].count * std::abs(columns.back().cells[k].shade);
    }
  }
  std::vector<HeatColumn> shown;
  for (const std::size_t c : largest(contrasts, columns_across)) shown.push_back(columns[c]);
  return heat_tables(shown, result);
}

std::string dissimilarity_means(const Dataset& data, const Clustering& result,
                                const std::vector<std::size_t>& sample) {
  const std::vector<std::size_t> clusters = shown_clusters(result);
  std::vector<std::vector<Mean>> means(clusters.size(), std::vector<Mean>(result.n_clusters()));
  Mean overall;
  for (std::size_t c = 0; c < clusters.size(); ++c) {
    for (const std::size_t i : sample) {
      if (result.labels[i] != static_cast<int>(clusters[c])) continue;
      for (const std::size_t j : sample) {
        const double d = i == j ? std::nan("") : data.dissimilarity(i, j);
        means[c][result.labels[j]].add(d);
        overall.add(d);
      }
    }
  }
  std::vector<HeatColumn> columns;
  for (std::size_t c = 0; c < clusters.size(); ++c) {
    columns.push_back(
        column_of_means(std::to_string(clusters[c]), means[c], overall.value, overall.value / 3));
  }
  return heat_tables(columns, result);
}

std::string category_shares(const Dataset& data, const Clustering& result) {
  constexpr std::size_t most_levels = 8, most_columns = 5 * columns_across;
  std::vector<HeatColumn> columns;
  for (const Factor& factor : data.factors) {
    if (columns.size() >= most_columns) break;
    const CrossTable table(factor, result, most_levels);
    const double total = std::accumulate(table.of_cluster.begin(), table.of_cluster.end(), 0.0);
    // Of two levels, the second says it all.
    const std::size_t first = factor.levels.size() == 2, before = columns.size();
    for (std::size_t level = first; level < factor.levels.size(); ++level) {
      if (table.counts[level].empty()) continue;
      columns.push_back({factor.name + ": " + factor.levels[level], {}, columns.size() == before});
      for (std::size_t k = 0; k < result.n_clusters(); ++k) {
        const double share = table.counts[level][k] / table.of_cluster[k];
        columns.back().cells.push_back(
            {table.of_cluster[k] > 0 ? concat(std::round(100 * share), '%') : "",
             1.5 * (share - table.of_level[level] / total)});
      }
    }
  }
  return heat_tables(columns, result);
}

std::string class_counts(const Factor& classes, const Clustering& result) {
  const CrossTable table(classes, result, 2 * columns_across);
  std::vector<HeatColumn> columns;
  for (std::size_t level = 0; level < classes.levels.size(); ++level) {
    if (table.counts[level].empty()) continue;
    columns.push_back({classes.levels[level]});
    for (const double count : table.counts[level]) {
      columns.back().cells.push_back(
          {std::to_string(std::llround(count)), count / table.of_level[level]});
    }
  }
  return heat_tables(columns, result);
}

}  // namespace tool
