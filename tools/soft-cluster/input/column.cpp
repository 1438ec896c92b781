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

bool Column::is_yes_or_no() const {
  return n_numeric == 0 && n_truths[0] > 0 && n_truths[1] > 0 &&
         n_truths[0] + n_truths[1] == n_text;
}

std::size_t Column::n_distinct() const {
  return std::set(first_cells.begin(), first_cells.end()).size();
}

std::string_view purpose_of(const Column& column, std::string_view name, bool is_first) {
  if (column.n_numeric + column.n_text == 0) return Purpose::empty;
  if (column.is_yes_or_no()) return sc::names_classes(name) ? Purpose::classes : Purpose::yes_or_no;
  // Numbers among one word over and over are a measure with a mark for its gaps.
  if (column.is_text() && (column.faults_differ || column.n_numeric < 2)) return Purpose::text;
  const sc::NumberKind kind = sc::kind_of_numbers(name, column.values, is_first);
  if (kind == sc::NumberKind::row_numbers) return Purpose::row_numbers;
  const auto is_padded = [](std::string_view cell) {  // as the zip code 02134 is
    return cell.size() > 3 && cell[0] == '0' && read_count(cell);
  };
  const bool has_padding =
      std::any_of(column.first_cells.begin(), column.first_cells.end(), is_padded);
  if (kind == sc::NumberKind::identifiers || (has_padding && !column.has_fractions()))
    return Purpose::identifiers;
  // A column such as 12%, 40% has no value that could tell against dates.
  const bool has_values = std::any_of(column.values.begin(), column.values.end(),
                                      [](double x) { return !std::isnan(x); });
  if (kind == sc::NumberKind::dates && has_values) return Purpose::dates;
  return kind == sc::NumberKind::classes ? Purpose::classes : Purpose::measure;
}

bool may_identify(const Column& column, const std::vector<const Column*>& others, bool is_first) {
  // Fewer rows than these differ, or rise, by chance. Codes have three digits at least, and the
  // long ones, such as times in seconds, all have as many.
  constexpr std::size_t fewest_rows = 5, surely_sorted = 10;
  constexpr double short_code = 100, long_code = 1e7, magnitude = 10;
  const Values values = first_values(column);
  const std::size_t n = values.size();
  if (others.empty() || n < fewest_rows || column.has_fractions() ||
      !sc::detail::all_differ(column.values))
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
