// Dissimilarities that were given as features, because --precomputed was forgotten.
#include <algorithm>
#include <cmath>
#include <set>

#include "input/doubts.hpp"

namespace tool {
namespace {

constexpr std::string_view advice =
    ". Give evclus --precomputed if it holds dissimilarities, or --metric euclidean if it holds "
    "features";

// How PLINK, KING and the like head the two objects of a pair, in whichever columns.
constexpr std::array pair_titles{std::pair("IID1", "IID2"), std::pair("ID1", "ID2"),
                                 std::pair("SNP_A", "SNP_B")};

// Names: no pair comes twice, and the columns share their names, but not row by row.
bool pairs_names(const Layout& layout, std::size_t from, std::size_t to,
                 const InputOptions& options) {
  constexpr std::size_t most_rows = 20'000;
  std::set<std::pair<std::string_view, std::string_view>> pairs;
  std::set<std::string_view> starts, ends;
  std::size_t n_equal = 0;
  Rows rows(layout, options);
  for (Record record; pairs.size() < most_rows && rows.take(record);) {
    if (!pairs.emplace(record[from], record[to]).second) return false;
    starts.insert(record[from]);
    ends.insert(record[to]);
    n_equal += record[from] == record[to];
  }
  const std::size_t shared =
      std::count_if(starts.begin(), starts.end(), [&](auto name) { return ends.contains(name); });
  return 2 * shared >= std::min(starts.size(), ends.size()) && 2 * n_equal <= pairs.size();
}

// Numbers: they count the objects from 0 or 1, no pair comes twice, and none is apart from itself.
bool pairs_numbers(const Column& from, const Column& to, const Column& value) {
  const std::size_t n = from.values.size();
  std::vector<std::pair<double, double>> pairs;
  std::vector<bool> occurs(n + 1);
  for (std::size_t i = 0; i < n; ++i) {
    const double a = from.values[i], b = to.values[i];
    for (const double object : {a, b}) {
      if (!(object >= 0 && object <= n) || object != std::floor(object)) return false;
      occurs[static_cast<std::size_t>(object)] = true;
    }
    if (a == b && value.values[i] != 0) return false;
    pairs.emplace_back(a, b);
  }
  std::sort(pairs.begin(), pairs.end());
  return std::is_sorted(occurs.rbegin(), occurs.rend() - 1) &&
         std::adjacent_find(pairs.begin(), pairs.end()) == pairs.end();
}

// A triangle without its diagonal has an empty column, which the reader has left out.
bool is_triangle(const Numbers& values, std::size_t n) {
  bool is_lower = true, is_upper = true;
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j + 1 < n; ++j)
      (j < i ? is_upper : is_lower) &= std::isnan(values(i, j));
  }
  return is_lower != is_upper;
}

}  // namespace

void refuse_pair_list(const Layout& layout, const std::vector<Column>& columns,
                      const InputOptions& options) {
  constexpr std::size_t fewest_pairs = 6;  // those of four objects
  const std::size_t j = layout.starts_with_row_names();
  if (columns.size() < j + 3 || columns[0].values.size() < fewest_pairs || !layout.has_numbers)
    return;
  const NameIndex titles(layout.header);
  for (const auto& [first, second] : pair_titles) {
    const auto as = titles.find(first), bs = titles.find(second);
    if (as.empty() || bs.empty() || !pairs_names(layout, as[0], bs[0], options)) continue;
    throw InputError("the table lists pairs of objects", advice,
                     ". Name the pairs' columns: ", "--columns ", first, ',', second, ",VALUE");
  }
  const Column &from = columns[j], &to = columns[j + 1];
  if (from.is_text() && to.is_text()
          ? pairs_names(layout, j, j + 1, options)
          : columns.size() == j + 3 && pairs_numbers(from, to, columns[j + 2])) {
    throw InputError("the table lists pairs of objects", advice);
  }
}

void refuse_square(const Numbers& values) {
  constexpr std::size_t fewest_objects = 3, most_objects = 200;
  constexpr double alike = 0.1;  // two measurements of one pair, as a share of the larger
  const std::size_t n = std::min(values.rows, most_objects);
  if (n < fewest_objects) return;
  if (values.rows == values.columns + 1 && is_triangle(values, n))
    throw InputError("the table is a triangle", advice);
  if (values.rows != values.columns) return;
  double largest = 0, low = HUGE_VAL, high = -HUGE_VAL;
  bool mirrors = true, lower_is_empty = true, upper_is_empty = true;
  for (std::size_t i = 0; i < n; ++i) {
    low = std::min(low, values(i, i));
    high = std::max(high, values(i, i));
    for (std::size_t j = 0; j < i; ++j) {
      const double a = values(i, j), b = values(j, i);
      largest = std::max({largest, std::abs(a), std::abs(b)});
      mirrors &= !(std::abs(a - b) > alike * std::max(std::abs(a), std::abs(b)));
      lower_is_empty &= !(a > 0);
      upper_is_empty &= !(b > 0);
    }
  }
  const bool is_zero = low == 0 && high == 0, is_level = !(high - low > alike * alike * largest);
  if (is_zero || (is_level && largest > 0 && (mirrors || lower_is_empty != upper_is_empty))) {
    throw InputError("the table is square, with the diagonal of a matrix of pairs", advice);
  }
}

}  // namespace tool
