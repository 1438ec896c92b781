// Files about the objects of the input: their true classes, and pairs of them.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>
#include <utility>

#include "input/cells.hpp"
#include "input/readers.hpp"

namespace tool {
namespace {

using Cells = std::vector<std::string>;

// There may be no numbers to tell the separator by, and "group 1" may be one cell.
std::vector<Record> read_records(std::string_view bytes, char otherwise) {
  Text text = open_text(bytes, {.separator = ','});
  const std::size_t mark = text.bytes.find_first_of("\t;,");
  text.separator = mark == std::string_view::npos ? otherwise : text.bytes[mark];
  std::vector<Record> records;
  for (Record record; take_record(text, record);) records.push_back(record);
  if (records.empty()) throw InputError("the file is empty");
  return records;
}

Cells column_of(std::span<const Record> records, std::size_t j) {
  Cells cells(records.size());
  std::transform(records.begin(), records.end(), cells.begin(), [j](auto& r) { return r.name(j); });
  return cells;
}

std::size_t n_distinct(const Cells& cells) {
  return std::set(cells.begin(), cells.end()).size();
}

// Classes, unlike names and remarks, are neither all different nor all the same.
std::size_t class_column(std::span<const Record> records, std::optional<std::size_t> names) {
  const std::size_t width = std::max(records[0].size(), records.back().size());
  std::optional<std::size_t> classes, last_filled;
  for (std::size_t j = 0; j < width; ++j) {
    if (j == names) continue;
    if (!records[0][j].empty()) last_filled = j;
    const std::size_t distinct = n_distinct(column_of(records, j));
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
                                       const NameIndex& objects) {
  for (std::size_t j = 0; records.back().size() > 1 && j < records.back().size(); ++j) {
    std::set<std::size_t> found;
    for (const Record& record : records) {
      if (const std::span rows = objects.find(record.name(j)); rows.size() == 1)
        found.insert(rows[0]);
    }
    if (2 * found.size() > std::min(records.size(), data.n_objects)) return j;
  }
  return {};
}

Cells labels_by_name(std::vector<Record> records, std::size_t names, const Dataset& data,
                     const NameIndex& objects) {
  // The others are the header, and objects of a larger study.
  const std::size_t n_others =
      std::erase_if(records, [&](const Record& r) { return objects.find(r.name(names)).empty(); });
  if (n_others > 1 && records.size() + 1 == data.n_objects && read_count(records[0][names])) {
    throw InputError(
        "the numbers in column ", names + 1, " match all rows but one, as if one file ",
        "counted from 0 and the other from 1. Keep only the labels, in the rows' order");
  }
  const std::size_t j = class_column(records, names);
  Cells labels(data.n_objects);
  for (const Record& record : records) {
    for (const std::size_t i : objects.find(record.name(names))) {
      if (!labels[i].empty() && name_key(labels[i]) != name_key(record.name(j))) {
        throw InputError(Example{record.at(names), record[names]}, " has another label above");
      }
      labels[i] = record.name(j);
    }
  }
  return labels;
}

// Whether the cells all differ, and are more than the numbers of the rows or a measure.
bool are_names(const Cells& cells) {
  const auto skips = [](const std::string& a, const std::string& b) {
    return is_word(b) || (read_count(a) && read_count(b) && read_count(b) != *read_count(a) + 1);
  };
  return n_distinct(cells) == cells.size() &&
         std::adjacent_find(cells.begin(), cells.end(), skips) != cells.end();
}

// A header is a word that is no label below it.
Cells labels_by_place(const std::vector<Record>& records, const Dataset& data) {
  const std::size_t n = data.n_objects;
  const auto mismatch = [&](std::size_t count) {
    return concat(counted(count, "label"), " for ", n, " objects");
  };
  if (records.size() != n && records.size() != n + 1) throw InputError(mismatch(records.size()));
  const std::span below = std::span(records).last(n);
  const std::size_t j = class_column(below, {});
  for (std::size_t other = 0; other < below[0].size(); ++other) {
    if (other == j || !are_names(column_of(below, other)) || !are_names(data.names)) continue;
    throw InputError("column ", other + 1, " holds names, but not the input's, such as ",
                     in_quotes(data.name(0)),
                     ". Correct them, or keep only the labels, in the rows' order");
  }
  const Cells cells = column_of(records, j);
  if (!is_word(cells[0])) return {cells.end() - n, cells.end()};
  const std::multiset others(cells.begin() + 1, cells.end());
  if (n > 2 && n_distinct(cells) == cells.size())
    throw InputError("all labels differ, as names do");
  if (records.size() > n && others.contains(cells[0])) throw InputError(mismatch(n + 1));
  const auto recurs = [&](const std::string& cell) { return others.count(cell) > 1; };
  if (records.size() == n && !others.contains(cells[0]) && n_distinct(cells) > 2 &&
      (std::all_of(cells.begin() + 1, cells.end(), recurs) ||
       std::none_of(cells.begin() + 1, cells.end(), is_word))) {
    throw InputError(Example{records[0].at(j), cells[0]}, " looks like a header, which leaves ",
                     mismatch(n - 1), ". If it is a label, put a header above it");
  }
  return {cells.end() - n, cells.end()};
}

// Such as #N/A, #REF! and #NAME?, which a failed look-up leaves. They are no comments.
bool is_spreadsheet_error(std::string_view text) {
  return text == "#N/A" || text == "#NAME?" || (text.ends_with('!') && text.find(' ') == text.npos);
}

// Whether the cell has the letters A to Z and the digits of a name, as most misspellings do.
bool resembles_name(std::string_view cell, const Cells& names) {
  const auto skeleton = [](std::string text) {
    std::erase_if(text, [](unsigned char c) { return !std::isalnum(c); });
    return lower_case(text);
  };
  const auto is_alike = [&, own = skeleton(std::string(cell))](auto& name) {
    return skeleton(name) == own;
  };
  return std::any_of(names.begin(), names.end(), is_alike);
}

}  // namespace

Factor read_labels(std::string_view bytes, const Dataset& data) {
  std::vector<Record> records = read_records(bytes, ',');
  const NameIndex objects(data.names);
  const auto names = name_column(records, data, objects);
  FactorBuilder labels;
  for (const std::string& cell : names ? labels_by_name(std::move(records), *names, data, objects)
                                       : labels_by_place(records, data)) {
    labels.add(cell);
  }
  return std::move(labels).finish("label", {});
}

std::vector<ObjectPair> read_object_pairs(std::string_view bytes, const Dataset& data) {
  // Numbers count rows only where they cannot be meant as names.
  const bool counts_rows = std::none_of(data.names.begin(), data.names.end(), read_count);
  const NameIndex objects(data.names);
  std::vector<ObjectPair> pairs;
  const std::vector<Record> records = read_records(bytes, ' ');
  bool may_be_header = records.size() > 1;
  for (const Record& record : records) {
    const auto is_known = [&](std::size_t j) { return !objects.find(record.name(j)).empty(); };
    if (record.starts_with_hash() && !is_known(0) && !is_spreadsheet_error(record[0])) continue;
    std::vector<std::size_t> cells;  // that are not empty
    for (std::size_t j = 0; j < record.size(); ++j) {
      if (!record[j].empty()) cells.push_back(j);
    }
    if (cells.size() != 2) {
      throw InputError(record.at(0), ": a line names two objects, not ", cells.size());
    }
    const bool is_first = std::exchange(may_be_header, false) && !record.starts_with_hash();
    const auto heads = [&](std::size_t j) {
      return !is_known(j) && !read_plain_number(record[j]) &&
             !resembles_name(record[j], data.names);
    };
    if (is_first && heads(cells[0]) && heads(cells[1])) continue;
    const auto object = [&](std::size_t j) {
      const std::span found = objects.find(record.name(j));
      if (found.size() == 1) return found[0];
      const double row =
          found.empty() && counts_rows ? read_plain_number(record[j]).value_or(0) : 0;
      if (row >= 1 && row <= data.n_objects && row == std::floor(row))
        return static_cast<std::size_t>(row) - 1;
      throw InputError(Example{record.at(j), record[j]},
                       found.empty() ? " is no object's name, nor its number from 1"
                                     : " is the name of several objects",
                       is_first ? ". If this line is a header, put # before it" : "");
    };
    pairs.push_back({object(cells[0]), object(cells[1])});
  }
  return pairs;
}

}  // namespace tool
