// What each column of a table holds, and which part it plays.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/cells.hpp"
#include "input/layout.hpp"

namespace tool {

struct Column {
  std::vector<double> values{};  // NaN wherever there is no number
  std::size_t n_numeric = 0;
  std::size_t n_text = 0;
  Example first_fault{};  // neither a number nor missing
  DecimalMarks marks{};
  std::vector<std::string_view> first_cells{};

  void add(const Example& cell, const InputOptions& options);
};

struct ColumnRoles {
  std::vector<std::size_t> features{};
  std::optional<std::size_t> names{};
  std::optional<std::size_t> labels{};
  std::optional<std::size_t> weights{};
  std::vector<std::string> unused{};  // each with the reason
};

// The header's name for column j, or "column 3".
std::string column_title(const std::vector<std::string>& header, std::size_t j);

// The roles that the options give; all other columns are features unless they name some.
ColumnRoles requested_roles(const Layout& layout, const InputOptions& options);

// The same, less the columns whose content shows that they are no features.
ColumnRoles assign_roles(const Layout& layout, const std::vector<Column>& columns,
                         const InputOptions& options);

}  // namespace tool
