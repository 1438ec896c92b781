// Rows that are no objects, but say something about the others.
#include <algorithm>
#include <array>
#include <cmath>

#include "input/doubts.hpp"

namespace tool {
namespace {

using Columns = std::vector<std::size_t>;

constexpr std::size_t n_last = 8;  // rows, enough for a block of mean, deviation and the like

// Some rows of one column.
struct Tally {
  double count = 0, total = 0, low = HUGE_VAL, high = -HUGE_VAL;

  void add(double x) {
    if (std::isnan(x)) return;
    count += 1;
    total += x;
    low = std::min(low, x);
    high = std::max(high, x);
  }
  bool is_far(double x) const {
    return low < high && std::max(low - x, x - high) > (high - low) / 2;
  }
  bool has_extreme(double x) const { return x == low || x == high; }
  // Both allow for the digits that a spreadsheet shows.
  bool has_total(double x) const { return std::abs(x - total) < 1e-4 * std::abs(total); }
  bool has_mean(double x) const { return std::abs(x - total / count) < 1e-3 * (high - low); }
};

// Whether the first or last row is far from the others in many columns, and also of another make:
// it rises as an axis does, or, at the top, has whole numbers where they have fractions. An outlier
// is only far, and is often added at the end.
bool describes_columns(const Dataset& data, const Columns& columns, std::size_t row) {
  constexpr std::size_t fewest_columns = 3, fewest_rows = 5, most_rows = 2000;
  const std::size_t n = std::min(data.n_objects, most_rows);
  if (columns.size() < fewest_columns + (row > 0) || n < fewest_rows) return false;
  const std::size_t edge = std::min(n / 4, n_last);  // more such rows may be beside it
  const std::size_t begin = row == 0 ? edge : 0, end = begin + n - edge;
  std::vector<double> cells;
  std::size_t n_far = 0, n_fractions = 0;
  for (const std::size_t j : columns) {
    Tally others;
    for (std::size_t i = begin; i < end; ++i) {
      const double x = data.values(i, j);
      others.add(x);
      n_fractions += x - std::floor(x) > 0;
    }
    n_far += others.is_far(data.values(row, j));
    if (!std::isnan(data.values(row, j))) cells.push_back(data.values(row, j));
  }
  if (3 * n_far <= columns.size() || std::equal(cells.begin() + 1, cells.end(), cells.begin()))
    return false;
  const auto is_whole = [](double x) { return x == std::floor(x); };
  const bool alone_is_whole = std::all_of(cells.begin(), cells.end(), is_whole) &&
                              2 * n_fractions > (end - begin) * columns.size();
  const bool rises = std::is_sorted(cells.begin(), cells.end());
  return row == 0 ? rises || alone_is_whole : rises && alone_is_whole;
}

constexpr std::array<std::string_view, 9> summary_words{
    "total", "totals", "subtotal", "grand total", "sum", "mean", "average", "median", "stdev"};

// The first row that sums up others, by its name or, among the last few, by its values.
std::optional<std::size_t> first_summary_row(const Dataset& data, const Columns& columns) {
  constexpr std::size_t fewest_above = 2, beyond_chance = 4;
  const std::size_t n = data.n_objects, d = columns.size();
  const std::size_t start = std::max(n - std::min(n, n_last), std::min(n, fewest_above));
  // In how many columns each of the last rows is the total, the mean or an extreme of those above.
  std::vector<std::array<std::size_t, 3>> agreements(n - start);
  for (const std::size_t j : columns) {
    Tally above;
    for (std::size_t i = 0; i < n; above.add(data.values(i++, j))) {
      if (i < start) continue;
      auto& [totals, means, extremes] = agreements[i - start];
      totals += above.has_total(data.values(i, j));
      means += above.has_mean(data.values(i, j));
      extremes += above.has_extreme(data.values(i, j));
    }
  }
  for (std::size_t i = data.names.empty() ? start : 0; i < n; ++i) {
    const std::string name = data.names.empty() ? "" : lower_case(data.names[i]);
    if (is_among(name, summary_words)) return i;
    if (i < start || d == 0) continue;
    const auto [totals, means, extremes] = agreements[i - start];
    const auto is_in_name = [&](std::string_view word) { return name.find(word) != name.npos; };
    if (totals + means > 0 && std::any_of(summary_words.begin(), summary_words.end(), is_in_name))
      return i;
    if (extremes == d && (name.starts_with("min") || name.starts_with("max"))) return i;
    // A mean without a name is an object amid the others, and does no harm.
    if (i >= beyond_chance && d >= 2 && (totals == d || (means == d && !data.names.empty())))
      return i;
  }
  return {};
}

}  // namespace

void refuse_odd_rows(const Dataset& data, const std::vector<std::size_t>& lines,
                     const InputOptions& options) {
  if (is_among("none", options.drop_rows)) return;
  Columns columns;
  for (std::size_t j = 0; j < data.values.columns; ++j) {
    if (!data.is_categorical(j)) columns.push_back(j);
  }
  const auto refuse = [&](std::size_t row, std::string_view cause) {
    const std::size_t rest = data.n_objects - row;
    const bool is_named =
        !data.names.empty() && !data.names[row].empty() && !read_count(data.names[row]);
    const bool may_end = row > 0 && rest <= n_last && !options.transpose;
    throw InputError(Position{lines[row], 1}, cause, ". Give --drop-rows ",
                     is_named ? printable(data.names[row]) : concat(row + 1), " to leave it out, ",
                     may_end ? concat("--footer ", rest, " if the table ends above it, ") : "",
                     may_end ? "or --footer 0" : "or --drop-rows none", " to cluster it");
  };
  constexpr std::string_view describes =
      ": the row is unlike all the others, and may describe the columns, as times do";
  if (describes_columns(data, columns, 0)) refuse(0, describes);
  if (options.footer) return;
  if (const auto row = first_summary_row(data, columns))
    refuse(*row, ": the row holds totals or averages of others");
  if (describes_columns(data, columns, data.n_objects - 1)) refuse(data.n_objects - 1, describes);
}

}  // namespace tool
