#include "input/cells.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <span>

namespace tool {
namespace {

using namespace std::string_view_literals;

constexpr std::array missing_words{""sv,    "na"sv,   "n/a"sv,  "#n/a"sv, "<na>"sv,
                                   "nan"sv, "null"sv, "none"sv, "?"sv};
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

// A number as C writes it.
Cell read_plain(std::string_view text) {
  double value = 0;
  const char* end = fast_float::from_chars(text.data(), text.data() + text.size(), value).ptr;
  if (text.empty() || end != text.data() + text.size()) return {Cell::text};
  if (std::isnan(value)) return {};
  // Some versions of fast_float report an underflow, and all give 0 for it.
  if (std::isinf(value)) return {Cell::unusable, value};
  return {Cell::number, value};
}

// Most cells are a few digits around either decimal mark. Up to 15 of them and their power of ten
// are exact doubles, so one division rounds as from_chars would. NaN for any other text.
double read_short(std::string_view text, char decimal) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative);
  if (text.size() > 15) return missing_value;
  std::int64_t digits = 0, divisor = 0;
  for (const char c : text) {
    if (c >= '0' && c <= '9') {
      digits = 10 * digits + (c - '0');
      divisor *= 10;
    } else if (divisor == 0 && (decimal ? c == decimal : c == '.' || c == ',')) {
      divisor = 1;
    } else {
      return missing_value;
    }
  }
  if (text.size() == (divisor == 0 ? 0U : 1U)) return missing_value;
  return (is_negative ? -1.0 : 1.0) * digits / std::max<std::int64_t>(divisor, 1);
}

// As read_plain with the given decimal mark, and with any thousands separators if `grouped`.
Cell read_local(std::string_view text, char decimal, bool grouped) {
  std::string plain;

  if (take_prefix(text, std::array{"-"sv, "\u2212"sv})) {
    plain = "-";
  } else {
    take_prefix(text, std::array{"+"sv});
  }
  std::size_t digits = leading_digits(text);
  grouped = grouped && digits >= 1 && digits <= 3 && text[0] != '0';
  while (true) {
    plain += text.substr(0, digits);
    text.remove_prefix(digits);
    if (!grouped || text.starts_with(decimal) || !take_prefix(text, thousands_marks)) break;
    digits = leading_digits(text);
    if (digits != 3) return {Cell::text};
  }
  if (take_prefix(text, std::array{std::string_view(&decimal, 1)})) plain += '.';
  if (text.find('.') != std::string_view::npos) return {Cell::text};
  return read_plain(plain += text);
}

bool resembles_number(std::string_view text) {
  text = stripped(text, decorations);
  return read_local(text, '.', true).is_numeric() || read_local(text, ',', true).is_numeric();
}

// Whether the mark stands as in 12,345.
bool may_separate_thousands(std::string_view number, std::size_t mark) {
  const std::size_t first = number.find_first_of("0123456789");
  return first < mark && mark - first <= 3 && number[first] != '0' && number.size() == mark + 4 &&
         leading_digits(number.substr(mark + 1)) == 3;
}

// As SAS and Stata write a missing cell: . or .a to .z.
bool is_dot_code(std::string_view text) {
  return text.starts_with('.') && text.size() <= 2;
}

Cell read_unmarked(std::string_view text, const InputOptions& options) {
  if (const double x = read_short(text, options.decimal); !std::isnan(x)) return {Cell::number, x};
  // Of all words, only inf and those for a missing cell are anything but text.
  if (const char first = text.empty() ? '0' : static_cast<char>(text[0] | ('a' - 'A'));
      first >= 'a' && first <= 'z' && first != 'i' && first != 'n') {
    return {Cell::text};
  }
  const std::size_t comma = text.find(',');
  const char decimal = options.decimal ? options.decimal : comma == text.npos ? '.' : ',';
  Cell cell{Cell::text};
  if (decimal == '.') {
    cell = read_plain(text);
  } else if (std::array<char, 32> copy; comma != text.npos && text.size() <= copy.size()) {
    text.copy(copy.data(), text.size());
    copy[comma] = '.';
    cell = read_plain({copy.data(), text.size()});
  }
  if (cell.kind != Cell::text) return cell;
  text = stripped(text, spaces);
  cell = read_local(text, decimal, options.decimal);
  if (cell.kind != Cell::text) return cell;
  if (text.size() <= 4 &&
      (is_dot_code(text) ||
       std::count(missing_words.begin(), missing_words.end(), lower_case(text)))) {
    return {};
  }
  return {resembles_number(text) ? Cell::unusable : Cell::text};
}

}  // namespace

Cell read_cell(std::string_view text, const InputOptions& options) {
  const Cell cell = read_unmarked(text, options);
  if (options.missing.empty()) return cell;
  const auto& numbers = options.missing_numbers;
  return is_marked(text, options) || std::count(numbers.begin(), numbers.end(), cell.value) ? Cell{}
                                                                                            : cell;
}

bool is_marked(std::string_view text, const InputOptions& options) {
  return std::find(options.missing.begin(), options.missing.end(), text) != options.missing.end();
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

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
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
  if (mark == number.text.end()) {
    has_unmarked_ = true;
    return;
  }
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
  if (read.kind == Cell::number) {
    marks_.see(cell);
  } else if (read.kind != Cell::missing) {
    throw not_a_number(cell);
  }
  return read.value;
}

}  // namespace tool
