#include "input/square.hpp"

#include <algorithm>

#include "input/limits.hpp"

namespace tool {
namespace {

struct Survey {
  double largest = 0;
  bool lower_is_filled = false;
  bool upper_is_filled = false;
  std::size_t lower_missing = 0;
  std::size_t upper_missing = 0;
};

Survey survey(const Numbers& values, const Locator& locate) {
  Survey found;
  std::pair<std::size_t, std::size_t> smallest_at;
  double smallest = 0;
  for (std::size_t i = 0; i < values.rows; ++i) {
    for (std::size_t j = 0; j < values.columns; ++j) {
      const double d = values(i, j);
      if (std::isinf(d)) throw InputError(locate(i, j), ": a dissimilarity cannot be infinite");
      if (d < smallest) std::tie(smallest, smallest_at) = std::pair(d, std::pair(i, j));
      found.largest = std::max(found.largest, d);
      if (i == j && values.columns > 1) continue;
      (i > j ? found.lower_is_filled : found.upper_is_filled) |= d > 0;
      (i > j ? found.lower_missing : found.upper_missing) += std::isnan(d);
    }
  }
  if (!agree(smallest, 0, found.largest)) {
    throw InputError(
        locate(smallest_at.first, smallest_at.second), ": ", smallest,
        " is negative, which no dissimilarity is. Are these correlations or features?");
  }
  return found;
}

void check_diagonal(const Numbers& values, double largest, const Locator& locate) {
  for (std::size_t i = 0; i < values.rows; ++i) {
    const double d = values(i, i);
    if (std::isnan(d) || d <= 1e-6 * largest) continue;
    throw InputError(locate(i, i), ": the diagonal holds ", d, ", not 0. ",
                     agree(d, largest, largest)
                         ? "These look like similarities; convert them, for instance to 1 - s"
                         : "Are these dissimilarities, with rows and columns in the same order?");
  }
}

// Returns the number of pairs that neither triangle gives.
std::size_t check_symmetry(const Numbers& values, double largest, const Locator& locate) {
  std::size_t n_unknown = 0;
  for (std::size_t i = 0; i < values.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double a = values(i, j), b = values(j, i);
      n_unknown += std::isnan(a) && std::isnan(b);
      if (std::isnan(a) || std::isnan(b) || agree(a, b, largest)) continue;
      throw InputError(locate(i, j), " holds ", a, ", but ", locate(j, i), " holds ", b,
                       ". The matrix must be symmetric, or have one triangle empty");
    }
  }
  return n_unknown;
}

std::size_t objects_of_condensed(std::size_t n_pairs) {
  const auto n = static_cast<std::size_t>(std::ceil(std::sqrt(2.0 * n_pairs)));
  if (n * (n - 1) / 2 == n_pairs) return n;
  throw InputError("a condensed matrix has n (n - 1) / 2 values, and no n gives ", n_pairs);
}

}  // namespace

Dataset checked_dissimilarities(const Numbers& values, const Locator& locate) {
  const bool is_condensed = values.columns == 1;
  if (!is_condensed && values.rows != values.columns) {
    throw InputError("a dissimilarity matrix is square, but this is ", values.rows, " x ",
                     values.columns, ". Leave out --precomputed if it holds features");
  }
  Dataset data{.form = is_condensed ? Form::condensed : Form::square,
               .n_objects = is_condensed ? objects_of_condensed(values.rows) : values.rows,
               .values = values};
  matrix_limit.check(data.n_objects);
  const Survey found = survey(values, locate);
  if (is_condensed) {
    data.n_missing = found.lower_missing + found.upper_missing;
    return data;
  }
  check_diagonal(values, found.largest, locate);
  if (found.lower_is_filled == found.upper_is_filled) {
    data.n_missing = check_symmetry(values, found.largest, locate);
    return data;
  }
  data.form = found.lower_is_filled ? Form::lower : Form::upper;
  data.n_missing = found.lower_is_filled ? found.lower_missing : found.upper_missing;
  data.notes.push_back(concat("Mirrored the ", found.lower_is_filled ? "lower" : "upper",
                              " triangle, as the other is empty."));
  return data;
}

double Dataset::dissimilarity(std::size_t i, std::size_t j) const {
  if (i == j) return 0;
  if (i > j) std::swap(i, j);
  if (form == Form::pairs) {
    const auto precedes = [=](const ListedPair& p) { return p.i != i ? p.i < i : p.j < j; };
    const auto pair = std::partition_point(pairs.begin(), pairs.end(), precedes);
    return pair != pairs.end() && pair->i == i && pair->j == j ? pair->dissimilarity : absent;
  }
  double d = form == Form::condensed ? values(i * n_objects - i * (i + 1) / 2 + j - i - 1, 0)
             : form == Form::lower   ? values(j, i)
                                     : values(i, j);
  if (form == Form::square && std::isnan(d)) d = values(j, i);
  return d < 0 ? 0 : d;  // rounding, as in 1 - cosine
}

}  // namespace tool
