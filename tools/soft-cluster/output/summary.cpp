#include "output/summary.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "messages.hpp"

namespace tool {
namespace {

struct FactText {
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(const std::vector<std::string>& items) const { return listed(items); }
  std::string operator()(const std::vector<std::uint64_t>& counts) const {
    std::vector<std::string> items;
    items.reserve(counts.size());
    for (const std::uint64_t count : counts) items.push_back(std::to_string(count));
    return listed(items);
  }
  std::string operator()(const auto& value) const { return concat(value); }
};

// In order of K. A table that has the figures of fits was asked for, and stays whole.
std::vector<std::vector<double>> best_rows(const ScanTable& scan) {
  constexpr std::size_t most = 10;
  auto rows = scan.rows;
  if (rows.size() <= most || std::count(scan.header.begin(), scan.header.end(), "silhouette") > 0)
    return rows;
  std::erase_if(rows, [](const auto& row) { return std::isnan(row[1]); });
  std::sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a[1] > b[1]; });
  rows.resize(std::min(rows.size(), most));
  std::sort(rows.begin(), rows.end());
  return rows;
}

}  // namespace

std::string title_of(const Fact& fact) {
  if (fact.key == "ari") return "adjusted Rand index";
  if (fact.key == "outliers") return "which are";
  std::string title = fact.key.substr(fact.key.starts_with("n_") ? 2 : 0);
  std::replace(title.begin(), title.end(), '_', ' ');
  return title;
}

std::string text_of(const Fact& fact) {
  constexpr std::size_t most_outliers = 10;
  if (fact.key == "outliers")
    return listed(std::get<std::vector<std::string>>(fact.value), most_outliers);
  return std::visit(FactText{}, fact.value);
}

std::string summary_text(const Clustering& result) {
  std::ostringstream out;
  out << result.method << '\n' << std::left;
  for (const Fact& fact : result.facts) {
    out << "  " << std::setw(21) << title_of(fact) << text_of(fact) << '\n';
  }
  const auto& header = result.scan.header;
  const auto print_row = [&](const auto& cells) {
    for (std::size_t j = 0; j < cells.size(); ++j) {
      out << std::setw(
                 static_cast<int>(j == 0 ? 5 : std::max<std::size_t>(header[j].size(), 10) + 2))
          << cells[j];
    }
    out << '\n';
  };
  if (!header.empty()) {
    out << '\n' << std::right << std::setprecision(4);
    print_row(header);
    const auto shown = best_rows(result.scan);
    for (const auto& row : shown) print_row(row);
    if (shown.size() < result.scan.rows.size())
      out << "These are the best of " << result.scan.rows.size() << " rows; --json has all.\n";
  }
  if (!result.notes.empty()) out << '\n';
  for (const std::string& note : result.notes) out << note << '\n';
  return out.str();
}

std::string last_rows_text(const Dataset& data, const Clustering& result, std::size_t count) {
  std::vector<ResultColumn> columns;
  columns.reserve(result.n_clusters());
  for (std::size_t k = 0; k < result.n_clusters(); ++k) {
    columns.push_back({concat("cluster ", k), result.memberships, k});
  }
  std::copy_if(result.details.begin(), result.details.end(), std::back_inserter(columns),
               [](const ResultColumn& column) { return column.name == "ignorance"; });
  std::ostringstream out;
  out << std::fixed << std::setprecision(2) << std::setw(16) << "";
  for (const ResultColumn& column : columns) out << std::setw(11) << column.name;
  for (std::size_t i = data.n_objects - count; i < data.n_objects; ++i) {
    out << "\n  " << std::left << std::setw(14) << data.name(i) << std::right;
    for (const ResultColumn& column : columns) out << std::setw(11) << column[i];
  }
  return out.str() + '\n';
}

}  // namespace tool
