// Recognises how a table is laid out: its separator, title, header and rows.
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
  bool names_have_hashes = false;      // most rows start with #
  std::vector<std::size_t> nominal{};  // columns that the file declares to be categories

  // R and pandas leave the column of row names without a name.
  bool starts_with_row_names() const { return width > 1 && !header.empty() && header[0].empty(); }
};

Layout find_layout(const Text& text, const InputOptions& options);

// One pass over the rows, without comments and those that the options drop.
class Rows {
 public:
  Rows(const Layout& layout, const InputOptions& options);

  // False at the end. Throws for a row of another width, or one that may be a comment. A row of
  // nothing but separators is one without values if `takes_blank`, and is otherwise skipped.
  bool take(Record& record, bool takes_blank = false);

  // After the last row: says what was left out, and throws if a row to be dropped never came.
  std::vector<std::string> finish() const;

 private:
  bool is_comment(const Record& record) const;
  bool is_dropped(const Record& record);

  const Layout& layout_;
  const InputOptions& options_;
  Text rest_;
  std::vector<std::string> not_yet_dropped_;
  std::size_t n_seen_ = 0, n_blank_ = 0, n_comments_ = 0, n_dropped_ = 0;
};

// The table with a line for each of its columns, without titles and comments.
std::string transposed(const Text& text, InputOptions options);

}  // namespace tool
