// Splits delimited text into records and fields, without copying it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "messages.hpp"

namespace tool {

// Whether a spreadsheet would run the text. The tool writes an apostrophe before such a name.
bool is_formula(std::string_view text);

struct Field {
  std::string_view text{};  // without its quotes, or the spaces around it
  bool quoted = false;
};

// The rest of a file, from the start of a line.
struct Text {
  std::string_view bytes{};
  std::size_t line = 1;
  char separator = ',';  // ' ' stands for any run of spaces and tabs

  // Removes one line, and returns it without its LF, CRLF or CR.
  std::string_view take_line();
};

struct Record {
  Text from{};
  std::vector<Field> fields{};

  std::size_t size() const { return fields.size(); }
  // The number of fields up to the last that is not empty.
  std::size_t filled() const;
  // A lone "" is how pandas writes a missing cell in a table of one column.
  bool is_blank() const { return filled() == 0 && !(size() == 1 && fields[0].quoted); }
  std::string_view operator[](std::size_t j) const { return j < size() ? fields[j].text : ""; }
  // The field with single quotes for doubled ones, and without the apostrophe before a formula.
  std::string name(std::size_t j) const;
  bool starts_with_hash() const { return (*this)[0].starts_with('#') && !fields[0].quoted; }
  Position at(std::size_t j) const { return {from.line, j + 1}; }
};

// Moves the next record from `text` to `record`.
void split_record(Text& text, Record& record);

// The same for the next that is not blank; false at the end.
bool take_record(Text& text, Record& record);

// The first records, enough to recognise a layout from.
std::vector<Record> sample_records(Text text);

}  // namespace tool
