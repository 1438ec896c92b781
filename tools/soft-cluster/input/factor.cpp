// From the cells of a column to categories.
#include <cmath>
#include <map>

#include "input/cells.hpp"
#include "input/dataset.hpp"

namespace tool {
namespace {

// How a cell is shown as a category, or none if it is missing.
std::optional<std::string> category_of(std::string_view cell, const InputOptions& options) {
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
  std::map<std::pair<double, std::string>, std::vector<int>> spellings_of;
  for (const auto& [spelling, code] : spellings_) {
    if (const auto category = category_of(spelling, options)) {
      const Cell read = read_cell(*category, {});
      spellings_of[{read.kind == Cell::number ? read.value : HUGE_VAL, *category}].push_back(code);
    }
  }
  Factor factor{std::move(name), {}, std::move(codes_)};
  std::vector<int> level_of(spellings_.size(), Factor::missing);
  std::map<std::string, int> by_key;
  for (const auto& [category, codes] : spellings_of) {
    const std::string& text = category.second;
    const auto [level, is_new] = by_key.try_emplace(name_key(text), by_key.size());
    if (is_new) factor.levels.push_back(text);
    if (!is_new) factor.merged.push_back(concat(text, " as ", factor.levels[level->second]));
    for (const int code : codes) level_of[code] = level->second;
  }
  for (int& code : factor.codes) code = level_of[code];
  return factor;
}

}  // namespace tool
