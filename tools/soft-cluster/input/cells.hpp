// What one cell holds, and which decimal mark a file uses.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "input/options.hpp"
#include "input/records.hpp"

namespace tool {

inline constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();

struct Cell {
  enum Kind {
    missing,
    number,
    unusable,  // meant as a number: inf, 12%, 1,234.5
    text,
  };
  Kind kind = missing;
  double value = missing_value;  // infinite for inf

  bool is_numeric() const { return kind == number || kind == unusable; }
};

// Takes either decimal mark unless the options give one, and then also thousands separators.
Cell read_cell(std::string_view text, const InputOptions& options);

inline bool is_word(std::string_view text) {
  return read_cell(text, {}).kind == Cell::text;
}

// Whether any field of the record is meant as a number.
bool has_number(const Record& record, const InputOptions& options);

// The value of a cell that holds nothing but digits.
std::optional<std::size_t> read_count(std::string_view text);

// A finite number as C writes it, which is how options give theirs.
std::optional<double> read_plain_number(std::string_view text);

// The fewest digits that read back as the same bits.
std::string shortest(double value);

// A cell of the file, kept for a message.
struct Example {
  Position at{};
  std::string_view text{};

  explicit operator bool() const { return static_cast<bool>(at); }
  void keep_first(const Example& other) {
    if (!at) *this = other;
  }
  friend std::ostream& operator<<(std::ostream& out, const Example& cell) {
    return out << cell.at << ": " << in_quotes(cell.text);
  }
};

// The error for a cell that should have been a number.
InputError not_a_number(const Example& cell, std::string_view advice = "");

// Collects the evidence on whether 1,234 and 1.234 mean what read_cell took them to mean.
class DecimalMarks {
 public:
  void see(const Example& number);
  void merge(const DecimalMarks& other);
  // Throws if both marks occur, or if one may as well separate thousands.
  void check(char separator, const InputOptions& options) const;

 private:
  struct Mark {
    Example first{};
    bool is_decimal = false;  // seen where no thousands separator could stand
  };
  Mark point_{};
  Mark comma_{};
  bool has_unmarked_ = false;
};

// Reads cells that must each be a number or missing.
class NumberReader {
 public:
  explicit NumberReader(const InputOptions& options) : options_(options) {}
  double operator()(const Example& cell);
  void check_marks(char separator) const { marks_.check(separator, options_); }

 private:
  const InputOptions& options_;
  DecimalMarks marks_;
};

}  // namespace tool
