#include "input/column.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

namespace tool {
namespace {

using Values = std::span<const double>;

// Rows that tell what a column is like, so that judging it costs nothing beside reading it.
constexpr std::size_t n_first_cells = 100, n_first_values = 2000;

Values first_values(const Column& column) {
  return Values(column.values).first(std::min(column.values.size(), n_first_values));
}

// Of patient_no, "Patient No." and PatientNo, in lower case.
std::string last_word(std::string_view name) {
  name = name.substr(0, name.find_last_not_of('.') + 1);
  name.remove_prefix(name.find_last_of(" _.-") + 1);
  const auto starts_word = [](char b, char a) {
    return a >= 'a' && a <= 'z' && b >= 'A' && b <= 'Z';
  };
  const auto start = std::adjacent_find(name.rbegin(), name.rend(), starts_word);
  return lower_case(start == name.rend() ? name : name.substr(name.rend() - start - 1));
}

bool all_differ(const Column& column) {
  const Values values = first_values(column);
  return column.n_numeric == column.values.size() && !column.first_fault &&
         std::set(values.begin(), values.end()).size() == values.size();
}

// 0, 1, 2, ... or 1, 2, 3, ...; in the first column from any start.
bool numbers_the_rows(Values values, bool is_first) {
  const auto skips = [](double a, double b) { return b != a + 1; };
  return values.size() >= 3 && (is_first || values[0] == 0 || values[0] == 1) &&
         std::adjacent_find(values.begin(), values.end(), skips) == values.end();
}

// 202401 or 20240105, perhaps with the time after it.
bool is_packed_date(double value) {
  if (std::isnan(value)) return true;
  while (value >= 1e8) value = std::floor(value / 100);
  const auto day = static_cast<long>(std::clamp(value < 1e6 ? 100 * value + 1 : value, 0.0, 1e8));
  const auto lies_in = [](long x, long low, long high) { return low <= x && x <= high; };
  return lies_in(day / 10000, 1900, 2099) && lies_in(day / 100 % 100, 1, 12) &&
         lies_in(day % 100, 1, 31);
}

bool holds_identifiers(const Column& column, std::string_view name) {
  const std::string whole = lower_case(name), word = last_word(name);
  const auto is_padded = [](std::string_view cell) {  // as the zip code 02134 is
    return cell.size() > 3 && cell[0] == '0' && read_count(cell);
  };
  if (is_among(word, {"id", "zip", "zipcode", "postcode"}) || whole.starts_with("unnamed: 0") ||
      (word == "code" && (whole.starts_with("zip") || whole.starts_with("post"))) ||
      is_among(whole, {"index", "row", "rowid", "rownames", "row.names", "name", "#", "...1"}) ||
      std::any_of(column.first_cells.begin(), column.first_cells.end(), is_padded)) {
    return true;
  }
  // These also name measures, such as NO, acid or a copy number, but measures repeat.
  return (word.ends_with("id") || is_among(word, {"no", "nr", "num", "number", "code", "key"})) &&
         all_differ(column);
}

double range_of(const Column& column) {
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (const double x : first_values(column)) {
    low = std::min(low, x);
    high = std::max(high, x);
  }
  return high - low;
}

// Whether the correlation is beyond three standard errors.
bool are_related(const Column& a, const Column& b) {
  double n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
  for (std::size_t i = 0; i < first_values(a).size(); ++i) {
    const double u = a.values[i], v = b.values[i];
    if (std::isnan(u + v)) continue;
    n += 1, x += u, y += v, xx += u * u, yy += v * v, xy += u * v;
  }
  return n * std::pow(n * xy - x * y, 2) > 9 * (n * xx - x * x) * (n * yy - y * y);
}

}  // namespace

void Column::add(const Example& cell, const InputOptions& options) {
  const Cell read = read_cell(cell.text, options);
  values = {values.data(), values.size() + 1};
  values.back() = read.kind == Cell::number ? read.value : missing_value;
  n_numeric += read.is_numeric();
  if (read.kind == Cell::number) {
    marks.see(cell);
  } else if (read.kind != Cell::missing) {
    first_fault.keep_first(cell);
    faults_differ = faults_differ || cell.text != first_fault.text;
    n_text += read.kind == Cell::text;
    if (const auto truth = soft_clustering::truth_of(cell.text)) ++n_truths[*truth];
  }
  if (first_cells.size() < n_first_cells) first_cells.push_back(cell.text);
}

bool Column::has_fractions() const {
  return std::any_of(values.begin(), values.end(), [](double x) { return x - std::floor(x) > 0; });
}

bool Column::is_yes_or_no() const {
  return n_numeric == 0 && n_truths[0] > 0 && n_truths[1] > 0 &&
         n_truths[0] + n_truths[1] == n_text;
}

std::size_t Column::n_distinct() const {
  return std::set(first_cells.begin(), first_cells.end()).size();
}

bool Column::repeats() const {
  constexpr std::size_t few_rows = 20;  // in which most categories may well occur only once
  return first_cells.size() < few_rows ? !tells_rows_apart() : !mostly_differs();
}

std::string_view purpose_of(const Column& column, std::string_view name, bool is_first) {
  if (column.n_numeric + column.n_text == 0) return Purpose::empty;
  const bool names_classes =
      is_among(last_word(name), {"label", "labels", "class", "target", "cluster"});
  if (column.is_yes_or_no()) return names_classes ? Purpose::classes : Purpose::yes_or_no;
  // Numbers among one word over and over are a measure with a mark for its gaps.
  if (column.is_text() && (column.faults_differ || column.n_numeric < 2)) return Purpose::text;
  if (column.has_fractions()) return Purpose::measure;
  if (numbers_the_rows(column.values, is_first)) return Purpose::row_numbers;
  if (holds_identifiers(column, name)) return Purpose::identifiers;
  if (is_among(last_word(name), {"date", "timestamp"}) ||
      (!column.first_fault &&
       std::all_of(column.values.begin(), column.values.end(), is_packed_date))) {
    return Purpose::dates;
  }
  return names_classes ? Purpose::classes : Purpose::measure;
}

bool may_identify(const Column& column, const std::vector<const Column*>& others, bool is_first) {
  // Fewer rows than these differ, or rise, by chance. Codes have three digits at least, and the
  // long ones, such as times in seconds, all have as many.
  constexpr std::size_t fewest_rows = 5, surely_sorted = 10;
  constexpr double short_code = 100, long_code = 1e7, magnitude = 10;
  const Values values = first_values(column);
  const std::size_t n = values.size();
  if (others.empty() || n < fewest_rows || column.has_fractions() || !all_differ(column))
    return false;
  const auto all_others = [&](const auto& holds) {
    return std::all_of(others.begin(), others.end(),
                       [&](const Column* other) { return holds(*other); });
  };
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  const double range = *high - *low;
  const bool decides = *high >= short_code && all_others([&](const Column& other) {
    return range > magnitude * range_of(other);
  });
  if (decides && *low >= long_code && *high < 2 * *low) return true;
  if (!is_first || *low < 0) return false;
  const bool is_unlike = all_others(std::mem_fn(&Column::has_fractions));
  if (std::is_sorted(values.begin(), values.end())) {  // row numbers, of which some are left out
    return decides || 2 * range < 3.0 * n || (is_unlike && n >= surely_sorted);
  }
  return decides && is_unlike &&
         all_others([&](const Column& other) { return !are_related(column, other); });
}

}  // namespace tool
