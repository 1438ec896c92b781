// Finds the header among the first records of a table.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "input/cells.hpp"
#include "input/records.hpp"

namespace tool {

// The first records of a table, and the width and numeric columns that most of them have.
class Sample {
 public:
  Sample(const Text& text, const InputOptions& options)
      : records(sample_records(text)), options_(options) {
    std::map<std::size_t, std::vector<const Record*>> by_width;
    for (const Record& record : records) {
      const auto is_numeric = [&](const Field& field) { return cell(field.text).is_numeric(); };
      if (std::none_of(record.fields.begin(), record.fields.end(), is_numeric)) continue;
      auto& alike = by_width[record.size()];
      alike.push_back(&record);
      if (alike.size() >= by_width[width].size()) width = record.size();
    }
    if (width == 0) throw InputError("no row holds a number");
    for (std::size_t j = 0; j < width; ++j) {
      std::size_t numbers = 0, texts = 0;
      for (const Record* record : by_width[width]) {
        numbers += cell((*record)[j]).is_numeric();
        texts += cell((*record)[j]).kind == Cell::text;
        if (!(*record)[j].empty()) filled = j + 1;
      }
      if (numbers > 0 && numbers >= texts) numeric.push_back(j);
    }
  }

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
           (2 * numbers > numeric.size() || (words > 0 && words <= numbers));
  }
  bool is_one_short(const Record& record) const { return record.size() + 1 == filled; }

  std::vector<Record> records;
  std::size_t width = 0;
  std::size_t filled = 0;  // the width without empty columns at the end
  std::vector<std::size_t> numeric;

 private:
  const InputOptions& options_;
};

// One of the sample's records, or null. Throws if the first row may be either names or data.
const Record* find_header(const Sample& sample, const InputOptions& options);

}  // namespace tool
