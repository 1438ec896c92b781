// What one column of a table holds, and what that says about its purpose.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "input/cells.hpp"

namespace tool {

struct Column {
  std::span<double> values{};  // NaN wherever there is no number; it grows into the table's memory
  std::size_t n_numeric = 0;
  std::size_t n_text = 0;
  std::array<std::size_t, 2> n_truths{};  // of the texts, those that say no and yes
  Example first_fault{};                  // neither a number nor missing
  bool faults_differ = false;
  DecimalMarks marks{};
  std::vector<std::string_view> first_cells{};

  void add(const Example& cell, const InputOptions& options);

  bool is_text() const { return n_text > n_numeric; }
  bool has_fractions() const { return sc::detail::has_fractions(values); }
  bool is_yes_or_no() const;
  // Judged by the first cells.
  std::size_t n_distinct() const;
  bool tells_rows_apart() const { return n_distinct() == first_cells.size(); }
  bool mostly_differs() const { return n_distinct() > 2 && 2 * n_distinct() > first_cells.size(); }
  bool repeats() const { return sc::texts_repeat(n_distinct(), first_cells.size()); }
};

// What a column is for, in the words that the summary gives for leaving it out.
struct Purpose {
  static constexpr std::string_view measure = "not chosen", yes_or_no = "yes and no", text = "text",
                                    empty = "empty";
  static constexpr std::string_view row_names = "row names", row_numbers = "row numbers",
                                    identifiers = "identifiers";
  static constexpr std::string_view families = "families", dates = "dates",
                                    classes = "class labels";
};

// By the content and the name alone. Only whole numbers are anything but a measure or text.
std::string_view purpose_of(const Column& column, std::string_view name, bool is_first);

// Whether whole numbers that purpose_of takes for a measure may as well be identifiers.
bool may_identify(const Column& column, const std::vector<const Column*>& others, bool is_first);

}  // namespace tool
