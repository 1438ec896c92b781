// Files about the objects of the input: their true classes, and pairs of them.
#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "input/cells.hpp"
#include "input/layout.hpp"
#include "input/readers.hpp"

namespace tool {
namespace {

using Cells = std::vector<std::string>;

// Finds objects by their names.
class Directory {
 public:
  static constexpr std::size_t several = -1;

  explicit Directory(const Dataset& data) {
    for (std::size_t i = 0; i < data.names.size(); ++i) {
      if (const auto [entry, is_new] = rows_.try_emplace(data.names[i], i); !is_new) {
        entry->second = several;
      }
    }
  }

  std::optional<std::size_t> find(std::string_view name) const {
    const auto entry = rows_.find(name);
    return entry == rows_.end() ? std::nullopt : std::optional(entry->second);
  }

 private:
  std::unordered_map<std::string_view, std::size_t> rows_;
};

// There may be no numbers to tell the separator by, and "group 1" may be one cell.
std::vector<Record> read_records(std::string_view bytes, char otherwise) {
  Text text = open_text(bytes, {.separator = ','});
  const std::size_t mark = text.bytes.find_first_of("\t;,");
  text.separator = mark == std::string_view::npos ? otherwise : text.bytes[mark];
  std::vector<Record> records;
  for (Record record; take_record(text, record);) records.push_back(record);
  return records;
}

Cells column_of(const std::vector<Record>& records, std::size_t j) {
  Cells cells;
  cells.reserve(records.size());
  for (const Record& record : records) {
    cells.push_back(j < record.size() ? record.fields[j].unescaped() : "");
  }
  return cells;
}

// Classes, unlike names and remarks, are neither all different nor all the same.
std::size_t class_column(const std::vector<Record>& records, std::optional<std::size_t> names) {
  const std::size_t width = std::max(records[0].size(), records.back().size());
  std::optional<std::size_t> classes;
  std::optional<std::size_t> last_filled;
  for (std::size_t j = 0; j < width; ++j) {
    if (j == names) continue;
    if (!records[0][j].empty()) last_filled = j;
    const Cells cells = column_of(records, j);
    const std::size_t distinct = std::set(cells.begin(), cells.end()).size();
    if (distinct == 1 || distinct == records.size()) continue;
    if (classes) {
      throw InputError("columns ", *classes + 1, " and ", j + 1,
                       " could both be the labels. Keep only one");
    }
    classes = j;
  }
  if (!classes && !last_filled) throw InputError("no column holds labels");
  return classes ? *classes : *last_filled;
}

// The column in which most cells are names of the input, each of another object.
std::optional<std::size_t> name_column(const std::vector<Record>& records, const Dataset& data,
                                       const Directory& objects) {
  for (std::size_t j = 0; records.back().size() > 1 && j < records.back().size(); ++j) {
    std::set<std::size_t> found;
    for (const std::string& cell : column_of(records, j)) {
      if (const auto i = objects.find(cell); i && i != Directory::several) found.insert(*i);
    }
    if (2 * found.size() > std::min(records.size(), data.n_objects)) return j;
  }
  return {};
}

Cells labels_by_name(std::vector<Record> records, std::size_t names, const Dataset& data,
                     const Directory& objects) {
  const std::size_t n_others =
      std::erase_if(records, [&](const Record& r) {  // the header, and objects of a larger study
        return names >= r.size() || !objects.find(r.fields[names].unescaped());
      });
  if (n_others > 1 && records.size() + 1 == data.n_objects && read_count(records[0][names])) {
    throw InputError(
        "the numbers in column ", names + 1, " match all rows but one, as if one file ",
        "counted from 0 and the other from 1. Keep only the labels, in the rows' order");
  }
  const Cells keys = column_of(records, names),
              labels = column_of(records, class_column(records, names));
  std::unordered_map<std::string_view, std::string_view> label_of;
  for (std::size_t r = 0; r < records.size(); ++r) {
    if (label_of.try_emplace(keys[r], labels[r]).first->second != labels[r]) {
      throw InputError(Example{records[r].at(names), keys[r]}, " has another label above");
    }
  }
  Cells ordered;
  for (const std::string& name : data.names) ordered.emplace_back(label_of[name]);
  return ordered;
}

// A header is a word that is no label below it.
Cells labels_by_place(std::vector<Record> records, std::size_t n) {
  const auto mismatch = [&](std::size_t count) {
    return concat(counted(count, "label"), " for ", n, " objects");
  };
  if (records.size() != n && records.size() != n + 1) throw InputError(mismatch(records.size()));
  const std::vector<Record> below(records.end() - n, records.end());
  const std::size_t j = class_column(below, {});
  const Cells cells = column_of(records, j);
  const std::multiset others(cells.begin() + 1, cells.end());
  const bool is_word = read_cell(cells[0], {}).kind == Cell::text;
  if (records.size() > n && is_word && others.contains(cells[0])) throw InputError(mismatch(n + 1));
  const auto recurs = [&](const std::string& cell) { return others.count(cell) > 1; };
  const auto is_numeric = [](const std::string& cell) {
    return read_cell(cell, {}).kind != Cell::text;
  };
  const std::set classes(others.begin(), others.end());
  if (n > 2 && is_word && classes.size() + 1 == cells.size() && !classes.contains(cells[0])) {
    throw InputError("all labels differ, as names do");
  }
  if (records.size() == n && is_word && !classes.contains(cells[0]) && classes.size() > 1 &&
      (std::all_of(classes.begin(), classes.end(), recurs) ||
       std::all_of(classes.begin(), classes.end(), is_numeric))) {
    throw InputError(Example{records[0].at(j), cells[0]}, " looks like a header, which leaves ",
                     mismatch(n - 1), ". If it is a label, put a header above it");
  }
  return {cells.end() - n, cells.end()};
}

// A whole number in any spelling: NumPy writes 3 as 3.000000000000000000e+00.
std::optional<std::size_t> row_number(std::string_view text, std::size_t n_rows) {
  const double number = read_plain_number(text).value_or(0);
  if (number < 1 || number > static_cast<double>(n_rows) || number != std::floor(number)) return {};
  return static_cast<std::size_t>(number) - 1;
}

// Such as #N/A, #REF! and #NAME?, which a failed look-up leaves. They are no comments.
bool is_spreadsheet_error(std::string_view text) {
  return text == "#N/A" || text == "#NAME?" || (text.ends_with('!') && text.find(' ') == text.npos);
}

}  // namespace

Factor read_labels(std::string_view bytes, const Dataset& data) {
  std::vector<Record> records = read_records(bytes, ',');
  if (records.empty()) throw InputError("the file is empty");
  const Directory objects(data);
  const auto names = name_column(records, data, objects);
  const InputOptions options;
  FactorBuilder labels(options);
  for (const std::string& cell : names ? labels_by_name(std::move(records), *names, data, objects)
                                       : labels_by_place(std::move(records), data.n_objects)) {
    labels.add(cell);
  }
  return std::move(labels).finish("label");
}

std::vector<ObjectPair> read_object_pairs(std::string_view bytes, const Dataset& data) {
  const Directory objects(data);
  // Numbers count rows only where they cannot be meant as names.
  const bool has_numbered_names = std::any_of(data.names.begin(), data.names.end(), read_count);
  const auto find = [&](const Record& record, std::size_t j) -> std::optional<std::size_t> {
    if (const auto i = objects.find(record.fields[j].unescaped())) return i;
    return has_numbered_names ? std::nullopt : row_number(record[j], data.n_objects);
  };
  std::vector<ObjectPair> pairs;
  bool may_be_header = true;
  const std::vector<Record> records = read_records(bytes, ' ');
  for (const Record& record : records) {
    if (record.starts_with_hash() && !find(record, 0) && !is_spreadsheet_error(record[0])) continue;
    std::vector<std::size_t> cells;  // that are not empty
    for (std::size_t j = 0; j < record.size(); ++j) {
      if (!record[j].empty()) cells.push_back(j);
    }
    if (cells.size() != 2) {
      throw InputError(record.at(0), ": a line names two objects, not ", cells.size());
    }
    const std::array found{find(record, cells[0]), find(record, cells[1])};
    const bool is_header = may_be_header && records.size() > 1 && !found[0] && !found[1] &&
                           !read_plain_number(record[cells[0]]) && !record.starts_with_hash();
    may_be_header = false;
    if (is_header) continue;
    for (std::size_t j = 0; j < 2; ++j) {
      if (found[j] && found[j] != Directory::several) continue;
      throw InputError(Example{record.at(cells[j]), record[cells[j]]},
                       found[j] ? " is the name of several objects"
                                : " is no object's name, nor its number from 1");
    }
    pairs.emplace_back(*found[0], *found[1]);
  }
  return pairs;
}

}  // namespace tool
