#include "input/rows.hpp"

#include <algorithm>
#include <cmath>

#include "input/cells.hpp"

namespace tool {
namespace {

std::vector<std::size_t> numeric_columns(const Dataset& data) {
  std::vector<std::size_t> found;
  for (std::size_t j = 0; j < data.values.columns; ++j) {
    if (!data.is_categorical(j)) found.push_back(j);
  }
  return found;
}

// Whether the first row is far from the others in many columns, and also of another make: it
// rises as an axis does, or has whole numbers where they have fractions. An outlier is only far.
bool describes_columns(const Dataset& data) {
  constexpr std::size_t fewest_columns = 3, fewest_rows = 5, most_rows = 2000;
  const std::vector<std::size_t> columns = numeric_columns(data);
  const std::size_t n = std::min(data.n_objects, most_rows);
  if (columns.size() < fewest_columns || n < fewest_rows) return false;
  const std::size_t body = std::min(n / 4, EdgeLines::n_last);  // more such rows may follow
  std::vector<double> first;
  std::size_t n_far = 0, n_fractions = 0;
  for (const std::size_t j : columns) {
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (std::size_t i = body; i < n; ++i) {
      const double x = data.values(i, j);
      low = std::min(low, x);
      high = std::max(high, x);
      n_fractions += x - std::floor(x) > 0;
    }
    const double x = data.values(0, j);
    n_far += low < high && std::max(low - x, x - high) > (high - low) / 2;
    if (!std::isnan(x)) first.push_back(x);
  }
  if (3 * n_far <= columns.size() || std::equal(first.begin() + 1, first.end(), first.begin())) {
    return false;
  }
  const auto is_whole = [](double x) { return x == std::floor(x); };
  return std::is_sorted(first.begin(), first.end()) ||
         (std::all_of(first.begin(), first.end(), is_whole) &&
          2 * n_fractions > (n - body) * columns.size());
}

// The rows of one column so far.
struct Tally {
  double count = 0, total = 0, low = HUGE_VAL, high = -HUGE_VAL;

  void add(double x) {
    if (std::isnan(x)) return;
    count += 1;
    total += x;
    low = std::min(low, x);
    high = std::max(high, x);
  }
  // Both allow for the digits that a spreadsheet shows.
  bool has_total(double x) const { return std::abs(x - total) < 1e-4 * std::abs(total); }
  bool has_mean(double x) const { return std::abs(x - total / count) < 1e-3 * (high - low); }
};

// The first of the last rows that sums up those above it, by its values or by its name.
std::optional<std::size_t> first_summary_row(const Dataset& data) {
  constexpr std::size_t fewest_above = 2, beyond_chance = 4;
  const std::vector<std::size_t> columns = numeric_columns(data);
  const std::size_t n = data.n_objects;
  const std::size_t start = std::max(n - std::min(n, EdgeLines::n_last), std::min(n, fewest_above));
  std::vector<std::size_t> n_totals(n - start), n_means(n - start);
  for (const std::size_t j : columns) {
    Tally above;
    for (std::size_t i = 0; i < n; ++i) {
      const double x = data.values(i, j);
      if (i >= start) {
        n_totals[i - start] += above.has_total(x);
        n_means[i - start] += above.has_mean(x);
      }
      above.add(x);
    }
  }
  for (std::size_t i = start; i < n; ++i) {
    const std::string name = data.names.empty() ? "" : lower_case(data.names[i]);
    for (const char* word : {"total", "sum", "mean", "average", "median", "std", "stdev"}) {
      const bool has_values = n_totals[i - start] + n_means[i - start] > 0;
      if (name == word || (has_values && name.find(word) != name.npos)) return i;
    }
    // A mean without a name is an object amid the others, and does no harm.
    const std::size_t n_agree =
        std::max(n_totals[i - start], data.names.empty() ? 0 : n_means[i - start]);
    if (i >= beyond_chance && n_agree >= 2 && n_agree == columns.size()) return i;
  }
  return {};
}

}  // namespace

Rows::Rows(const Layout& layout, const InputOptions& options)
    : layout_(layout), options_(options), rest_(layout.rows), not_yet_dropped_(options.drop_rows) {
  std::erase(not_yet_dropped_, "none");
}

bool Rows::take(Record& record) {
  for (std::size_t line = rest_.line; take_record(rest_, record); line = rest_.line) {
    if (n_seen_ > 0) n_blank_ += record.from.line - line;
    if (record.starts_with_hash() && is_comment(record)) {
      ++n_comments_;
    } else if (++n_seen_, !options_.drop_rows.empty() && is_dropped(record)) {
      ++n_dropped_;
    } else {
      layout_.check_width(record);
      return true;
    }
  }
  return false;
}

bool Rows::is_comment(const Record& record) const {
  if (read_cell(record[0], options_).kind == Cell::missing) return false;  // #N/A
  if (options_.comments) return *options_.comments;
  const auto is_numeric = [&](const Field& f) { return read_cell(f.text, options_).is_numeric(); };
  const bool has_numbers = std::any_of(record.fields.begin(), record.fields.end(), is_numeric);
  if (record.size() != layout_.width || record.filled() == 1 ||
      (layout_.has_numbers && !has_numbers)) {
    return true;
  }
  if (layout_.names_have_hashes) return false;
  throw InputError(Example{record.at(0), record[0]}, " may start a comment or name a row. ",
                   "Give --comments to leave such lines out, or --no-comments to cluster them");
}

bool Rows::is_dropped(const Record& record) {
  const auto names_it = [&](const std::string& key) {
    const auto number = read_count(key);
    return number ? number == n_seen_ : key == record[0] && key != "none";
  };
  std::erase_if(not_yet_dropped_, names_it);
  return std::any_of(options_.drop_rows.begin(), options_.drop_rows.end(), names_it);
}

void Rows::finish(std::vector<std::string>& notes) const {
  if (!not_yet_dropped_.empty()) {
    throw InputError("--drop-rows: there is no row ", in_quotes(not_yet_dropped_[0]));
  }
  const auto note = [&](std::size_t count, std::string_view noun, std::string_view where) {
    if (count > 0) notes.push_back(concat("Skipped ", counted(count, noun), where, '.'));
  };
  note(layout_.title_lines, "line", " above the table");
  note(n_blank_, "blank row", "");
  note(n_comments_, "comment line", "");
  note(n_dropped_, "row", ", as asked");
}

void refuse_odd_rows(const Dataset& data, const EdgeLines& lines, const InputOptions& options) {
  const bool keeps_all = std::count(options.drop_rows.begin(), options.drop_rows.end(), "none") > 0;
  if (!keeps_all && describes_columns(data)) {
    const bool is_named = !data.names.empty() && !read_count(data.names[0]);
    throw InputError(Position{lines.first, 1}, ": the first row is unlike all the others, and may ",
                     "describe the columns, as times do. Give --drop-rows ",
                     is_named ? printable(data.names[0]) : "1",
                     " to leave it out, or --drop-rows none to cluster it");
  }
  if (options.footer) return;
  if (const auto row = first_summary_row(data)) {
    const std::size_t count = data.n_objects - *row;
    throw InputError(Position{lines.last[lines.last.size() - count], 1},
                     ": this row holds the totals or averages of those above it. Give --footer ",
                     count, " to end the table before it, or --footer 0 to cluster it");
  }
}

}  // namespace tool
