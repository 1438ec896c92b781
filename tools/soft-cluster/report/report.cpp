#include "report/report.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "messages.hpp"
#include "output/summary.hpp"
#include "report/heat_tables.hpp"
#include "report/plots.hpp"
#include "report/svg.hpp"

namespace tool {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 14px/1.45 system-ui, sans-serif; color: #1c2128; background: #fff;
       max-width: 1100px; margin: 24px auto; padding: 0 16px; overflow-wrap: anywhere; }
main, .row { display: flex; flex-wrap: wrap; gap: 20px 36px; }
section { max-width: 100%; } .row { width: 100%; } .side { flex: 1 1 340px; }
h1 { font-size: 22px; margin: 0 0 16px; } h2 { font-size: 16px; margin: 0; }
p { color: #57606a; margin: 2px 0 8px; width: 0; min-width: 100%; }
section { min-width: min(300px, 100%); }
table { border-collapse: collapse; margin: 6px 0 16px; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: 2px 14px 2px 0;
         border-bottom: 1px solid #e6e8eb; }
th { font-weight: 500; color: #57606a; white-space: nowrap; }
svg { max-width: 100%; height: auto; }
text { font-size: 12px; fill: #57606a; dominant-baseline: central; pointer-events: none; }
.cell { font-size: 11px; fill: #1c2128; }
.name { fill: #1c2128; stroke: #fff; stroke-width: 3px; paint-order: stroke; }
.ring { fill: none; stroke: #1c2128; pointer-events: none; }
td svg { vertical-align: middle; max-width: none; } section > svg { vertical-align: top; }
.tag { font-size: 16px; font-weight: 700; fill: #1c2128; stroke: #fff; stroke-width: 4px;
       paint-order: stroke; }
</style>
)";

std::string section(std::string_view title, std::string_view caption, const std::string& body) {
  if (body.empty()) return "";
  return concat("<section><h2>", title, "</h2><p>", caption, "</p>\n", body, "</section>\n");
}

std::string table_row(std::string_view tag, const std::vector<std::string>& cells) {
  std::string row = "<tr>";
  for (const std::string& cell : cells)
    row += concat('<', tag, '>', escaped(cell, 60), "</", tag, '>');
  return row + "</tr>\n";
}

std::string summary_table(const Clustering& result) {
  std::string html = "<table>";
  for (const Fact& fact : result.facts) {
    if (fact.key == "cluster_sizes") continue;  // they have a table
    html += concat("<tr><th>", title_of(fact), "</th><td>", escaped(text_of(fact), 600),
                   "</td></tr>\n");
  }
  html += "</table>";
  for (const std::string& note : result.notes) html += concat("<p>", escaped(note, 600), "</p>");
  return html;
}

std::string clusters_table(const Dataset& data, const Clustering& result) {
  constexpr double longest_bar = 120, height = 20;
  const std::vector<std::uint64_t> sizes = result.sizes();
  const double unit =
      longest_bar / std::max<std::uint64_t>(*std::max_element(sizes.begin(), sizes.end()), 1);
  const bool has_typical = !result.representatives.empty();
  std::string html =
      "<table>" + table_row("th", {"cluster", "objects", has_typical ? "most typical" : ""});
  for (const std::size_t k : shown_clusters(result)) {
    const std::string size =
        concat(sizes[k], " (", rounded(100.0 * sizes[k] / result.labels.size(), 2), "%)");
    const std::string bar = svg_box({0, 3}, {unit * sizes[k], height - 6},
                                    concat("fill='", cluster_colour(k), '\''), size) +
                            svg_text({unit * sizes[k] + 6, height / 2}, "start", size);
    html +=
        concat("<tr><td>", svg(46, height, "cluster", cluster_key(k, {0, height / 2})), "</td><td>",
               svg(longest_bar + 100, height, "size", bar), "</td><td>",
               has_typical ? escaped(listed(data.names_of(result.representatives[k])), 400) : "",
               "</td></tr>\n");
  }
  return html + "</table>";
}

std::vector<std::size_t> least_certain(const Clustering& result, std::size_t count) {
  std::priority_queue<std::pair<double, std::size_t>> kept;
  for (std::size_t i = 0; i < result.labels.size(); ++i) {
    if (result.labels[i] == Clustering::no_cluster) continue;
    kept.emplace(result.certainty(i), i);
    if (kept.size() > count) kept.pop();
  }
  std::vector<std::size_t> objects(kept.size());
  for (; !kept.empty(); kept.pop()) objects[kept.size() - 1] = kept.top().second;
  return objects;
}

std::string doubts_table(const Dataset& data, const Clustering& result) {
  std::vector<std::string> header{"name", "cluster", "next best"};
  std::vector<ResultColumn> extras;
  for (const ResultColumn& column : result.details) {
    if (column.is_of_clusters()) continue;
    extras.push_back(column);
    header.push_back(column.name);
  }
  std::string html = "<table>" + table_row("th", header);
  for (const std::size_t i : least_certain(result, 12)) {
    const std::size_t best = result.labels[i];
    std::size_t next = best == 0;
    for (std::size_t k = next; k < result.n_clusters(); ++k) {
      if (k != best && result.memberships(i, k) > result.memberships(i, next)) next = k;
    }
    const auto share = [&](std::size_t k) {
      return concat(k, " (", rounded(result.memberships(i, k), 2), ')');
    };
    std::vector<std::string> cells{data.name(i), share(best), share(next)};
    for (const ResultColumn& column : extras)
      cells.push_back(concat(std::round(100 * column[i]) / 100));
    html += table_row("td", cells);
  }
  return html + "</table>";
}

std::string map_caption(const Clustering& result, const Projection& map) {
  std::string caption = map.method + " The fainter an object, the less certain its cluster.";
  if (!result.outliers.empty())
    caption += " Outliers have a ring; those beyond the frame sit on its edge.";
  const std::vector<std::uint64_t> sizes = result.sizes();
  if (map.sample.size() < std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0})) {
    caption += concat(" A sample of ", map.sample.size(), " of the ", result.labels.size(),
                      " objects, in which small clusters have more than their share.");
  }
  return caption;
}

// What the clusters are.
std::string cluster_sections(const ReportInput& input, const Projection& map) {
  const auto& [data, clustered, metric, has_profiles, result] = input;
  const std::size_t n_shown = shown_clusters(result).size();
  std::string html;
  if (has_profiles) {
    html +=
        section("Profile curves", "Rows with mean 0 and variance 1. The thick curve is their mean.",
                profile_plots(input));
  }
  html += section("Cluster sizes",
                  n_shown < result.n_clusters() ? concat("The ", n_shown, " largest clusters.")
                                                : "Each object counts for its best cluster.",
                  clusters_table(data, result));
  if (!data.labels.codes.empty()) {
    html += section("Clusters against the labels", "The objects of each class in each cluster.",
                    class_counts(data.labels, result));
  }
  html += data.form == Form::features
              ? section("Cluster profiles",
                        "Means of the features that differ most, in the input's units and without "
                        "outliers: orange above the overall mean, blue below.",
                        feature_means(data, result))
              : section("Cluster profiles", "Mean dissimilarities: blue is near.",
                        dissimilarity_means(data, result, map.sample));
  return html +
         section("Columns of text",
                 "Each category's share of a cluster: orange above its share of all, blue below.",
                 category_shares(data, result));
}

}  // namespace

std::string report_html(const std::string& title, const ReportInput& input) {
  const Dataset& data = input.data;
  const Clustering& result = input.result;
  const Projection map = project(input);
  const std::string heading = concat(result.method, ": ", escaped(title));
  std::string html =
      concat(head, "<title>", heading, "</title></head><body><h1>", heading, "</h1>");
  html += "<main><div class='row'>" +
          section("Objects", map_caption(result, map), map_plot(data, result, map));
  html += "<div class='side'>" + section("Summary", "", summary_table(result)) + "</div></div>";
  html += cluster_sections(input, map);
  if (result.n_clusters() > 1) {
    html += section("Least certain objects", "Memberships are in brackets.",
                    doubts_table(data, result));
  }
  if (!result.shepard.empty()) {
    html +=
        section("Shepard diagram", "Each dot is a pair of objects. A perfect fit lies on the line.",
                shepard_plot(result));
  }
  if (!result.scan.rows.empty() && !std::isnan(result.scan.rows[0][1])) {
    html += section("Number of clusters",
                    "Higher is better. The cross marks the choice, and large dots the runners-up.",
                    scan_plot(result));
  }
  return html + "</main></body></html>\n";
}

}  // namespace tool
