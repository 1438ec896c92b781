#include "report/heat_tables.hpp"

#include <algorithm>
#include <cmath>
#include <soft_clustering/metrics/profiles.hpp>
#include <span>

#include "input/numbers_source.hpp"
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
HeatColumn column_of_means(std::string title, const Eigen::VectorXd& means, double usual,
                           double spread) {
  HeatColumn column{std::move(title)};
  // A tenth of the spread is the least difference worth a digit.
  const double step = std::pow(10, std::floor(std::log10(spread / 10)));
  for (const double mean : means) {
    const double value = step > 0 ? std::round(mean / step) * step + 0.0 : mean;
    column.cells.push_back(
        {std::isnan(mean) ? "" : rounded(value, 6), step > 0 ? (mean - usual) / spread / 2 : 0});
  }
  return column;
}

sc::CategoryCounts cross_table(const Factor& factor, const Clustering& result,
                               std::size_t most_levels) {
  return sc::count_categories(factor.codes, result.labels, result.n_clusters(), most_levels);
}

}  // namespace

std::string feature_means(const Dataset& data, const Clustering& result) {
  std::vector<int> inliers = result.labels;
  for (const std::size_t i : result.outliers) inliers[i] = Clustering::no_cluster;
  const auto [means, counts, overall, deviations] =
      sc::profile_clusters(NumbersSource(data.values), inliers, result.n_clusters());
  std::vector<HeatColumn> columns;
  std::vector<double> contrasts;
  for (std::size_t j = 0; j < data.values.columns; ++j) {
    if (data.is_categorical(j)) continue;
    columns.push_back(column_of_means(data.columns[j], means.col(j), overall[j], deviations[j]));
    double& contrast = contrasts.emplace_back();
    for (std::size_t k = 0; k < result.n_clusters(); ++k) {
      if (counts(k, j) > 0) contrast += counts(k, j) * std::abs(columns.back().cells[k].shade);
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
    Eigen::VectorXd values(result.n_clusters());
    for (std::size_t k = 0; k < result.n_clusters(); ++k) values[k] = means[c][k].value;
    columns.push_back(
        column_of_means(std::to_string(clusters[c]), values, overall.value, overall.value / 3));
  }
  return heat_tables(columns, result);
}

std::string category_shares(const Dataset& data, const Clustering& result) {
  constexpr std::size_t most_levels = 8, most_columns = 5 * columns_across;
  std::vector<HeatColumn> columns;
  for (const Factor& factor : data.factors) {
    if (columns.size() >= most_columns) break;
    const sc::CategoryCounts table = cross_table(factor, result, most_levels);
    const Eigen::MatrixXd shares = table.shares();
    // Of two levels, the second says it all.
    const sc::Index first = factor.levels.size() == 2;
    for (sc::Index c = first; c < shares.cols(); ++c) {
      columns.push_back({factor.name + ": " + factor.levels[table.categories[c]], {}, c == first});
      const double usual = table.counts.col(c).sum() / table.totals.sum();
      for (const double share : shares.col(c)) {
        columns.back().cells.push_back(
            {std::isnan(share) ? "" : concat(std::round(100 * share), '%'), 1.5 * (share - usual)});
      }
    }
  }
  return heat_tables(columns, result);
}

std::string class_counts(const Factor& classes, const Clustering& result) {
  const sc::CategoryCounts table = cross_table(classes, result, 2 * columns_across);
  std::vector<HeatColumn> columns;
  for (sc::Index c = 0; c < table.counts.cols(); ++c) {
    columns.push_back({classes.levels[table.categories[c]]});
    const double total = std::max(table.counts.col(c).sum(), 1.0);
    for (const double count : table.counts.col(c)) {
      columns.back().cells.push_back({std::to_string(std::llround(count)), count / total});
    }
  }
  return heat_tables(columns, result);
}

}  // namespace tool
