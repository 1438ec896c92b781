// Which part of a matrix the rows of a file are: the whole or a triangle, with or without diagonal.
#include <algorithm>
#include <cmath>

#include "input/cells.hpp"
#include "input/square.hpp"

namespace tool {
namespace {

// The diagonal is 0, or of similarities each row's largest value.
Shape find_shape(const std::vector<Row>& rows, bool named, bool holds_similarities) {
  const std::size_t m = rows.size(), top = rows[0].values.size();
  bool is_lower = true, is_upper = true, ends_on_diagonal = true, starts_on_diagonal = true;
  bool first_column_is_empty = true;
  for (std::size_t i = 0; i < m; ++i) {
    const std::vector<double>& values = rows[i].values;
    is_lower &= values.size() <= i + 1;
    is_upper &= values.size() + i <= top;
    const auto may_be_diagonal = [&](double x) {
      const auto is_larger = [x](double other) { return other > x; };
      return holds_similarities ? std::none_of(values.begin(), values.end(), is_larger) : !(x > 0);
    };
    ends_on_diagonal &= values.size() <= i || may_be_diagonal(values[i]);
    starts_on_diagonal &= values.empty() || may_be_diagonal(values[0]);
    first_column_is_empty &= values.empty() || std::isnan(values[0]);
  }
  if (is_lower && ends_on_diagonal) return {Shape::lower, rows.back().values.size() == m, m};
  if (is_lower) return {Shape::lower, false, m + 1, 1};
  if (is_upper) return {Shape::upper, starts_on_diagonal, top + !starts_on_diagonal};
  return {Shape::whole, true, m + (!named && first_column_is_empty && top == m + 1)};
}

void check_lengths(const std::vector<Row>& rows, const Shape& shape, bool named) {
  const bool may_lack_row = shape.part == Shape::whole || !shape.has_diagonal;
  if (rows.size() > shape.n || rows.size() + may_lack_row < shape.n || shape.n < 2) {
    throw InputError(Position{rows.back().line, 1}, ": the matrix ends after ",
                     counted(rows.size(), "row"), ", but its first row is one of ", shape.n);
  }
  if (const std::size_t width = rows[0].n_fields - named;
      shape.part == Shape::whole && width < rows.size() && rows[1].n_fields == rows[0].n_fields) {
    throw InputError(Position{rows[width].line, 1}, ": a matrix of ", counted(width, "column"),
                     " ends before this row. Leave out --precomputed if the table holds features");
  }
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const std::size_t length = shape.length(r + shape.first_row);
    const std::size_t found = rows[r].n_fields - named;
    if (found >= length && (rows[r].values.size() <= length || shape.part != Shape::whole)) {
      continue;
    }
    throw InputError(Position{rows[r].line, std::min(found, length) + named + 1}, ": the row has ",
                     counted(found, "value"), " where a matrix of ", shape.n, " rows has ", length,
                     ". Leave out --precomputed if the table holds features");
  }
}

// Without this a triangle of similarities would pass for one that lacks its diagonal.
void refuse_constant_edge(const std::vector<Row>& rows, const Shape& shape, bool named) {
  if (shape.has_diagonal || rows.size() < 3 || rows[0].values.empty()) return;
  const double edge = rows[0].values[0];
  for (const Row& row : rows) {
    const std::vector<double>& v = row.values;
    if (v.empty() || (shape.part == Shape::lower ? v.back() : v.front()) != edge) return;
    if (std::any_of(v.begin(), v.end(), [&](double d) { return d > edge; })) return;
  }
  throw InputError(Position{rows[0].line, named + 1U}, ": every row has its largest value, ", edge,
                   ", on the diagonal. ", similarity_advice,
                   "; if they are dissimilarities, add their diagonal of zeros");
}

}  // namespace

Shape shape_of_rows(const std::vector<Row>& rows, bool named, bool holds_similarities) {
  const Shape shape = find_shape(rows, named, holds_similarities);
  check_lengths(rows, shape, named);
  refuse_constant_edge(rows, shape, named);
  return shape;
}

Dataset checked_rows(std::vector<Row>& rows, const Shape& shape, bool named,
                     const InputOptions& options) {
  const std::size_t n = shape.n;
  std::vector<double> values;
  values.reserve(n * n);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const std::size_t i = r + shape.first_row;
    const std::vector<double> row = std::move(rows[r].values);
    values.resize(i * n + shape.first_column(i), missing_value);
    values.insert(values.end(), row.begin(), row.end());
  }
  values.resize(n * n, missing_value);

  const auto locate = [&](std::size_t i, std::size_t j) {
    const std::size_t column = j - shape.first_column(i) + named + 1;
    return concat(Position{rows.at(i - shape.first_row).line, column});
  };
  return checked_dissimilarities(Numbers::owning(std::move(values), n, n), locate, options);
}

}  // namespace tool
