#include "input/roles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

namespace tool {
namespace {

using Purposes = std::vector<std::string_view>;

// Finds columns by name or by number.
class ColumnFinder {
 public:
  explicit ColumnFinder(const Layout& layout) : layout_(layout), names_(layout.header) {}

  std::size_t by_name(const std::string& name) const {
    const std::span found = names_.find(name);
    if (found.size() == 1) return found[0];
    if (found.empty()) {
      throw InputError("there is no column ", in_quotes(name), " among ",
                       layout_.header.empty() ? counted(layout_.width, "unnamed column")
                                              : listed(layout_.header));
    }
    throw InputError("several columns are called ", in_quotes(name), ". Give its number instead");
  }

  std::optional<std::size_t> one(const std::string& key) const {
    if (key.empty()) return {};
    const std::size_t number = read_count(key).value_or(0);
    const bool is_number = number >= 1 && number <= layout_.width;
    return is_number && names_.find(key).empty() ? number - 1 : by_name(key);
  }

  std::vector<std::size_t> many(const std::vector<std::string>& keys) const {
    std::vector<std::size_t> found;
    for (const std::string& key : keys) {
      const std::size_t dots = names_.find(key).empty() ? key.find("..") : key.npos;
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
  NameIndex names_;
};

// The columns of a model among those that were chosen: each under its own name if that is there,
// and the others in their order.
std::vector<std::size_t> in_model_order(const std::vector<std::size_t>& chosen,
                                        const Layout& layout,
                                        const std::vector<std::string>& names) {
  if (chosen.size() != names.size() || layout.header.empty()) return chosen;
  const NameIndex index(names);
  const std::size_t open = layout.width;
  std::vector<std::size_t> ordered(names.size(), open), others;
  for (const std::size_t j : chosen) {
    const std::span found = index.find(layout.header[j]);
    const bool has_place = found.size() == 1 && ordered[found[0]] == open;
    (has_place ? ordered[found[0]] : others.emplace_back()) = j;
  }
  auto next = others.begin();
  for (std::size_t& j : ordered) j = j == open ? *next++ : j;
  return ordered;
}

bool makes_all_categorical(const InputOptions& options) {
  return options.categorical == std::vector<std::string>{"all"};
}

// Of all the columns, keeps the measures, the yes and no, and the categories that were asked for.
void choose_features(const std::vector<Column>& columns, const Purposes& purposes,
                     const InputOptions& options, ColumnRoles& roles) {
  const auto& all = roles.features;
  const bool has_measures = std::any_of(all.begin(), all.end(), [&](std::size_t j) {
    return purposes[j] == Purpose::measure && !roles.is_categorical[j];
  });
  const bool takes_text =
      makes_all_categorical(options) || (!has_measures && options.categorical.empty());
  std::erase_if(roles.features, [&](std::size_t j) {
    if (roles.is_categorical[j] || purposes[j] == Purpose::measure) return false;
    return (options.model ? options.model->categories.empty() : options.numbers_only) ||
           !(purposes[j] == Purpose::yes_or_no ||
             (purposes[j] == Purpose::text && takes_text && columns[j].repeats()));
  });
}

void refuse_possible_identifiers(const Layout& layout, const std::vector<Column>& columns,
                                 const ColumnRoles& roles) {
  constexpr std::size_t most_columns = 100;  // more say nothing new
  std::vector<std::size_t> numeric = roles.features;
  std::erase_if(numeric, [&](std::size_t j) { return roles.is_categorical[j]; });
  numeric.resize(std::min(numeric.size(), most_columns));
  for (const std::size_t j : numeric) {
    std::vector<const Column*> others;
    for (const std::size_t other : numeric) {
      if (other != j) others.push_back(&columns[other]);
    }
    if (!may_identify(columns[j], others, j == numeric[0])) continue;
    throw InputError("the whole numbers of ", in_quotes(column_title(layout.header, j)),
                     " all differ, and may be identifiers or a measure. Give --names ", j + 1,
                     " or --ignore ", j + 1,
                     " to leave them out, or list the features with --columns");
  }
}

// As PLINK's files do: the family and the individual, then here the scores of eigenvectors, which
// are below 1. Its older versions write no header, and either name may be a number.
bool starts_with_family(const Layout& layout, const std::vector<Column>& columns) {
  if (layout.width < 4) return false;
  if (!layout.header.empty()) return layout.header[0].ends_with("FID") && layout.header[1] == "IID";
  const auto holds_scores = [](const Column& column) {
    return std::all_of(column.values.begin(), column.values.end(),
                       [](double x) { return std::abs(x) < 1; });
  };
  const Column &family = columns[0], &individual = columns[1];
  return (layout.rows.separator == ' ' || layout.rows.separator == '\t') &&
         !family.has_fractions() && !individual.has_fractions() && individual.tells_rows_apart() &&
         (family.first_cells == individual.first_cells || family.is_text() || family.repeats()) &&
         std::all_of(columns.begin() + 2, columns.end(), holds_scores);
}

// The first that tells the rows apart; failing that, a first column that nearly does.
std::optional<std::size_t> name_column(const std::vector<Column>& columns, const Purposes& purposes,
                                       const std::vector<std::size_t>& others) {
  std::optional<std::size_t> found;
  for (const std::size_t j : others) {
    const std::string_view purpose = purposes[j];
    if (purpose == Purpose::row_names) return j;
    const bool may_name =
        is_among(purpose, {Purpose::identifiers, Purpose::row_numbers, Purpose::text});
    if (!may_name && (purpose != Purpose::dates || j > 0)) continue;
    if (columns[j].tells_rows_apart()) return j;
    if (j == 0 && columns[j].mostly_differs()) found = j;
  }
  return found;
}

}  // namespace

std::string column_title(const std::vector<std::string>& header, std::size_t j) {
  return header.empty() || header[j].empty() ? "column " + std::to_string(j + 1) : header[j];
}

ColumnRoles requested_roles(const Layout& layout, const InputOptions& options) {
  const ColumnFinder find(layout);
  ColumnRoles roles{.features = find.many(options.columns),
                    .names = find.one(options.names == "none" ? "" : options.names),
                    .labels = find.one(options.labels),
                    .known = find.one(options.known),
                    .weights = find.one(options.weights)};
  if (roles.features.empty() && !layout.header.empty() && options.model) {
    for (const auto& name : options.model->names) roles.features.push_back(find.by_name(name));
  }
  roles.is_categorical.resize(layout.width);
  if (!makes_all_categorical(options)) {
    for (const std::size_t j : find.many(options.categorical)) {
      roles.is_categorical[j] = true;
      if (!options.columns.empty()) roles.features.push_back(j);
    }
  }
  if (roles.features.empty()) {
    roles.features.resize(layout.width);
    std::iota(roles.features.begin(), roles.features.end(), 0);
  }
  std::vector<int> taken(layout.width);
  for (const std::size_t j : find.many(options.ignore)) taken[j] = true;
  for (const auto& j : {roles.names, roles.labels, roles.known, roles.weights}) {
    if (j) taken[*j] = true;
  }
  std::erase_if(roles.features, [&](std::size_t j) { return std::exchange(taken[j], 1); });
  if (options.model && !options.columns.empty())
    roles.features = in_model_order(roles.features, layout, options.model->names);
  return roles;
}

ColumnRoles assign_roles(const Layout& layout, const std::vector<Column>& columns,
                         const InputOptions& options) {
  ColumnRoles roles = requested_roles(layout, options);
  Purposes purposes;
  for (std::size_t j = 0; j < layout.width; ++j) {
    purposes.push_back(purpose_of(columns[j], column_title(layout.header, j), j == 0));
  }
  if (layout.starts_with_row_names() && purposes[0] != Purpose::empty)
    purposes[0] = Purpose::row_names;
  if (layout.width == 1 && columns[0].n_numeric > 0 && !columns[0].is_text())
    purposes[0] = Purpose::measure;
  if (starts_with_family(layout, columns))
    std::tie(purposes[0], purposes[1]) = std::pair(Purpose::families, Purpose::row_names);
  for (const std::size_t j : layout.nominal) {
    if (purposes[j] == Purpose::measure) purposes[j] = Purpose::text;
  }
  const bool is_open = options.columns.empty() &&
                       (!options.model || options.model->names.empty() || layout.header.empty());
  // By position, a model takes a table of just its width as it is.
  const bool fits_model = options.model && !options.model->categories.empty() &&
                          options.model->categories.size() == roles.features.size();
  if (is_open && !fits_model) choose_features(columns, purposes, options, roles);
  for (std::size_t f = 0; const std::size_t j : roles.features) {
    const bool has_levels =
        makes_all_categorical(options) || purposes[j] == Purpose::text || columns[j].is_yes_or_no();
    if (has_levels && !options.numbers_only) roles.is_categorical[j] = true;
    if (options.model) roles.is_categorical[j] = options.model->n_categories(f++) > 0;
  }
  if (is_open && !options.model) refuse_possible_identifiers(layout, columns, roles);

  const std::set features(roles.features.begin(), roles.features.end());
  std::vector<std::size_t> others;
  for (std::size_t j = 0; j < layout.width; ++j) {
    if (!features.contains(j) && j != roles.labels && j != roles.known && j != roles.weights)
      others.push_back(j);
  }
  if (options.names.empty()) roles.names = name_column(columns, purposes, others);
  for (const std::size_t j : others) {
    const std::string_view purpose = j == roles.names ? Purpose::row_names : purposes[j];
    roles.unused.push_back(concat(column_title(layout.header, j), " (", purpose, ')'));
    const bool has_levels =
        is_among(purpose, {Purpose::text, Purpose::yes_or_no, Purpose::classes});
    if (options.keeps_text && has_levels && columns[j].repeats()) roles.texts.push_back(j);
  }
  return roles;
}

}  // namespace tool
