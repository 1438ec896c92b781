// Weka's ARFF: declarations of the columns, then rows that give all cells or those that are not 0.
#include <iomanip>
#include <utility>

#include "input/cells.hpp"
#include "input/readers.hpp"

namespace tool {
namespace {

// The words of a line up to any comment, with their quotes and backslashes resolved. A brace that
// opens is a word.
std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words;
  std::size_t at = 0;
  while ((at = line.find_first_not_of(" \t,}", at)) != line.npos && line[at] != '%') {
    const char first = line[at];
    std::string& word = words.emplace_back();
    if (first != '\'' && first != '"') {
      word = line.substr(at, first == '{' ? 1 : line.find_first_of(" \t,{}%", at) - at);
      at += word.size();
      continue;
    }
    for (++at; at < line.size();) {
      const char letter = line[at++];
      if (letter == first) break;
      word += letter == '\\' && at < line.size() ? line[at++] : letter;
    }
  }
  return words;
}

}  // namespace

// The rows are rewritten as CSV, each on its own line, and then read as any table is.
Dataset read_arff(Text text, const InputOptions& options) {
  if (options.content != Content::features || options.transpose)
    throw InputError("an ARFF file holds features, with a row for each object");
  Layout layout{.names_have_hashes = true};
  std::vector<std::string> zeros;  // what a sparse row leaves out: 0, or the first category
  for (std::string keyword; keyword != "@data";) {
    if (text.bytes.empty()) throw InputError("the ARFF file has no line @data");
    const std::vector<std::string> words = words_of(text.take_line());
    keyword = words.empty() ? "" : lower_case(words[0]);
    if (keyword != "@attribute" || words.size() < 3) continue;
    const bool is_nominal = words[2] == "{" && words.size() > 3;
    if (is_nominal) layout.nominal.push_back(layout.width);
    layout.header.push_back(words[1]);
    zeros.push_back(is_nominal ? words[3] : "0");
    column_limit.check(++layout.width);
  }
  if (layout.width == 0) throw InputError("the ARFF file has no line @attribute");
  const std::size_t first_line = text.line;
  std::ostringstream table;
  for (; !text.bytes.empty(); table << '\n') {
    std::vector<std::string> cells = words_of(text.take_line());
    if (!cells.empty() && cells[0] == "{") {
      const std::vector<std::string> words = std::exchange(cells, zeros);
      for (std::size_t w = 1; w < words.size(); w += 2) {
        const std::size_t j = read_count(words[w]).value_or(layout.width);
        if (j >= layout.width || w + 1 == words.size()) {
          throw InputError(Example{{text.line - 1, w}, words[w]},
                           " is no column's number with a value");
        }
        cells[j] = words[w + 1];
      }
    }
    for (const std::string& cell : cells)
      table << (&cell == cells.data() ? "" : ",") << std::quoted(cell, '"', '"');
    text_limit.check(table.tellp());
  }
  const std::string rows = std::move(table).str();
  layout.rows = {rows, first_line};
  return read_table(layout, options);
}

}  // namespace tool
