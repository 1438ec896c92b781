#include "input/columns.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace tool {
namespace {

// Finds columns by name, in any letter case, or by number.
class ColumnFinder {
 public:
  explicit ColumnFinder(const Layout& layout) : layout_(layout) {
    for (std::size_t j = 0; j < layout.header.size(); ++j) {
      by_name_[lower_case(layout.header[j])].push_back(j);
    }
  }

  std::size_t by_name(const std::string& name) const {
    const auto alike = by_name_.find(lower_case(name));
    if (alike == by_name_.end()) {
      throw InputError("there is no column ", in_quotes(name), " among ",
                       layout_.header.empty() ? counted(layout_.width, "unnamed column")
                                              : listed(layout_.header));
    }
    std::vector<std::size_t> found = alike->second;
    if (found.size() > 1) std::erase_if(found, [&](auto j) { return layout_.header[j] != name; });
    if (found.size() == 1) return found[0];
    throw InputError("several columns are called ", in_quotes(name), ". Give its number instead");
  }

  std::optional<std::size_t> one(const std::string& key) const {
    if (key.empty()) return {};
    const std::size_t number = read_count(key).value_or(0);
    const bool is_number = number >= 1 && number <= layout_.width;
    return is_number && !by_name_.contains(key) ? number - 1 : by_name(key);
  }

  std::vector<std::size_t> many(const std::vector<std::string>& keys) const {
    std::vector<std::size_t> found;
    for (const std::string& key : keys) {
      const std::size_t dots = by_name_.contains(lower_case(key)) ? key.npos : key.find("..");
      const auto first = one(key.substr(0, dots));
      const auto last = dots == key.npos ? first : one(key.substr(dots + 2));
      if (!first || !last || *last < *first)
        throw InputError(in_quotes(key), " is no column range");
      for (std::size_t j = *first; j <= *last; ++j) found.push_back(j);
    }
    return found;
  }

 private:
  const Layout& layout_;
  std::map<std::string, std::vector<std::size_t>> by_name_;
};

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool names_an_identifier(std::string_view name) {
  const std::string lower = lower_case(name);
  const std::string last_word = lower.substr(lower.find_last_of(" _.-") + 1);
  const bool is_camel_case = name.size() > 2 && name[name.size() - 3] >= 'a' &&
                             (name.ends_with("Id") || name.ends_with("ID"));
  return last_word == "id" || is_camel_case || lower.starts_with("unnamed: 0") ||
         is_among(lower, {"index", "row", "rowid", "rownames", "row.names", "name", "#", "...1"});
}

// 0, 1, 2, ... or 1, 2, 3, ...; in the first column from any start.
bool numbers_the_rows(const std::vector<double>& values, bool is_first) {
  const auto skips = [](double a, double b) { return b != a + 1; };
  return values.size() >= 3 && (is_first || values[0] == 0 || values[0] == 1) &&
         std::adjacent_find(values.begin(), values.end(), skips) == values.end();
}

constexpr std::string_view empty = "empty", classes = "class labels", row_names = "row names";

// Why column j is no feature; nothing if it is one.
std::string_view exclusion(const Layout& layout, const Column& column, std::size_t j) {
  if (column.n_numeric + column.n_text == 0) return empty;
  if (j == 0 && layout.starts_with_row_names()) return row_names;
  if (column.n_text > column.n_numeric) return "text";
  const auto has_fraction = [](double x) { return x - std::floor(x) > 0; };
  if (layout.width == 1 || std::any_of(column.values.begin(), column.values.end(), has_fraction)) {
    return {};
  }
  if (numbers_the_rows(column.values, j == 0)) return "row numbers";
  const std::string name = column_title(layout.header, j);
  if (names_an_identifier(name)) return "identifiers";
  return is_among(lower_case(name), {"label", "labels", "class", "target", "cluster"}) ? classes
                                                                                       : "";
}

bool tells_rows_apart(const Column& column) {
  const auto& cells = column.first_cells;
  return std::set(cells.begin(), cells.end()).size() == cells.size();
}

}  // namespace

void Column::add(const Example& cell, const InputOptions& options) {
  const Cell read = read_cell(cell.text, options);
  values.push_back(read.value);
  n_numeric += read.is_numeric();
  n_text += read.kind == Cell::text;
  if (read.kind == Cell::number) {
    marks.see(cell);
  } else if (read.kind != Cell::missing) {
    first_fault.keep_first(cell);
  }
  if (first_cells.size() < 100) first_cells.push_back(cell.text);
}

std::string column_title(const std::vector<std::string>& header, std::size_t j) {
  return header.empty() || header[j].empty() ? "column " + std::to_string(j + 1) : header[j];
}

ColumnRoles requested_roles(const Layout& layout, const InputOptions& options) {
  const ColumnFinder find(layout);
  ColumnRoles roles{.features = find.many(options.columns),
                    .names = find.one(options.names == "none" ? "" : options.names),
                    .labels = find.one(options.labels),
                    .weights = find.one(options.weights)};
  if (roles.features.empty() && !layout.header.empty()) {
    for (const auto& name : options.model_columns) roles.features.push_back(find.by_name(name));
  }
  if (roles.features.empty()) {
    roles.features.resize(layout.width);
    std::iota(roles.features.begin(), roles.features.end(), 0);
  }
  std::vector<bool> taken(layout.width);
  for (const std::size_t j : find.many(options.ignore)) taken[j] = true;
  for (const auto& j : {roles.names, roles.labels, roles.weights}) {
    if (j) taken[*j] = true;
  }
  std::vector<std::size_t> features;
  for (const std::size_t j : roles.features) {
    if (!taken[j]) features.push_back(j);
    taken[j] = true;
  }
  roles.features = std::move(features);
  return roles;
}

ColumnRoles assign_roles(const Layout& layout, const std::vector<Column>& columns,
                         const InputOptions& options) {
  ColumnRoles roles = requested_roles(layout, options);
  std::vector<std::string_view> reasons;
  for (std::size_t j = 0; j < layout.width; ++j)
    reasons.push_back(exclusion(layout, columns[j], j));
  if (options.columns.empty() && (options.model_columns.empty() || layout.header.empty())) {
    std::erase_if(roles.features, [&](std::size_t j) { return !reasons[j].empty(); });
  }

  const std::set features(roles.features.begin(), roles.features.end());
  std::vector<std::size_t> others;
  for (std::size_t j = 0; j < layout.width; ++j) {
    if (!features.contains(j) && j != roles.labels && j != roles.weights) others.push_back(j);
  }
  // The first that tells the rows apart names them; failing that, the table's first column.
  for (const std::size_t j : others) {
    if (!options.names.empty() || is_among(reasons[j], {"", empty, classes})) continue;
    const bool is_best = reasons[j] == row_names || tells_rows_apart(columns[j]);
    if (is_best || j == 0) roles.names = j;
    if (is_best) break;
  }
  for (const std::size_t j : others) {
    const std::string_view reason = reasons[j].empty() ? "not chosen" : reasons[j];
    roles.unused.push_back(
        concat(column_title(layout.header, j), " (", j == roles.names ? row_names : reason, ')'));
  }
  return roles;
}

}  // namespace tool
