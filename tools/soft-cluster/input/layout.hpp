// Recognises how a table is laid out: its separator, title, header and row names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "input/options.hpp"
#include "input/records.hpp"

namespace tool {

// The file without its byte-order mark and the lines to be skipped, and with its separator.
Text open_text(std::string_view bytes, const InputOptions& options);

struct Layout {
  Text rows{};  // from the first row of data
  std::size_t width = 0;
  std::vector<std::string> header{};  // `width` names, or none
  std::size_t title_lines = 0;
  bool has_numbers = true;
  bool names_have_hashes = false;  // most rows start with #

  // R and pandas leave the column of row names without a name.
  bool starts_with_row_names() const { return width > 1 && !header.empty() && header[0].empty(); }
  // Throws unless the record has the table's width.
  void check_width(const Record& record) const;
};

Layout find_layout(const Text& text, const InputOptions& options);

}  // namespace tool
