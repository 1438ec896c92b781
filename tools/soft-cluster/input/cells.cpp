#include "input/cells.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

namespace tool {
namespace {

using namespace std::string_view_literals;

constexpr std::array spaces{" "sv, "\u00A0"sv, "\u202F"sv};
constexpr std::array thousands_marks{","sv, "."sv, "'"sv, " "sv, "\u00A0"sv, "\u202F"sv};
constexpr std::array decorations{" "sv,      "\u00A0"sv, "%"sv, "$"sv, "\u20AC"sv,
                                 "\u00A3"sv, "\u00A5"sv, "("sv, ")"sv, "<"sv,
                                 ">"sv,      "-"sv,      "+"sv};

bool take_prefix(std::string_view& text, std::span<const std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (!text.starts_with(choice)) continue;
    text.remove_prefix(choice.size());
    return true;
  }
  return false;
}

std::string_view stripped(std::string_view text, std::span<const std::string_view> choices) {
  while (take_prefix(text, choices)) continue;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view choice : choices) {
      if (text.ends_with(choice)) text.remove_suffix(choice.size());
    }
  }
  return text;
}

std::size_t leading_digits(std::string_view text) {
  return std::find_if(text.begin(), text.end(), [](char c) { return c < '0' || c > '9'; }) -
         text.begin();
}

// A number as C writes it, but for the decimal mark.
Cell read_plain(std::string_view text, char decimal) {
  const fast_float::parse_options format(fast_float::chars_format::general, decimal);
  double value = 0;
  const char* end =
      fast_float::from_chars_advanced(text.data(), text.data() + text.size(), value, format).ptr;
  if (text.empty() || end != text.data() + text.size()) return {Cell::text};
  if (std::isnan(value)) return {};
  // Some versions of fast_float report an underflow, and all give 0 for it.
  if (std::isinf(value)) return {Cell::unusable, value};
  return {Cell::number, value};
}

// As read_plain with any sign, and with any thousands separators if `grouped`.
Cell read_local(std::string_view text, char decimal, bool grouped) {
  std::string plain = take_prefix(text, std::array{"-"sv, "\u2212"sv}) ? "-" : "";
  if (plain.empty()) take_prefix(text, std::array{"+"sv});
  std::size_t digits = leading_digits(text);
  grouped = grouped && digits >= 1 && digits <= 3 && text[0] != '0';
  while (true) {
    plain += text.substr(0, digits);
    text.remove_prefix(digits);
    if (!grouped || text.starts_with(decimal) || !take_prefix(text, thousands_marks)) break;
    digits = leading_digits(text);
    if (digits != 3) return {Cell::text};
  }
  return read_plain(plain += text, decimal);
}

// Whether the mark stands as in 12,345.
bool may_separate_thousands(std::string_view number, std::size_t mark) {
  const std::size_t first = number.find_first_of("0123456789");
  return first < mark && mark - first <= 3 && number[first] != '0' && number.size() == mark + 4 &&
         leading_digits(number.substr(mark + 1)) == 3;
}

Cell read_unmarked(std::string_view text, const InputOptions& options) {
  Cell cell = read_plain(text, options.decimal ? options.decimal : '.');
  if (cell.kind == Cell::text && !options.decimal) cell = read_plain(text, ',');
  if (cell.kind != Cell::text) return cell;
  // Of all words, only inf and those for a missing cell are anything but text.
  if (const char first = text.empty() ? '0' : static_cast<char>(text[0] | ('a' - 'A'));
      first >= 'a' && first <= 'z' && first != 'i' && first != 'n') {
    return {Cell::text};
  }
  const char decimal = options.decimal ? options.decimal : text.find(',') == text.npos ? '.' : ',';
  text = stripped(text, spaces);
  cell = read_local(text, decimal, options.decimal);
  if (cell.kind != Cell::text) return cell;
  if (sc::marks_missing_number(text)) return {};
  text = stripped(text, decorations);
  const bool resembles_number =
      read_local(text, '.', true).is_numeric() || read_local(text, ',', true).is_numeric();
  return {resembles_number ? Cell::unusable : Cell::text};
}

}  // namespace

Cell read_cell(std::string_view text, const InputOptions& options) {
  const Cell cell = read_unmarked(text, options);
  if (options.missing.empty()) return cell;
  const bool is_marked =
      is_among(text, options.missing) || is_among(cell.value, options.missing_numbers);
  return is_marked ? Cell{} : cell;
}

bool has_number(const Record& record, const InputOptions& options) {
  const auto is_numeric = [&](const Field& f) { return read_cell(f.text, options).is_numeric(); };
  return std::any_of(record.fields.begin(), record.fields.end(), is_numeric);
}

std::optional<std::size_t> read_count(std::string_view text) {
  if (text.empty() || leading_digits(text) != text.size()) return {};
  std::size_t count = std::numeric_limits<std::size_t>::max();  // stays so on overflow
  std::from_chars(text.data(), text.data() + text.size(), count);
  return count;
}

std::optional<double> read_plain_number(std::string_view text) {
  const Cell cell = read_local(text, '.', false);
  return cell.kind == Cell::number ? std::optional(cell.value) : std::nullopt;
}

std::string shortest(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

InputError not_a_number(const Example& cell, std::string_view advice) {
  for (const char decimal : {'.', ','}) {
    if (read_local(cell.text, decimal, true).kind != Cell::number) continue;
    return InputError(cell, " is a number only with --decimal '", decimal,
                      "', which also allows thousands separators");
  }
  return InputError(cell, " is not a plain, finite number. Correct it, or name it with --missing",
                    advice);
}

void DecimalMarks::see(const Example& number) {
  const auto mark = std::find_if(number.text.begin(), number.text.end(),
                                 [](char c) { return c == '.' || c == ','; });
  has_unmarked_ |= mark == number.text.end();
  if (mark == number.text.end()) return;
  Mark& seen = *mark == '.' ? point_ : comma_;
  if (seen.is_decimal) return;
  seen.first.keep_first(number);
  seen.is_decimal = !may_separate_thousands(number.text, mark - number.text.begin());
}

void DecimalMarks::merge(const DecimalMarks& other) {
  for (const auto mark : {&DecimalMarks::point_, &DecimalMarks::comma_}) {
    (this->*mark).first.keep_first((other.*mark).first);
    (this->*mark).is_decimal |= (other.*mark).is_decimal;
  }
  has_unmarked_ |= other.has_unmarked_;
}

void DecimalMarks::check(char separator, const InputOptions& options) const {
  if (options.decimal) return;
  constexpr std::string_view advice = ". Give the decimal mark: --decimal '.' or --decimal ','";
  if (point_.first && comma_.first) {
    throw InputError(comma_.first, " has a comma, but ", point_.first, " has a point", advice);
  }
  // Points separate thousands only where semicolons separate fields. There, a mark that every
  // number has is a decimal mark.
  const Mark& mark = comma_.first || separator != ';' ? comma_ : point_;
  if (mark.first && !mark.is_decimal && (has_unmarked_ || separator != ';')) {
    throw InputError(mark.first, " may have decimals or a thousands separator", advice);
  }
}

double NumberReader::operator()(const Example& cell) {
  const Cell read = read_cell(cell.text, options_);
  if (read.kind == Cell::missing) return missing_value;
  if (read.kind != Cell::number) throw not_a_number(cell);
  marks_.see(cell);
  return read.value;
}

}  // namespace tool
