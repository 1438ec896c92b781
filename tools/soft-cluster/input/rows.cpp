// The rows of a table's body.
#include <algorithm>

#include "input/header.hpp"
#include "input/layout.hpp"

namespace tool {

Rows::Rows(const Layout& layout, const InputOptions& options)
    : layout_(layout), options_(options), rest_(layout.rows), not_yet_dropped_(options.drop_rows) {
  std::erase(not_yet_dropped_, "none");
  // Two or more rows of separators at the very end are a spreadsheet's padding.
  const std::size_t last = rest_.bytes.find_last_not_of(concat(rest_.separator, " \r\n"));
  Text tail{rest_.bytes.substr(last + 1)};
  tail.take_line();
  const std::size_t n_padding = tail.bytes.size();
  tail.take_line();
  if (!tail.bytes.empty()) rest_.bytes.remove_suffix(n_padding);
}

bool Rows::take(Record& record, bool takes_blank) {
  const std::size_t width = layout_.width;
  while (!rest_.bytes.empty()) {
    split_record(rest_, record);
    // R and pandas would have written a row's name.
    const bool may_be_blank = takes_blank && width > 1 && !layout_.starts_with_row_names();
    if (record.is_blank() && (!may_be_blank || record.size() < width)) {
      n_blank_ += n_seen_ > 0;
    } else if (record.starts_with_hash() && is_comment(record)) {
      ++n_comments_;
    } else if (++n_seen_, !options_.drop_rows.empty() && is_dropped(record)) {
      ++n_dropped_;
    } else if (record.size() >= width && record.filled() <= width) {
      return true;
    } else {
      throw InputError(record.at(std::min(record.size(), width)), ": the row has ",
                       counted(record.size(), "field"), " where the table has ", width,
                       width == 1 && rest_.separator == ','
                           ? ". For decimal commas, give --separator ';'"
                           : ". Lines above and below a table are left out by --skip and --footer");
    }
  }
  return false;
}

bool Rows::is_comment(const Record& record) const {
  if (read_cell(record[0], options_).kind == Cell::missing) return false;  // #N/A
  if (options_.comments) return *options_.comments;
  if (record.size() != layout_.width || record.filled() == 1) return true;
  if (layout_.has_numbers && !has_number(record, options_)) return true;
  if (layout_.names_have_hashes) return false;
  throw InputError(Example{record.at(0), record[0]}, " may start a comment or name a row. ",
                   "Give --comments to leave such lines out, or --no-comments to cluster them");
}

bool Rows::is_dropped(const Record& record) {
  const auto names_it = [&](const std::string& key) {
    if (const auto number = read_count(key)) return number == n_seen_;
    // A name may follow the row's number.
    return key != "none" && (record.name(0) == key || record.name(1) == key);
  };
  std::erase_if(not_yet_dropped_, names_it);
  return std::any_of(options_.drop_rows.begin(), options_.drop_rows.end(), names_it);
}

std::vector<std::string> Rows::finish() const {
  if (!not_yet_dropped_.empty()) {
    throw InputError("--drop-rows: there is no row ", in_quotes(not_yet_dropped_[0]));
  }
  std::vector<std::string> notes;
  const auto note = [&](std::size_t count, std::string_view noun, std::string_view where) {
    if (count > 0) notes.push_back(concat("Skipped ", counted(count, noun), where, '.'));
  };
  note(layout_.title_lines, "line", " above the table");
  note(n_blank_, "blank row", "");
  note(n_comments_, "comment line", "");
  note(n_dropped_, "row", ", as asked");
  return notes;
}

std::string transposed(const Text& text, InputOptions options) {
  options.drop_rows.clear();  // they are those of the new table
  const Sample sample(text, options);
  const std::size_t width = sample.filled;
  const auto is_title = [&](const Record& r) {
    return r.size() + 1 < width ||
           (r.filled() == 1 && width > 2 && !sample.cell(r[0]).is_numeric()) ||
           (r.filled() > width && text.separator == ' ');
  };
  Record record = *std::find_if_not(sample.records.begin(), sample.records.end() - 1, is_title);
  Layout layout{.rows = record.from, .width = width};
  split_record(layout.rows, record);
  if (record.size() < width) record.fields.insert(record.fields.begin(), {"", true});  // as in R
  std::vector<std::string> lines(std::max(width, record.filled()));
  Rows rows(layout, options);
  do {
    for (std::size_t j = 0; j < lines.size(); ++j) {
      const std::string_view quote = j >= record.size() || record.fields[j].quoted ? "\"" : "";
      lines[j].append(quote).append(record[j]).append(quote) += text.separator;
    }
  } while (rows.take(record));
  std::string table;
  for (const std::string& line : lines) table.append(line, 0, line.size() - 1) += '\n';
  return table;
}

}  // namespace tool
