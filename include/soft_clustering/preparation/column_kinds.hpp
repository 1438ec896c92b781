// What a column of a table holds, judged by its name and its cells. This header needs no Eigen.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "soft_clustering/preparation/names.hpp"

namespace soft_clustering {

/// Each category becomes a column, so a feature with more than these is refused.
inline constexpr std::size_t most_categories = 200;

/// What a column of numbers stands for. Only a measure is a feature by default.
enum class NumberKind {
  measure,      ///< any column with a fraction, and whole numbers that are none of the others
  row_numbers,  ///< 0, 1, 2, ... or 1, 2, 3, ...; in the first column from any start
  identifiers,  ///< under a name such as patient_id or zip
  dates,        ///< such as 20240105, or under a name such as timestamp
  classes,      ///< see names_classes()
};

namespace detail {

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// Of patient_no, "Patient No." and PatientNo, in lower case.
inline std::string last_word(std::string_view name) {
  name = name.substr(0, name.find_last_not_of('.') + 1);
  name.remove_prefix(name.find_last_of(" _.-") + 1);
  const auto starts_word = [](char b, char a) {
    return a >= 'a' && a <= 'z' && b >= 'A' && b <= 'Z';
  };
  const auto start = std::adjacent_find(name.rbegin(), name.rend(), starts_word);
  return lower_case(start == name.rend() ? name : name.substr(name.rend() - start - 1));
}

inline bool has_fractions(std::span<const double> values) {
  return std::any_of(values.begin(), values.end(), [](double x) { return x - std::floor(x) > 0; });
}

/// Whether no cell is missing, and the first values all differ.
inline bool all_differ(std::span<const double> values) {
  constexpr std::size_t most_compared = 2000;  // so that judging costs nothing beside reading
  if (std::any_of(values.begin(), values.end(), [](double x) { return std::isnan(x); }))
    return false;
  values = values.first(std::min(values.size(), most_compared));
  return std::set(values.begin(), values.end()).size() == values.size();
}

inline bool numbers_the_rows(std::span<const double> values, bool is_first) {
  const auto skips = [](double a, double b) { return b != a + 1; };
  return values.size() >= 3 && (is_first || values[0] == 0 || values[0] == 1) &&
         std::adjacent_find(values.begin(), values.end(), skips) == values.end();
}

/// 202401 or 20240105, perhaps with the time after it.
inline bool is_packed_date(double value) {
  if (!std::isfinite(value)) return std::isnan(value);
  while (value >= 1e8) value = std::floor(value / 100);
  const auto day = static_cast<long>(std::clamp(value < 1e6 ? 100 * value + 1 : value, 0.0, 1e8));
  const auto lies_in = [](long x, long low, long high) { return low <= x && x <= high; };
  return lies_in(day / 10000, 1900, 2099) && lies_in(day / 100 % 100, 1, 12) &&
         lies_in(day % 100, 1, 31);
}

inline bool holds_identifiers(std::string_view name, std::span<const double> values) {
  const std::string whole = lower_case(name), word = last_word(name);
  if (is_among(word, {"id", "zip", "zipcode", "postcode"}) || whole.starts_with("unnamed: 0") ||
      (word == "code" && (whole.starts_with("zip") || whole.starts_with("post"))) ||
      is_among(whole, {"index", "row", "rowid", "rownames", "row.names", "name", "#", "...1"})) {
    return true;
  }
  // These also name measures, such as NO, acid or a copy number, but measures repeat.
  return (word.ends_with("id") || is_among(word, {"no", "nr", "num", "number", "code", "key"})) &&
         all_differ(values);
}

}  // namespace detail

/// Whether the name ends in a word such as label, class or target.
inline bool names_classes(std::string_view name) {
  return detail::is_among(detail::last_word(name),
                          {"label", "labels", "class", "target", "cluster"});
}

/// NaN among the `values` is a missing cell. `is_first` says whether the column is the table's.
inline NumberKind kind_of_numbers(std::string_view name, std::span<const double> values,
                                  bool is_first) {
  if (detail::has_fractions(values)) return NumberKind::measure;
  if (detail::numbers_the_rows(values, is_first)) return NumberKind::row_numbers;
  if (detail::holds_identifiers(name, values)) return NumberKind::identifiers;
  if (detail::is_among(detail::last_word(name), {"date", "timestamp"}) ||
      std::all_of(values.begin(), values.end(), detail::is_packed_date)) {
    return NumberKind::dates;
  }
  return names_classes(name) ? NumberKind::classes : NumberKind::measure;
}

/// Whether the first `n_cells` of a column of text repeat as categories do, and names do not.
inline bool texts_repeat(std::size_t n_distinct, std::size_t n_cells) {
  constexpr std::size_t few_rows = 20;  // in which most categories may well occur only once
  return n_cells < few_rows ? n_distinct < n_cells : 2 * n_distinct <= n_cells;
}

/// Whether `text` marks a missing cell among numbers: nothing, NA, null, None, ? and the like in
/// any case, or . and .a to .z, as SAS and Stata write it.
inline bool marks_missing_number(std::string_view text) {
  if (text.size() > 4) return false;
  if (text.starts_with('.')) return text.size() <= 2 && !detail::number_key(text);
  return detail::is_among(detail::lower_case(text),
                          {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?"});
}

/// The categories that some texts stand for.
struct Categories {
  std::vector<std::string> names{};  ///< sorted, numbers first and by their value
  std::vector<int> codes{};          ///< each text's place among the names, or -1 if it is missing
};

/// Merges the texts that have the same name_key(), under their first spelling in sorted order. The
/// marks of a missing number are no category, but None is an answer, as beside mild and severe.
inline Categories merge_categories(std::span<const std::string> texts) {
  std::vector<std::tuple<double, std::string_view, std::size_t>> sorted;
  for (std::size_t t = 0; t < texts.size(); ++t) {
    if (marks_missing_number(texts[t]) && detail::lower_case(texts[t]) != "none") continue;
    const auto number = detail::number_key(texts[t]);
    sorted.emplace_back(number ? std::strtod(number->c_str(), nullptr) : HUGE_VAL, texts[t], t);
  }
  std::sort(sorted.begin(), sorted.end());
  Categories merged{.codes = std::vector<int>(texts.size(), -1)};
  std::map<std::string, int> by_key;
  for (const auto& [value, text, t] : sorted) {
    const auto [entry, is_new] = by_key.try_emplace(name_key(text), merged.names.size());
    if (is_new) merged.names.emplace_back(text);
    merged.codes[t] = entry->second;
  }
  return merged;
}

}  // namespace soft_clustering
