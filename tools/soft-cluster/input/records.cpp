#include "input/records.hpp"

#include <algorithm>
#include <optional>

#include "input/limits.hpp"

namespace tool {
namespace {

bool is_line_end(char c) {
  return c == '\n' || c == '\r';
}

// A position in one record.
struct Cursor {
  const char* at;
  const char* end;
  char separator;

  bool is_padding(char c) const { return c == ' ' || (c == '\t' && separator != '\t'); }
  bool ends_field(char c) const {
    return c == separator || is_line_end(c) || (c == '\t' && separator == ' ');
  }
  bool at_record_end() const { return at == end || is_line_end(*at); }
  void skip_padding() {
    while (at != end && is_padding(*at)) ++at;
  }

  // Quotes that do not enclose a whole field are ordinary text, so a stray one swallows nothing.
  std::optional<Field> take_quoted() {
    if (at == end || *at != '"') return {};
    const char* close = std::find(at + 1, end, '"');
    while (end - close >= 2 && close[1] == '"') close = std::find(close + 2, end, '"');
    if (close == end) return {};
    Cursor after{close + 1, end, separator};
    if (separator != ' ') after.skip_padding();
    if (after.at != end && !ends_field(*after.at)) return {};
    const Field field{{at + 1, close}, true};
    at = after.at;
    return field;
  }

  Field take_plain() {
    const char* begin = at;
    // Past the space, only the separator ends a field.
    const auto is_end = [this](char c) { return c == separator || (c < ' ' && ends_field(c)); };
    const char* stop = at = std::find_if(at, end, is_end);
    while (stop != begin && is_padding(stop[-1])) --stop;
    return {{begin, stop}};
  }
};

}  // namespace

void split_record(Text& text, Record& record) {
  record.from = text;
  record.fields.clear();
  Cursor cursor{text.bytes.data(), text.bytes.data() + text.bytes.size(), text.separator};
  while (true) {
    cursor.skip_padding();
    if (text.separator == ' ' && cursor.at_record_end()) break;
    if (const auto field = cursor.take_quoted()) {
      text.line += std::count(field->text.begin(), field->text.end(), '\n');
      record.fields.push_back(*field);
    } else {
      record.fields.push_back(cursor.take_plain());
    }
    column_limit.check(record.size());
    if (cursor.at_record_end()) break;
    ++cursor.at;
  }
  text.bytes = {cursor.at, cursor.end};
  text.take_line();
}

bool is_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != text.npos && std::string_view("=+-@").find(text[first]) != text.npos;
}

std::string Record::name(std::size_t j) const {
  const std::string_view text = (*this)[j];
  std::string plain;
  std::size_t i = text.starts_with('\'') && is_formula(text.substr(1));
  for (; i < text.size(); i += fields[j].quoted && text[i] == '"' ? 2 : 1) plain += text[i];
  return plain;
}

std::string_view Text::take_line() {
  const std::string_view taken(bytes.begin(),
                               std::find_if(bytes.begin(), bytes.end(), is_line_end));
  bytes.remove_prefix(taken.size());
  if (bytes.starts_with('\r')) bytes.remove_prefix(1);
  if (bytes.starts_with('\n')) bytes.remove_prefix(1);
  ++line;
  return taken;
}

std::size_t Record::filled() const {
  std::size_t count = size();
  while (count > 0 && fields[count - 1].text.empty()) --count;
  return count;
}

bool take_record(Text& text, Record& record) {
  while (!text.bytes.empty()) {
    split_record(text, record);
    if (!record.is_blank()) return true;
  }
  return false;
}

std::vector<Record> sample_records(Text text) {
  constexpr std::size_t fewest = 8, most = 200, most_bytes = 1 << 20;
  const std::size_t size = text.bytes.size();
  std::vector<Record> sample;
  for (Record record; sample.size() < most && take_record(text, record);) {
    sample.push_back(record);
    if (sample.size() >= fewest && size - text.bytes.size() > most_bytes) break;
  }
  return sample;
}

}  // namespace tool
