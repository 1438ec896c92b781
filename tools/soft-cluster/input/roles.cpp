#include "input/roles.hpp"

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

// The columns of a model among those that were chosen: each under its own name if that is there,
// and the others in their order.
std::vector<std::size_t> in_model_order(const std::vector<std::size_t>& chosen,
                                        const Layout& layout,
                                        const std::vector<std::string>& names) {
  if (chosen.size() != names.size() || layout.header.empty()) return chosen;
  std::map<std::string, std::size_t> by_name;
  for (const std::size_t j : chosen) by_name.emplace(lower_case(layout.header[j]), j);
  if (by_name.size() < chosen.size()) return chosen;
  std::vector<std::optional<std::size_t>> named;
  std::set<std::size_t> placed;
  for (const std::string& name : names) {
    const auto entry = by_name.extract(lower_case(name));
    named.push_back(entry ? std::optional(*placed.insert(entry.mapped()).first) : std::nullopt);
  }
  std::vector<std::size_t> ordered;
  auto next = chosen.begin();
  for (const auto& j : named) {
    while (!j && placed.contains(*next)) ++next;
    ordered.push_back(j ? *j : *next++);
  }
  return ordered;
}

bool makes_all_categorical(const InputOptions& options) {
  return options.categorical == std::vector<std::string>{"all"};
}

// Of all the columns, keeps the measures, the yes and no, and the categories that were asked for.
void choose_features(const std::vector<Column>& columns, const std::vector<Purpose>& purposes,
                     const InputOptions& options, ColumnRoles& roles) {
  const auto& all = roles.features;
  const bool has_measures = std::any_of(all.begin(), all.end(), [&](std::size_t j) {
    return purposes[j] == Purpose::measure && !roles.is_categorical[j];
  });
  const bool takes_text =
      makes_all_categorical(options) || (!has_measures && options.categorical.empty());
  std::erase_if(roles.features, [&](std::size_t j) {
    if (roles.is_categorical[j] || purposes[j] == Purpose::measure) return false;
    return options.numbers_only ||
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

// Under a model, the kind of each column is that of the fit.
void mark_categories(const std::vector<Column>& columns, const std::vector<Purpose>& purposes,
                     const InputOptions& options, ColumnRoles& roles) {
  for (std::size_t f = 0; f < roles.features.size(); ++f) {
    const std::size_t j = roles.features[f];
    if (options.model) {
      roles.is_categorical[j] = options.model->n_categories(f) > 0;
    } else if (!options.numbers_only &&
               (makes_all_categorical(options) || purposes[j] == Purpose::text ||
                columns[j].is_yes_or_no())) {
      roles.is_categorical[j] = true;
    }
  }
}

// The first that tells the rows apart; failing that, a first column that nearly does.
std::optional<std::size_t> name_column(const std::vector<Column>& columns,
                                       const std::vector<Purpose>& purposes,
                                       const std::vector<std::size_t>& others) {
  std::optional<std::size_t> found;
  for (const std::size_t j : others) {
    const Purpose purpose = purposes[j];
    const bool identifies = purpose == Purpose::identifiers || purpose == Purpose::row_numbers;
    if (purpose == Purpose::row_names) return j;
    if (!identifies && purpose != Purpose::text && (purpose != Purpose::dates || j > 0)) continue;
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
  roles.features =
      options.model ? in_model_order(features, layout, options.model->names) : features;
  return roles;
}

ColumnRoles assign_roles(const Layout& layout, const std::vector<Column>& columns,
                         const InputOptions& options) {
  ColumnRoles roles = requested_roles(layout, options);
  std::vector<Purpose> purposes;
  for (std::size_t j = 0; j < layout.width; ++j) {
    purposes.push_back(purpose_of(columns[j], column_title(layout.header, j), j == 0));
  }
  if (layout.starts_with_row_names() && purposes[0] != Purpose::empty)
    purposes[0] = Purpose::row_names;
  if (layout.width == 1 && columns[0].n_numeric > 0 && !columns[0].is_text())
    purposes[0] = Purpose::measure;
  const bool is_open = options.columns.empty() &&
                       (!options.model || options.model->names.empty() || layout.header.empty());
  // By position, a model takes a table of just its width as it is.
  const bool fits_model = options.model && !options.model->categories.empty() &&
                          options.model->categories.size() == roles.features.size();
  if (is_open && !fits_model) {
    InputOptions choice = options;
    if (options.model) choice.numbers_only = options.model->categories.empty();
    choose_features(columns, purposes, choice, roles);
  }
  mark_categories(columns, purposes, options, roles);
  if (is_open && !options.model) refuse_possible_identifiers(layout, columns, roles);

  const std::set features(roles.features.begin(), roles.features.end());
  std::vector<std::size_t> others;
  for (std::size_t j = 0; j < layout.width; ++j) {
    if (!features.contains(j) && j != roles.labels && j != roles.weights) others.push_back(j);
  }
  if (options.names.empty()) roles.names = name_column(columns, purposes, others);
  for (const std::size_t j : others) {
    const Purpose purpose = j == roles.names ? Purpose::row_names : purposes[j];
    roles.unused.push_back(concat(column_title(layout.header, j), " (", title_of(purpose), ')'));
    if ((purpose == Purpose::text || purpose == Purpose::yes_or_no ||
         purpose == Purpose::classes) &&
        columns[j].repeats()) {
      roles.texts.push_back(j);
    }
  }
  return roles;
}

}  // namespace tool
