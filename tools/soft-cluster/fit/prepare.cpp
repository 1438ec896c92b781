// Preparing the table, and saying what was done to it.
#include <soft_clustering/preparation.hpp>

#include "fit/fit.hpp"
#include "input/cells.hpp"
#include "input/numbers_source.hpp"

namespace tool {
namespace {

// Angles have no units, and a distance that the user gave is in those of the input.
bool must_keep_units(const Settings& settings) {
  return settings.metric == "cosine" || settings.metric == "correlation" || settings.noise ||
         read_plain_number(settings.scaling);
}

}  // namespace

ModelColumns plan_columns(const Dataset& data, const Settings& settings,
                          std::vector<std::string>& notes) {
  // New objects for a model of dissimilarities have a column for each fitted object.
  if (data.form != Form::features)
    return {.names = data.names, .similarity_top = data.similarity_top};
  sc::PreparationOptions options{
      settings.standardize, settings.standardize_rows, {}, data.categories};
  if (data.columns_are_named) options.names = data.columns;
  ModelColumns columns = sc::plan_preparation(NumbersSource(data.values), options);
  if (settings.standardize || columns.mean.empty()) return columns;
  if (!must_keep_units(settings)) {
    notes.emplace_back(
        "Standardised the columns, as a few would decide everything; --no-standardize keeps their "
        "units.");
    return columns;
  }
  notes.emplace_back(
      "A few wide columns decide this result; --standardize gives all the same weight.");
  options.standardize = false;
  return sc::plan_preparation(NumbersSource(data.values), options);
}

Numbers prepared(const Dataset& data, const ModelColumns& columns) {
  const std::size_t width =
      std::max({columns.names.size(), columns.mean.size(), columns.categories.size()});
  if (width != 0 && width != data.columns.size()) {
    throw InputError("the model has ", counted(width, "column"), ", but the file gives ",
                     data.columns.size(), ": ", listed(data.columns), ". Choose with --columns");
  }
  if (!columns.changes_values()) return data.values;
  return to_numbers(sc::prepare(NumbersSource(data.values), columns));
}

Numbers restored(const Numbers& rows, const ModelColumns& columns) {
  return rows.rows == 0 ? rows : to_numbers(sc::restore(*to_matrix(rows), columns));
}

std::vector<std::string> notes_on_strays(const Dataset& data) {
  // Among more columns than these, some stray by chance.
  constexpr std::size_t most_notes = 3, most_columns = 1000;
  if (data.form != Form::features || data.values.columns > most_columns) return {};
  std::vector<std::string> notes;
  for (const auto& [j, i, value, count] : sc::find_stray_cells(NumbersSource(data.values))) {
    if (data.is_categorical(j) || notes.size() == most_notes) continue;
    const std::string number = shortest(value);
    notes.push_back(concat(in_quotes(data.columns[j]), " has ", counted(count, "cell"),
                           " far from its others: ", number, " in row ", printable(data.name(i)),
                           count > 1 ? " is the first" : "",
                           ". If that marks a gap, give --missing=", number, '.'));
  }
  return notes;
}

}  // namespace tool
