// From the cells of a column to categories.
#include <cmath>

#include "input/cells.hpp"
#include "input/dataset.hpp"

namespace tool {
namespace {

// How a cell is shown as a category, or nothing if it is missing.
std::string category_of(std::string_view cell, const InputOptions& options) {
  const Cell read = read_cell(cell, options);
  // Among numbers None is a missing cell, but beside "mild" and "severe" it is an answer.
  if (read.kind == Cell::missing &&
      (lower_case(cell) != "none" || is_among(cell, options.missing))) {
    return {};
  }
  constexpr double exact_integers = 0x1p53;
  const bool is_whole =
      read.value == std::floor(read.value) && std::abs(read.value) < exact_integers;
  return is_whole ? std::to_string(std::llround(read.value)) : std::string(cell);
}

}  // namespace

void FactorBuilder::add(const std::string& cell) {
  codes_.push_back(spellings_.try_emplace(cell, static_cast<int>(spellings_.size())).first->second);
}

Factor FactorBuilder::finish(std::string name, const InputOptions& options) && {
  std::vector<std::string> texts(spellings_.size());
  for (const auto& [spelling, code] : spellings_) texts[code] = category_of(spelling, options);
  const sc::Categories levels = sc::merge_categories(texts);
  Factor factor{std::move(name), levels.names, std::move(codes_)};
  for (int& code : factor.codes) code = levels.codes[code];
  for (std::size_t t = 0; t < texts.size(); ++t) {
    if (const int level = levels.codes[t];
        level != Factor::missing && levels.names[level] != texts[t])
      factor.merged.push_back(concat(texts[t], " as ", levels.names[level]));
  }
  return factor;
}

}  // namespace tool
