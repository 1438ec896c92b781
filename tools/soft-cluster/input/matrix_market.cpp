// Matrix Market: a banner, the sizes, and then listed entries or all values, column by column.
#include "input/cells.hpp"
#include "input/readers.hpp"
#include "input/square.hpp"

namespace tool {
namespace {

// Moves to the next line that is no comment, which must have `width` fields.
bool take_line(Text& text, Record& record, std::size_t width) {
  while (take_record(text, record)) {
    if (record[0].starts_with('%')) continue;
    if (record.size() == width) return true;
    throw InputError(record.at(0), ": the line has ", counted(record.size(), "field"), ", not ",
                     width);
  }
  return false;
}

std::size_t number_in(const Record& record, std::size_t j, std::size_t low, std::size_t high) {
  if (const auto number = read_count(record[j]); number >= low && number <= high) return *number;
  throw InputError(Example{record.at(j), record[j]}, " is not a whole number from ", low, " to ",
                   high);
}

}  // namespace

Dataset read_matrix_market(Text text, const InputOptions& options) {
  const std::string banner = lower_case(text.take_line());
  const auto says = [&](const char* word) { return banner.find(word) != banner.npos; };
  const bool is_list = says("coordinate"), is_pattern = says("pattern"), is_skew = says("skew");
  const bool is_mirrored = is_skew || says("symmetric") || says("hermitian");
  if (says("complex")) throw InputError("the matrix holds complex numbers, not real ones");
  if (!is_mirrored && !says("general")) throw InputError("the first line names no symmetry");
  Record record;
  if (!take_line(text, record, 2 + is_list)) throw InputError("the matrix's sizes are missing");
  const std::size_t n = number_in(record, 0, 1, row_limit.most);
  const std::size_t d = number_in(record, 1, 1, row_limit.most);
  const bool has_pairs = is_list && options.content != Content::features;
  if ((is_mirrored || has_pairs) && n != d)
    throw InputError("the matrix is ", n, " x ", d, ", not square");
  is_list ? sparse_limit.check(std::max(n, d)) : cell_limit.check(n * d);
  const std::size_t count = is_list       ? number_in(record, 2, 0, row_limit.most)
                            : is_mirrored ? n * (is_skew ? n - 1 : n + 1) / 2
                                          : n * d;
  NumberReader read_number(options);
  std::vector<Entry> entries;
  // Values without a place run down each column, in a mirrored matrix from the diagonal.
  for (std::size_t i = is_skew, j = 0; take_line(text, record, is_list ? 3 - is_pattern : 1); ++i) {
    if (i == n) std::tie(i, j) = std::pair(is_mirrored ? j + 1 + is_skew : 0, j + 1);
    if (is_list)
      std::tie(i, j) = std::pair(number_in(record, 0, 1, n) - 1, number_in(record, 1, 1, d) - 1);
    const Example cell{record.at(record.size() - 1), record[record.size() - 1]};
    entries.push_back({{i, j, is_pattern ? 1 : read_number(cell)}, cell.at});
  }
  read_number.check_marks(' ');
  if (entries.size() != count) {
    throw InputError("the sizes promise ", counted(count, "value"), ", but ", entries.size(),
                     " follow");
  }
  if (has_pairs) return checked_pairs(std::move(entries), n, options);
  std::vector<Numbers::Entry> cells;
  for (const Entry& e : entries) {
    cells.push_back({e.i, e.j, e.dissimilarity});
    if (is_mirrored && e.i != e.j)
      cells.push_back({e.j, e.i, (is_skew ? -1 : 1) * e.dissimilarity});
  }
  if (is_list) return read_array(Numbers::listed(std::move(cells), n, d), options);
  std::vector<double> values(n * d);
  for (const auto& [i, j, value] : cells) values[j * n + i] = value;
  return read_array(Numbers::owning(std::move(values), n, d, true), options);
}

}  // namespace tool
