#include "report/report.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "messages.hpp"
#include "output/text.hpp"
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
.tag { font-size: 16px; font-weight: 700; fill: #1c2128; stroke: #fff; stroke-width: 4px;
       paint-order: stroke; }
</style>
)";

std::string section(std::string_view title, std::string_view caption, const std::string& body) {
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
    if (fact.key == "cluster_sizes") continue;  // they have a plot
    html += concat("<tr><th>", title_of(fact), "</th><td>", escaped(text_of(fact), 600),
                   "</td></tr>\n");
  }
  html += "</table>";
  for (const std::string& note : result.notes) html += concat("<p>", escaped(note, 600), "</p>");
  return html;
}

std::vector<std::size_t> least_certain(const Clustering& result, std::size_t count) {
  std::priority_queue<std::pair<double, std::size_t>> kept;
  for (std::size_t i = 0; i < result.labels.size(); ++i) {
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
    if (column.name.starts_with("mass_") && column.name != "mass_empty") continue;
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

}  // namespace

std::string report_html(const std::string& title, const Dataset& data, const Numbers& clustered,
                        const Clustering& result) {
  const bool has_features = data.form == Form::features;
  // The projection's work is the sample's size times the columns, or times itself.
  const std::size_t budget =
      has_features ? std::clamp<std::size_t>(4'000'000 / clustered.columns, 100, 3000) : 1200;
  const std::vector<std::size_t> sample = sample_objects(result, budget);
  const Projection map = has_features ? project_features(clustered, data.columns, sample)
                                      : project_dissimilarities(data, sample);
  std::string caption = map.method + " The fainter an object, the less certain its cluster.";
  if (sample.size() < data.n_objects) {
    caption += concat(" A sample of ", sample.size(), " of the ", data.n_objects,
                      " objects, in which small clusters have more than their share.");
  }
  const std::size_t n_shown = shown_clusters(result).size();
  const std::string heading = concat(result.method, ": ", escaped(title));

  std::string html =
      concat(head, "<title>", heading, "</title></head><body><h1>", heading, "</h1>");
  html +=
      "<main><div class='row'>" + section("Objects", caption, map_plot(data, result, sample, map));
  html += "<div class='side'>" + section("Summary", "", summary_table(result)) + "</div></div>";
  html += section("Cluster sizes",
                  n_shown < result.n_clusters() ? concat("The ", n_shown, " largest clusters.")
                                                : "Each object counts for its best cluster.",
                  sizes_plot(result));
  html += has_features ? section("Cluster profiles",
                                 "Means of the features that differ most: orange above the "
                                 "overall mean, blue below.",
                                 feature_profiles(data, result))
                       : section("Cluster profiles", "Mean dissimilarities: blue is near.",
                                 dissimilarity_profiles(data, result, sample));
  if (result.n_clusters() > 1) {
    html += section("Least certain objects", "Memberships are in brackets.",
                    doubts_table(data, result));
  }
  if (!result.shepard.empty()) {
    html +=
        section("Shepard diagram", "Each dot is a pair of objects. A perfect fit lies on the line.",
                shepard_plot(result));
  }
  if (!result.scan.rows.empty()) {
    html += section("Number of clusters", "Higher is better. The cross marks the choice.",
                    scan_plot(result));
  }
  return html + "</main></body></html>\n";
}

}  // namespace tool
