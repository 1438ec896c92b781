// Finds the header among the first records of a table.
#pragma once

#include <algorithm>
#include <vector>

#include "input/cells.hpp"
#include "input/records.hpp"

namespace tool {

// The first records of a table, and the width and numeric columns that most of them have.
class Sample {
 public:
  Sample(const Text& text, const InputOptions& options);

  Cell cell(std::string_view text) const { return read_cell(text, options_); }

  // How many of the numeric columns hold this kind of cell.
  std::size_t count(const Record& record, Cell::Kind kind) const {
    return std::count_if(numeric.begin(), numeric.end(),
                         [&](std::size_t j) { return cell(record[j]).kind == kind; });
  }
  std::size_t count_numeric(const Record& record) const {
    return count(record, Cell::number) + count(record, Cell::unusable);
  }
  bool is_full_row(const Record& record) const {
    const std::size_t numbers = count_numeric(record), words = count(record, Cell::text);
    return record.size() >= filled &&
           (numeric.empty() || 2 * numbers > numeric.size() || (words > 0 && words <= numbers));
  }
  bool is_one_short(const Record& record) const { return record.size() + 1 == filled; }

  std::vector<Record> records;
  std::size_t width = 0;
  std::size_t filled = 0;            // the width without empty columns at the end
  std::vector<std::size_t> numeric;  // none in a table of text

 private:
  const InputOptions& options_;
};

// One of the sample's records, or null. Throws if the first row may be either names or data.
const Record* find_header(const Sample& sample, const InputOptions& options);

}  // namespace tool
