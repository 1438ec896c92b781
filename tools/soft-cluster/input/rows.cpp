#include "input/rows.hpp"

#include <algorithm>

#include "input/cells.hpp"

namespace tool {

Rows::Rows(const Layout& layout, const InputOptions& options)
    : layout_(layout), options_(options), rest_(layout.rows), not_yet_dropped_(options.drop_rows) {
  std::erase(not_yet_dropped_, "none");
}

bool Rows::take(Record& record) {
  for (std::size_t line = rest_.line; take_record(rest_, record); line = rest_.line) {
    if (n_seen_ > 0) n_blank_ += record.from.line - line;
    if (record.starts_with_hash() && is_comment(record)) {
      ++n_comments_;
    } else if (++n_seen_, !options_.drop_rows.empty() && is_dropped(record)) {
      ++n_dropped_;
    } else {
      layout_.check_width(record);
      return true;
    }
  }
  return false;
}

bool Rows::is_comment(const Record& record) const {
  if (read_cell(record[0], options_).kind == Cell::missing) return false;  // #N/A
  if (options_.comments) return *options_.comments;
  const auto is_numeric = [&](const Field& f) { return read_cell(f.text, options_).is_numeric(); };
  const bool has_numbers = std::any_of(record.fields.begin(), record.fields.end(), is_numeric);
  if (record.size() != layout_.width || record.filled() == 1 ||
      (layout_.has_numbers && !has_numbers)) {
    return true;
  }
  if (layout_.names_have_hashes) return false;
  throw InputError(Example{record.at(0), record[0]}, " may start a comment or name a row. ",
                   "Give --comments to leave such lines out, or --no-comments to cluster them");
}

bool Rows::is_dropped(const Record& record) {
  constexpr std::size_t name_columns = 2;  // a name may follow the row's number
  const auto names_it = [&](const std::string& key) {
    const auto number = read_count(key);
    const auto is_key = [&](const Field& field) { return field.text == key; };
    return number ? number == n_seen_
                  : key != "none" &&
                        std::any_of(record.fields.begin(),
                                    record.fields.begin() + std::min(record.size(), name_columns),
                                    is_key);
  };
  std::erase_if(not_yet_dropped_, names_it);
  return std::any_of(options_.drop_rows.begin(), options_.drop_rows.end(), names_it);
}

void Rows::finish(std::vector<std::string>& notes) const {
  if (!not_yet_dropped_.empty()) {
    throw InputError("--drop-rows: there is no row ", in_quotes(not_yet_dropped_[0]));
  }
  const auto note = [&](std::size_t count, std::string_view noun, std::string_view where) {
    if (count > 0) notes.push_back(concat("Skipped ", counted(count, noun), where, '.'));
  };
  note(layout_.title_lines, "line", " above the table");
  note(n_blank_, "blank row", "");
  note(n_comments_, "comment line", "");
  note(n_dropped_, "row", ", as asked");
}

}  // namespace tool
